import {
  type Allocation,
  type AllocationAction,
  AllocationError,
  type AllocationRequest,
  liveAllocationOn,
  REQUEST_LABEL,
  requestErrors,
} from '../../api/allocation';
import { GameServers } from '../../api/game-server';
import { keyOf, type Ref } from '../../api/kubernetes/object';
import type { Manager } from '../../runtime/manager';
import { formatFieldError } from '../../support/field-error';
import { KeyedMutex } from '../../support/keyed-mutex';
import { AllocatorCache, type Server } from './cache';
import { CandidatePool, type LostServers } from './candidate-pool';
import { allocationOf, answersRepeat, confirmPatch, requestLabelOf, returnedAllocationFirst } from './policy/record';
import { allocateCandidate, type AllocationContext, patchWhileAllocated, release, resumeAllocation } from './steps';
import { UnconfirmedKeys } from './unconfirmed-keys';

/** Reports that a caller waits for a server of a set with none idle. Call the result when the wait ends. */
export type DemandSink = (setKey: string) => (served: boolean) => void;

type AttemptResult = Server | 'none' | 'lost';

/** One call of `allocate`. */
interface AllocationCall {
  readonly namespace: string;
  readonly request: AllocationRequest;
  readonly signal: Pick<AbortSignal, 'aborted'> | undefined;
  readonly deadlineMs: number;
  /** The digest of the request's key, as it is labelled on servers. `key` is that digest within its namespace. */
  readonly label: string | undefined;
  readonly key: string | undefined;
  readonly lost: LostServers;
}

/** How many servers in a row a request may lose to other writers before it fails with `Contended`, or backs off. */
const MAX_LOST_ATTEMPTS = 8;
const RETRY_MS = 250;
/** This many concurrent allocations start a burst. It ends once there have been fewer for `BURST_GAP_MS`. */
const BURST_SIZE = 4;
const BURST_GAP_MS = 300;
const MAX_WAITING = 10_000;

/** Hands out idle servers. Every allocation is a conditional write, so several allocators may run at once. */
export class Allocator {
  private readonly context: AllocationContext;
  private readonly candidates: CandidatePool;
  /** Locked by request key and set, so that a repeated request waits for the first and adds no demand of its own. */
  private readonly requestLocks = new KeyedMutex();
  /**
   * Locked by request key alone, since a request without a set takes from any. Never held while waiting for a server.
   */
  private readonly attemptLocks = new KeyedMutex();
  private readonly unconfirmedKeys: UnconfirmedKeys;
  private waiting = 0;
  private inFlight = 0;
  private burstAtMs = -Infinity;

  constructor(
    private readonly manager: Manager,
    private readonly demand: DemandSink,
    { seesNodes = true } = {},
  ) {
    this.context = { cache: new AllocatorCache(manager, seesNodes), kube: manager.kube, clock: manager.clock };
    this.candidates = new CandidatePool(this.context.cache, manager.clock);
    this.unconfirmedKeys = new UnconfirmedKeys(manager.clock);
  }

  /** Whether other controllers should delay writes for this server: it is being allocated, or a burst is under way. */
  isBusyWith(key: string): boolean {
    return this.candidates.isReserved(key) || this.context.clock.monotonic() < this.burstAtMs + BURST_GAP_MS;
  }

  /** A new leader awaits this before its first request, since its cache may lack the last leader's allocations. */
  async takeOver(): Promise<void> {
    const { kube, namespace } = this.manager;
    const servers = await kube.list(GameServers, { namespace, labelSelector: REQUEST_LABEL });
    for (const { metadata } of servers)
      this.unconfirmedKeys.add(`${metadata.namespace}/${metadata.labels?.[REQUEST_LABEL]}`);
  }

  /** Throws an `AllocationError`. The signal aborts when the caller disconnects. */
  async allocate(
    namespace: string,
    request: AllocationRequest,
    signal?: Pick<AbortSignal, 'aborted'>,
  ): Promise<Allocation> {
    const errors = requestErrors(request);
    if (errors.length > 0) throw new AllocationError('Invalid', errors.slice(0, 10).map(formatFieldError).join('; '));
    const label = request.key === undefined ? undefined : requestLabelOf(request.key);
    const key = label && `${namespace}/${label}`;
    const deadlineMs = this.context.clock.monotonic() + (request.waitSeconds ?? 0) * 1000;
    return this.requestLocks.run(key && `${key}/${request.set ?? ''}`, () =>
      this.search({ namespace, request, signal, deadlineMs, label, key, lost: new Map() }),
    );
  }

  /**
   * Confirms, ends or releases an allocation. With `id`, a repeated call cannot affect the server's next allocation.
   */
  async act(action: AllocationAction, ref: Ref, id?: string): Promise<void> {
    const server = await this.context.kube.get(GameServers, ref);
    const record = server && liveAllocationOn(server);
    if (record && (id ?? record.id) === record.id) {
      const actions = {
        confirm: () => patchWhileAllocated(server, (_, current) => confirmPatch(current), this.context),
        end: () => patchWhileAllocated(server, () => ({ spec: { opsState: 'Kill' } }), this.context),
        release: () => release(server, this.context),
      };
      if (await actions[action]()) return;
    }
    throw new AllocationError('NotFound', `${ref.name} is not under ${id === undefined ? 'an' : 'that'} allocation`);
  }

  private async search(search: AllocationCall): Promise<Allocation> {
    const { namespace, request, signal, deadlineMs, key } = search;
    const { cache, clock } = this.context;
    if (request.set !== undefined && !cache.sets.get(keyOf({ namespace, name: request.set }))) {
      throw new AllocationError('NotFound', `namespace ${namespace} has no GameServerSet ${request.set}`);
    }
    let withdraw: ReturnType<DemandSink> | undefined;
    let served = false;
    try {
      for (let losses = 0; !signal?.aborted;) {
        const result = await this.attemptLocks.run(key, () => this.attempt(search));
        served = typeof result === 'object';
        if (typeof result === 'object') return allocationOf(result, cache.pods.get(keyOf(result.metadata)));
        const leftMs = deadlineMs - clock.monotonic();
        if (result === 'lost') {
          if (++losses < MAX_LOST_ATTEMPTS) continue;
          if (leftMs <= 0)
            throw new AllocationError('Contended', `others took ${losses} servers in a row first; try again`);
          // With a stale cache, or a pod that cannot be marked, every attempt is lost and costs writes, so back off.
          await clock.sleep(Math.min(leftMs, RETRY_MS));
          continue;
        }
        if (!withdraw) {
          const sets = cache.autoscaledSetsFor(namespace, request);
          const set = sets.find(({ spec }) => (spec.replicas ?? 0) < (spec.shardkit?.autoscaling?.max ?? 0)) ?? sets[0];
          withdraw = set ? this.demand(keyOf(set.metadata)) : () => {};
        }
        if (leftMs <= 0 || this.waiting >= MAX_WAITING) break;
        this.waiting++;
        await this.candidates.waitForServer(Math.min(leftMs, RETRY_MS));
        this.waiting--;
      }
    } finally {
      withdraw?.(served);
    }
    const where = request.set === undefined ? `namespace ${namespace}` : `set ${request.set}`;
    throw new AllocationError(
      'Exhausted',
      `no ${request.selectors ? 'matching ' : ''}server in ${where} is Ready and idle`,
    );
  }

  private async attempt(search: AllocationCall): Promise<AttemptResult> {
    const { key } = search;
    try {
      const result = (await this.resumeEarlier(search)) ?? (await this.allocateNext(search));
      // An allocation that was found by a GET, as after a lost response, may not be in the cache yet.
      if (key && typeof result === 'object' && !this.context.cache.hasAllocationOf(result))
        this.unconfirmedKeys.add(key);
      return result;
    } catch (error) {
      if (key) this.unconfirmedKeys.add(key);
      throw error;
    }
  }

  private async allocateNext({ namespace, request, lost, signal }: AllocationCall): Promise<AttemptResult> {
    const candidate = this.candidates.reserve(namespace, request, lost);
    if (!candidate) return 'none';
    if (++this.inFlight >= BURST_SIZE) this.burstAtMs = this.context.clock.monotonic();
    try {
      const onWritten = (): void => this.unconfirmedKeys.allocationSucceeded();
      const server = await allocateCandidate({ candidate, request, signal, onWritten }, this.context);
      if (!server) lost.set(keyOf(candidate.server.metadata), candidate.server.metadata.resourceVersion);
      return server ?? 'lost';
    } finally {
      this.inFlight--;
      this.candidates.unreserve(candidate);
    }
  }

  /** The server that this request key was given before. A writer that won a conflict may have had the same key. */
  private async resumeEarlier({
    namespace,
    request,
    label,
    key,
    lost,
  }: AllocationCall): Promise<Server | 'lost' | undefined> {
    if (!label || !key) return undefined;
    const isUnconfirmed = this.unconfirmedKeys.has(key);
    const labelled = await this.serversWithLabel(namespace, label, lost.size > 0 || isUnconfirmed);
    // One key can be on several servers: a write that timed out can be applied after its retry was answered.
    for (const server of labelled.filter((one) => answersRepeat(one, request)).sort(returnedAllocationFirst)) {
      const state = await resumeAllocation(server, this.context, { mayBeUnsecured: isUnconfirmed });
      if (state === 'Allocated') return server;
      if (state === 'Ended') continue;
      lost.set(keyOf(server.metadata), server.metadata.resourceVersion);
      return 'lost';
    }
    const isUsedInOtherSet = labelled.some((one) => liveAllocationOn(one) && !answersRepeat(one, request));
    if (!isUsedInOtherSet) this.unconfirmedKeys.delete(key);
    return undefined;
  }

  /** The servers that carry a request's label, as the API server has them now. */
  private async serversWithLabel(namespace: string, label: string, cacheMayLack: boolean): Promise<Server[]> {
    const { cache, kube } = this.context;
    if (cacheMayLack) return kube.list(GameServers, { namespace, labelSelector: `${REQUEST_LABEL}=${label}` });
    // The cache may show an allocation that has since been rolled back, so read each server again.
    const cached = cache.withRequestLabel(namespace, label);
    const live = await Promise.all(cached.map(({ metadata }) => kube.get(GameServers, metadata)));
    return live.flatMap((server) => (server?.metadata.labels?.[REQUEST_LABEL] === label ? [server] : []));
  }
}
