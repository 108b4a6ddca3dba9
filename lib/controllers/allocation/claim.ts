import { randomUUID } from 'node:crypto';
import type { Pod } from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { allocationOn, ALLOCATION_ID_ANNOTATION, type AllocationRequest, liveAllocationOn } from '../../api/allocation';
import { Pods } from '../../api/kubernetes/resources';
import { GameServers } from '../../api/game-server/schema';
import { GameServerSets } from '../../api/game-server-set/schema';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { PROTECTION_FINALIZER, protectionOf } from '../../api/protection';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { canHost } from './policy/idle';
import { matchMarks } from './policy/match';
import { claimOf, progressOf, releaseOf, repetitionOf, type ServerPatch } from './policy/record';
import { patchedMetadata, mergePatches } from '../../api/kubernetes/metadata-patch';
import { serverMarks } from '../game-server/policy/pod-marks';
import { protectionMarks } from '../protection/policy/protection';
import type { Clock } from '../../runtime/clock';
import type { Kube } from '../../runtime/kube/client';
import { hasCode, KubeError } from '../../runtime/kube/error';
import { untracked } from '../../runtime/kube/field-tracking';
import type { Fleet, Offer, Server } from './fleet';

export interface ClaimContext {
  readonly fleet: Fleet;
  readonly kube: Kube;
  readonly clock: Clock;
}

const LONGEST_SHRINK_MS = 5000;
const LONGEST_GUARDING_MS = 1000;
const MOST_TRIES = 10;

/** The first allocation from a plain set asks for it to be guarded against deletion, and gives the manager time to. */
async function guard(set: Offer['set'], { fleet, kube, clock }: ClaimContext): Promise<void> {
  const { finalizers = [] } = set.metadata;
  if (!protectionOf(set.spec) || finalizers.includes(PROTECTION_FINALIZER)) return;
  const patch = { metadata: { finalizers: [...finalizers, PROTECTION_FINALIZER] } };
  await kube.patchIfUnchanged(GameServerSets, set, patch).catch((error: unknown) => {
    // The manager does the same once the pod is labelled.
    if (!hasCode(error, 403, 404, 409, 422)) throw error;
  });
  const giveUpAtMs = clock.monotonic() + LONGEST_GUARDING_MS;
  while (!fleet.isAnchored(set) && clock.monotonic() < giveUpAtMs) await clock.sleep(10);
}

/** Sets a server to Allocated, unless someone has written it since it was offered. */
export async function claim(
  { server, pod, set }: Offer,
  request: AllocationRequest,
  context: ClaimContext,
): Promise<Server | undefined> {
  const { kube, clock } = context;
  await guard(set, context);
  const id = randomUUID();
  const patch = claimOf(server, request, {
    id,
    pod: protectionOf(set.spec) && pod.metadata.uid,
    host: pod.metadata.uid,
    template: set.spec.gameServerTemplate?.metadata,
    nowMs: clock.now(),
  });
  // Service qualities tell from managedFields whether an opsState is newer than their verdict.
  const tracking = set.spec.serviceQualities?.length ? undefined : untracked(server.metadata);
  try {
    // The API server takes a whole object for less than it takes to apply a patch. It keeps the status by itself.
    const metadata = { ...patchedMetadata(server.metadata, patch.metadata ?? {}), ...tracking };
    return await kube.replace(GameServers, { metadata, spec: { ...server.spec, ...patch.spec } });
  } catch (error) {
    if (!(error instanceof KubeError) || hasCode(error, 400, 401, 403, 413, 422)) throw error;
    // The write may have gone through and its reply been lost. The conflict is then with ourselves.
    const live = await kube.get(GameServers, server.metadata);
    if (live && allocationOn(live)?.id === id) return live;
    if (hasCode(error, 404, 409)) return undefined;
    throw error;
  }
}

/**
 * Makes sure that nothing chose the server for removal while it still looked idle. False if something did. A claim that
 * is `resumed`, or has had to wait, may have been overtaken since it was read, which the caches cannot tell.
 */
export async function secure(server: Server, context: ClaimContext, { resumed = false } = {}): Promise<boolean> {
  const { fleet, kube, clock } = context;
  const giveUpAtMs = clock.monotonic() + LONGEST_SHRINK_MS;
  const hasToWait = fleet.isShrinking(server);
  while (fleet.isShrinking(server)) {
    if (clock.monotonic() > giveUpAtMs) return false;
    await clock.sleep(10);
  }
  const spec = fleet.sets.get(setKeyOf(server) ?? '')?.spec ?? {};
  let pod = resumed || hasToWait ? await podWhileClaimed(server, kube) : fleet.pods.get(keyOf(server.metadata));
  const record = allocationOn(server);
  const protection = protectionOf(spec);
  if (!protection && record?.pod === undefined) return fleet.isKept(server) && canHost(pod, server);

  // The workload changes or deletes only the version of a pod that it has seen, and so does this write. Either this one
  // comes first and the pod is spared, or that one does and the pod is looked at again.
  const template = spec.gameServerTemplate?.metadata;
  for (let tries = 0; tries < MOST_TRIES && pod && canHost(pod, server) && fleet.isKept(server); tries++) {
    // The server's address is still that of the pod which was claimed.
    if ((record?.pod ?? pod.metadata.uid) !== pod.metadata.uid) return false;
    const nowMs = clock.now();
    const marks = mergePatches(
      serverMarks(server, pod.metadata, template, nowMs),
      matchMarks({ spec, server, pod }),
      protectionMarks({ protection, server, pod, nodeIsBeingEmptied: false, template, nowMs }),
      // Always a change, so that a write which was about to take the label off after the last match fails.
      { annotations: { [ALLOCATION_ID_ANNOTATION]: record?.id ?? '' } },
    );
    try {
      await kube.replace(Pods, { ...pod, metadata: patchedMetadata(pod.metadata, marks) });
      return fleet.isKept(server);
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
      pod = await podWhileClaimed(server, kube);
    }
  }
  return false;
}

/** In this order, so that a write on condition of the pod's version cannot erase the mark of the server's next claim. */
async function podWhileClaimed(server: Server, kube: Kube): Promise<Stored<Pod> | undefined> {
  const pod = await kube.get(Pods, server.metadata);
  const live = await kube.get(GameServers, server.metadata);
  return live && liveAllocationOn(live)?.id === allocationOn(server)?.id ? pod : undefined;
}

/**
 * Takes up a claim of an earlier request with the same key. `changed` says that it has to be read again. One that
 * `mayBeUnsecured` was made by another process or by an attempt that failed.
 */
export async function resume(
  server: Server,
  context: ClaimContext,
  { mayBeUnsecured }: { mayBeUnsecured: boolean },
): Promise<'stands' | 'over' | 'changed'> {
  const { kube } = context;
  const { id, pod } = allocationOn(server)!;
  const look = async (): Promise<ReturnType<typeof progressOf>> =>
    progressOf(server, await kube.get(Pods, server.metadata));
  // This write keeps the claim's maker from giving it up, even by a write under way, and fails if it has been released.
  const keep = async (): Promise<'stands' | 'changed'> =>
    (await amend(server, id, (current) => repetitionOf(allocationOn(current)!), context)) ? 'stands' : 'changed';
  const progress = await look();
  if (progress === 'ended') return 'over';
  if (progress === 'stands') {
    // A claim that names no pod cannot be told from one that was answered, so it stands even if this fails.
    if (mayBeUnsecured && pod === undefined) await secure(server, context, { resumed: true });
    return keep();
  }
  if (await secure(server, context, { resumed: true })) return keep();
  // Whoever made the claim may still be at work, and have finished it meanwhile.
  if ((await look()) !== 'unfinished') return 'changed';
  try {
    await kube.patchIfUnchanged(GameServers, server, releaseOf(server, templateOf(server, context)));
    return 'over';
  } catch (error) {
    if (hasCode(error, 404, 409)) return 'changed';
    throw error;
  }
}

/** Writes to a server for as long as it is under one allocation. False if it no longer is, or if there is no patch. */
export async function amend(
  server: Server,
  id: string,
  patchOf: (server: Server) => ServerPatch | undefined,
  { kube }: ClaimContext,
): Promise<boolean> {
  let current: Server | undefined = server;
  for (let tries = 1; current && liveAllocationOn(current)?.id === id; tries++) {
    const patch = patchOf(current);
    if (!patch) break;
    try {
      await kube.patchIfUnchanged(GameServers, current, patch);
      return true;
    } catch (error) {
      if (!hasCode(error, 404, 409) || tries === MOST_TRIES) throw error;
      current = await kube.get(GameServers, server.metadata);
    }
  }
  return false;
}

export function release(server: Server, context: ClaimContext): Promise<boolean> {
  const template = templateOf(server, context);
  return amend(server, allocationOn(server)?.id ?? '', (current) => releaseOf(current, template), context);
}

/** Releases a claim that its maker will not answer, unless a repeat has. */
export async function giveUp(server: Server, context: ClaimContext): Promise<void> {
  const patchOf = (current: Server): ServerPatch | undefined =>
    allocationOn(current)?.repeated ? undefined : releaseOf(current, templateOf(server, context));
  await amend(server, allocationOn(server)?.id ?? '', patchOf, context);
}

function templateOf(server: Server, { fleet }: ClaimContext): ObjectMeta | undefined {
  return fleet.sets.get(setKeyOf(server) ?? '')?.spec.gameServerTemplate?.metadata;
}
