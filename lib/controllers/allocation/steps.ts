// The I/O of each state in policy/state-machine.ts, and the loop that runs it.
import type { Pod } from 'kubernetes-types/core/v1';
import { randomUUID } from 'node:crypto';
import {
  ALLOCATION_ID_ANNOTATION,
  allocationOn,
  type AllocationRecord,
  type AllocationRequest,
  liveAllocationOn,
} from '../../api/allocation';
import { GameServers } from '../../api/game-server';
import { GameServerSets, type GameServerSetSpec } from '../../api/game-server-set';
import { mergePatches, patchedMetadata } from '../../api/kubernetes/metadata-patch';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { Pods } from '../../api/kubernetes/resources';
import { PROTECTION_FINALIZER, protectionOf } from '../../api/protection';
import type { Clock } from '../../runtime/clock';
import type { Kube } from '../../runtime/kube/client';
import { hasCode, KubeError } from '../../runtime/kube/error';
import { clearManagedFields } from '../../runtime/kube/field-tracking';
import { podPatchFromServer } from '../game-server/policy/pod-metadata';
import { protectionPatch } from '../protection/policy/protection';
import type { AllocationCandidate, AllocatorCache, Server } from './cache';
import { type NewJoin, undoPatch, withJoin } from './policy/lobby';
import { matchMetadataPatch } from './policy/match';
import { allocatePatch, allocationProgressOf, patchedServer, repeatPatch, type ServerPatch } from './policy/record';
import {
  checkPod,
  MAX_WRITE_ATTEMPTS,
  NEW_ALLOCATION,
  REPEATED_REQUEST,
  SECURING,
  transition,
  type TransitionTable,
} from './policy/state-machine';

export interface AllocationContext {
  readonly cache: AllocatorCache;
  readonly kube: Kube;
  readonly clock: Clock;
}

const SCALE_DOWN_TIMEOUT_MS = 5000;
const PROTECT_SET_TIMEOUT_MS = 1000;
const POLL_MS = 10;

type Steps<Table> = { readonly [State in keyof Table]: () => keyof Table[State] | Promise<keyof Table[State]> };
type NextState<Table> = { [State in keyof Table]: Table[State][keyof Table[State]] }[keyof Table];
type FinalState<Table> = Exclude<NextState<Table>, keyof Table | 'Failed'>;

/** Runs steps until a final state, and returns it. In the state `Failed`, it throws the first error instead. */
async function run<Table extends TransitionTable>(
  table: Table,
  start: keyof Table & string,
  steps: Steps<Table>,
): Promise<FinalState<Table>> {
  const errors: unknown[] = [];
  let state: string = start;
  for (let step = steps[state]; step; step = steps[state]) {
    let event = 'error';
    try {
      event = String(await step());
    } catch (error) {
      errors.push(error);
    }
    state = transition(table, state, event);
  }
  if (state === 'Failed') throw errors[0];
  return state as FinalState<Table>;
}

export interface NewAllocation {
  readonly candidate: AllocationCandidate;
  readonly request: AllocationRequest;
  /** For a request that shares its server. */
  readonly join?: Pick<NewJoin, 'id' | 'key'> | undefined;
  /** Aborts when the caller disconnects. */
  readonly signal: Pick<AbortSignal, 'aborted'> | undefined;
  /** Called once the server is known to be written. */
  readonly onWritten: () => void;
}

/** Allocates a candidate. Returns undefined if it was lost to another writer, or had to be rolled back. */
export async function allocateCandidate(
  { candidate, request, join, signal, onWritten }: NewAllocation,
  context: AllocationContext,
): Promise<Server | undefined> {
  const { kube, clock } = context;
  const id = randomUUID();
  let { server } = candidate;
  let writeError: unknown;
  const written = (stored: Server): 'written' => {
    server = stored;
    onWritten();
    return 'written';
  };

  const end = await run(NEW_ALLOCATION, 'ProtectingSet', {
    ProtectingSet: () => protectSet(candidate.set, context),
    async WritingServer() {
      const nowMs = clock.now();
      // A party's key is in its join, and ends with that.
      const whole = allocatedServer(candidate, join ? { ...request, key: undefined } : request, { id, nowMs });
      const { metadata, spec } = join
        ? withJoin(candidate.set.spec, { ...server, ...whole }, request, { ...join, nowMs, isFirst: true })
        : whole;
      const allocated = { metadata, spec };
      try {
        // A PUT costs the API server less than a patch. It carries the candidate's resourceVersion, and keeps the status.
        return written(await kube.replace(GameServers, allocated));
      } catch (error) {
        if (!(error instanceof KubeError) || hasCode(error, 400, 401, 403, 413, 422)) throw error;
        writeError = error;
        return 'unconfirmed';
      }
    },
    async VerifyingWrite() {
      // The write may have succeeded and its response been lost. A retry then conflicts with our own write.
      const live = await kube.get(GameServers, server.metadata);
      if (live && allocationOn(live)?.id === id) return written(live);
      if (hasCode(writeError, 404, 409)) return 'conflict';
      throw writeError;
    },
    Securing: () => secure(server, context, { resumed: false }),
    // Without a request key, a caller that has disconnected can never learn which server it got.
    CheckingCaller: () => (request.key === undefined && signal?.aborted ? 'gone' : 'reachable'),
    RollingBack: () => rollBack(server, context),
    RollingBackAfterError: () => rollBack(server, context),
  });
  return end === 'Allocated' ? server : undefined;
}

/**
 * Takes up the allocation of an earlier request with the same key. One that `mayBeUnsecured` was made by another
 * process, or by an attempt that failed.
 */
export function resumeAllocation(
  server: Server,
  context: AllocationContext,
  { mayBeUnsecured }: { mayBeUnsecured: boolean },
): Promise<FinalState<typeof REPEATED_REQUEST>> {
  const { kube } = context;
  const readProgress = async (): Promise<ReturnType<typeof allocationProgressOf>> =>
    allocationProgressOf(server, await kube.get(Pods, server.metadata));

  return run(REPEATED_REQUEST, 'Inspecting', {
    async Inspecting() {
      const progress = await readProgress();
      const namesNoPod = allocationOn(server)?.pod === undefined;
      return progress === 'complete' && mayBeUnsecured && namesNoPod ? 'unverifiable' : progress;
    },
    SecuringAgain: () => secure(server, context, { resumed: true }),
    Finishing: () => secure(server, context, { resumed: true }),
    Reinspecting: readProgress,
    async Releasing() {
      try {
        await kube.patchIfUnchanged(GameServers, server, undoPatch(setSpecOf(server, context), server));
        return 'done';
      } catch (error) {
        if (hasCode(error, 404, 409)) return 'conflict';
        throw error;
      }
    },
    // This write stops the first request from rolling back, even with a write in flight. It fails after a release.
    RecordingRepeat: async () =>
      (await patchWhileAllocated(server, (_, record) => repeatPatch(record), context)) ? 'done' : 'superseded',
  });
}

/** An allocation that is `resumed`, or has had to wait, may have been superseded, which the caches may not show yet. */
function secure(
  server: Server,
  context: AllocationContext,
  { resumed }: { resumed: boolean },
): Promise<FinalState<typeof SECURING>> {
  const { cache, kube, clock } = context;
  let spec: GameServerSetSpec = {};
  let pod: Stored<Pod> | undefined;
  let conflicts = 0;

  return run(SECURING, 'AwaitingScaleDown', {
    async AwaitingScaleDown() {
      const deadlineMs = clock.monotonic() + SCALE_DOWN_TIMEOUT_MS;
      const hasToWait = cache.isScalingDown(server);
      while (cache.isScalingDown(server)) {
        if (clock.monotonic() > deadlineMs) return 'timedOut';
        await clock.sleep(POLL_MS);
      }
      spec = setSpecOf(server, context);
      return resumed || hasToWait ? 'cacheMayBeStale' : 'cacheSuffices';
    },
    ReadingCachedPod() {
      pod = cache.pods.get(keyOf(server.metadata));
      return 'done';
    },
    async ReadingLivePod(): Promise<'done'> {
      pod = await podWhileAllocated(server, kube);
      return 'done';
    },
    CheckingPod: () =>
      checkPod({ server, pod, hasProtection: !!protectionOf(spec), isKept: cache.isKept(server), conflicts }),
    // The workload manager changes or deletes only the version of a pod that it has seen, and so does this write. Either
    // this write comes first and the pod is protected, or the other does and the pod is read again.
    async MarkingPod() {
      if (!pod) throw new Error('MarkingPod was reached without a pod');
      const marked = markedPod(pod, server, spec, clock.now());
      try {
        await kube.replace(Pods, marked);
        return cache.isKept(server) ? 'marked' : 'scaledAway';
      } catch (error) {
        if (!hasCode(error, 404, 409)) throw error;
        conflicts++;
        return 'conflict';
      }
    },
  });
}

/** The first allocation from a set adds its protection finalizer, and gives the manager a moment to act on that. */
async function protectSet(set: AllocationCandidate['set'], { cache, kube, clock }: AllocationContext): Promise<'done'> {
  const { finalizers = [] } = set.metadata;
  if (!protectionOf(set.spec) || finalizers.includes(PROTECTION_FINALIZER)) return 'done';
  const patch = { metadata: { finalizers: [...finalizers, PROTECTION_FINALIZER] } };
  await kube.patchIfUnchanged(GameServerSets, set, patch).catch((error: unknown) => {
    // The manager adds the finalizer too, once the pod is labelled.
    if (!hasCode(error, 403, 404, 409, 422)) throw error;
  });
  const deadlineMs = clock.monotonic() + PROTECT_SET_TIMEOUT_MS;
  while (!cache.isAnchored(set) && clock.monotonic() < deadlineMs) await clock.sleep(POLL_MS);
  return 'done';
}

function allocatedServer(
  { server, pod, set }: AllocationCandidate,
  request: AllocationRequest,
  { id, nowMs }: { id: string; nowMs: number },
): Pick<Server, 'metadata' | 'spec'> {
  const patch = allocatePatch(server, request, {
    id,
    pod: protectionOf(set.spec) && pod.metadata.uid,
    host: pod.metadata.uid,
    template: set.spec.gameServerTemplate?.metadata,
    nowMs,
  });
  // Service qualities tell from managedFields whether an opsState is newer than their verdict.
  const tracking = set.spec.serviceQualities?.length ? undefined : clearManagedFields(server.metadata);
  const { metadata, spec } = patchedServer(server, patch);
  return { metadata: { ...metadata, ...tracking }, spec };
}

function markedPod(pod: Stored<Pod>, server: Server, spec: GameServerSetSpec, nowMs: number): Stored<Pod> {
  const template = spec.gameServerTemplate?.metadata;
  const patch = mergePatches(
    podPatchFromServer(server, pod.metadata, template, nowMs),
    matchMetadataPatch({ spec, server, pod }),
    protectionPatch({ protection: protectionOf(spec), server, pod, nodeIsBeingEmptied: false, template, nowMs }),
    // Always a change, so that a write which was about to remove the last match's protection label conflicts.
    { annotations: { [ALLOCATION_ID_ANNOTATION]: allocationOn(server)?.id ?? '' } },
  );
  return { ...pod, metadata: patchedMetadata(pod.metadata, patch) };
}

/** Reads the pod before the server, so that a write at the pod's version cannot erase the next allocation's mark. */
async function podWhileAllocated(server: Server, kube: Kube): Promise<Stored<Pod> | undefined> {
  const pod = await kube.get(Pods, server.metadata);
  const live = await kube.get(GameServers, server.metadata);
  return live && liveAllocationOn(live)?.id === allocationOn(server)?.id ? pod : undefined;
}

/** Patches a server, retrying on conflict. False if its allocation has ended or changed, or if there is no patch. */
export function patchWhileAllocated(
  server: Server,
  patchOf: (current: Server, record: AllocationRecord) => ServerPatch | undefined,
  { kube }: AllocationContext,
): Promise<boolean> {
  return whileAllocated(server, kube, async (current, record) => {
    const patch = patchOf(current, record);
    if (patch) await kube.patchIfUnchanged(GameServers, current, patch);
    return !!patch;
  });
}

async function whileAllocated(
  server: Server,
  kube: Kube,
  write: (current: Server, record: AllocationRecord) => Promise<boolean>,
): Promise<boolean> {
  const id = allocationOn(server)?.id;
  let current: Server | undefined = server;
  for (let attempt = 1; current; attempt++) {
    const record = liveAllocationOn(current);
    if (!record || record.id !== id) break;
    try {
      return await write(current, record);
    } catch (error) {
      if (!hasCode(error, 404, 409) || attempt === MAX_WRITE_ATTEMPTS) throw error;
      current = await kube.get(GameServers, server.metadata);
    }
  }
  return false;
}

/** As `patchWhileAllocated`, for a change to the server's joins. */
export function updateWhileAllocated(
  server: Server,
  change: (spec: GameServerSetSpec, current: Server) => Server,
  context: AllocationContext,
): Promise<boolean> {
  const setSpec = setSpecOf(server, context);
  return whileAllocated(server, context.kube, async (current) => {
    const { metadata, spec } = change(setSpec, current);
    await context.kube.replace(GameServers, { metadata, spec });
    return true;
  });
}

export function release(server: Server, context: AllocationContext): Promise<boolean> {
  return patchWhileAllocated(server, (current) => undoPatch(setSpecOf(server, context), current), context);
}

/** Releases an allocation that will not be returned to its caller, unless it was returned to a repeated request. */
async function rollBack(server: Server, context: AllocationContext): Promise<'done'> {
  await patchWhileAllocated(
    server,
    (current, { repeated }) => (repeated ? undefined : undoPatch(setSpecOf(server, context), current)),
    context,
  );
  return 'done';
}

function setSpecOf(server: Server, { cache }: AllocationContext): GameServerSetSpec {
  return cache.sets.get(setKeyOf(server) ?? '')?.spec ?? {};
}
