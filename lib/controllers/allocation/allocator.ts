import {
  type Allocation,
  type AllocationAction,
  AllocationError,
  type AllocationRequest,
  liveAllocationOn,
  REQUEST_LABEL,
  requestErrors,
} from '../../api/allocation';
import { formatFieldError } from '../../support/field-error';
import { GameServers } from '../../api/game-server/schema';
import { keyOf, type Ref } from '../../api/kubernetes/object';
import { allocationOf, answeredClaimFirst, answersRepeat, confirmationOf, requestLabelOf } from './policy/record';
import type { Manager } from '../../runtime/manager';
import { KeyedMutex } from '../../support/keyed-mutex';
import { allocateOffer, type ClaimContext, patchWhileAllocated, release, resumeAllocation } from './steps';
import { Fleet, type Server } from './fleet';
import { type Losses, Shortlists } from './shortlists';
import { UnsettledKeys } from './unsettled-keys';

/** Reports that a caller waits for a server of a set with none idle. Call the result when the wait ends. */
export type DemandSink = (setKey: string) => (served: boolean) => void;

type Outcome = Server | 'none' | 'lost';

/** One call of `allocate`. */
interface Search {
  readonly namespace: string;
  readonly request: AllocationRequest;
  readonly signal: Pick<AbortSignal, 'aborted'> | undefined;
  readonly deadlineMs: number;
  /** The digest of the request's key, as it is labelled on servers. `key` is that digest within its namespace. */
  readonly label: string | undefined;
  readonly key: string | undefined;
  readonly lost: Losses;
}

/** How many servers in a row a request may lose to other writers before it fails with `Contended`, or backs off. */
const MOST_LOSSES = 8;
const LOOK_AGAIN_MS = 250;
/** This many concurrent allocations start a burst. It ends once there have been fewer for `BURST_GAP_MS`. */
const BURST_CLAIMS = 4;
const BURST_GAP_MS = 300;
const MOST_WAITING = 10_000;

/** Hands out idle servers. Every allocation is a conditional write, so several allocators may run at once. */
export class Allocator {
  private readonly context: ClaimContext;
  private readonly shortlists: Shortlists;
  /** Locked by request key and set, so that a repeated request waits for the first and adds no demand of its own. */
  private readonly searches = new KeyedMutex();
  /**
   * Locked by request key alone, since a request without a set takes from any. Never held while waiting for a server.
   */
  private readonly attempts = new KeyedMutex();
  private readonly unsettled: UnsettledKeys;
  private waiting = 0;
  private claiming = 0;
  private burstAtMs = -Infinity;

  constructor(
    private readonly manager: Manager,
    private readonly demand: DemandSink,
    { seesNodes = true } = {},
  ) {
    this.context = { fleet: new Fleet(manager, seesNodes), kube: manager.kube, clock: manager.clock };
    this.shortlists = new Shortlists(this.context.fleet, manager.clock);
    this.unsettled = new UnsettledKeys(manager.clock);
  }

  /** Whether other controllers should delay writes for this server: it is being allocated, or a burst is under way. */
  isBusyWith(key: string): boolean {
    return this.shortlists.isTaken(key) || this.context.clock.monotonic() < this.burstAtMs + BURST_GAP_MS;
  }

  /** A new leader awaits this before its first request, since its cache may lack the last leader's allocations. */
  async takeOver(): Promise<void> {
    const { kube, namespace } = this.manager;
    const servers = await kube.list(GameServers, { namespace, labelSelector: REQUEST_LABEL });
    for (const { metadata } of servers) this.unsettled.add(`${metadata.namespace}/${metadata.labels?.[REQUEST_LABEL]}`);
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
    return this.searches.run(key && `${key}/${request.set ?? ''}`, () =>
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
        confirm: () => patchWhileAllocated(server, (_, current) => confirmationOf(current), this.context),
        end: () => patchWhileAllocated(server, () => ({ spec: { opsState: 'Kill' } }), this.context),
        release: () => release(server, this.context),
      };
      if (await actions[action]()) return;
    }
    throw new AllocationError('NotFound', `${ref.name} is not under ${id === undefined ? 'an' : 'that'} allocation`);
  }

  private async search(search: Search): Promise<Allocation> {
    const { namespace, request, signal, deadlineMs, key } = search;
    const { fleet, clock } = this.context;
    if (request.set !== undefined && !fleet.sets.get(keyOf({ namespace, name: request.set }))) {
      throw new AllocationError('NotFound', `namespace ${namespace} has no GameServerSet ${request.set}`);
    }
    let withdraw: ReturnType<DemandSink> | undefined;
    let served = false;
    try {
      for (let losses = 0; !signal?.aborted;) {
        const outcome = await this.attempts.run(key, () => this.attempt(search));
        served = typeof outcome === 'object';
        if (typeof outcome === 'object') return allocationOf(outcome, fleet.pods.get(keyOf(outcome.metadata)));
        const leftMs = deadlineMs - clock.monotonic();
        if (outcome === 'lost') {
          if (++losses < MOST_LOSSES) continue;
          if (leftMs <= 0)
            throw new AllocationError('Contended', `others took ${losses} servers in a row first; try again`);
          // With a stale cache, or a pod that cannot be marked, every attempt is lost and costs writes, so back off.
          await clock.sleep(Math.min(leftMs, LOOK_AGAIN_MS));
          continue;
        }
        if (!withdraw) {
          const sets = fleet.autoscaledFor(namespace, request);
          const set = sets.find(({ spec }) => (spec.replicas ?? 0) < (spec.shardkit?.autoscaling?.max ?? 0)) ?? sets[0];
          withdraw = set ? this.demand(keyOf(set.metadata)) : () => {};
        }
        if (leftMs <= 0 || this.waiting >= MOST_WAITING) break;
        this.waiting++;
        await this.shortlists.arrival(Math.min(leftMs, LOOK_AGAIN_MS));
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

  private async attempt(search: Search): Promise<Outcome> {
    const { key } = search;
    try {
      const outcome = (await this.earlier(search)) ?? (await this.claimNext(search));
      // An allocation that was found by a GET, as after a lost response, may not be in the cache yet.
      if (key && typeof outcome === 'object' && !this.context.fleet.showsClaimOn(outcome)) this.unsettled.add(key);
      return outcome;
    } catch (error) {
      if (key) this.unsettled.add(key);
      throw error;
    }
  }

  private async claimNext({ namespace, request, lost, signal }: Search): Promise<Outcome> {
    const offer = this.shortlists.take(namespace, request, lost);
    if (!offer) return 'none';
    if (++this.claiming >= BURST_CLAIMS) this.burstAtMs = this.context.clock.monotonic();
    try {
      const onWritten = (): void => this.unsettled.claimSucceeded();
      const server = await allocateOffer({ offer, request, signal, onWritten }, this.context);
      if (!server) lost.set(keyOf(offer.server.metadata), offer.server.metadata.resourceVersion);
      return server ?? 'lost';
    } finally {
      this.claiming--;
      this.shortlists.putBack(offer);
    }
  }

  /** The server that this request key was given before. A writer that won a conflict may have had the same key. */
  private async earlier({ namespace, request, label, key, lost }: Search): Promise<Server | 'lost' | undefined> {
    if (!label || !key) return undefined;
    const unsettled = this.unsettled.has(key);
    const labelled = await this.labelled(namespace, label, lost.size > 0 || unsettled);
    // One key can be on several servers: a write that timed out can be applied after its retry was answered.
    for (const server of labelled.filter((one) => answersRepeat(one, request)).sort(answeredClaimFirst)) {
      const state = await resumeAllocation(server, this.context, { mayBeUnsecured: unsettled });
      if (state === 'Allocated') return server;
      if (state === 'Ended') continue;
      lost.set(keyOf(server.metadata), server.metadata.resourceVersion);
      return 'lost';
    }
    const isUsedInOtherSet = labelled.some((one) => liveAllocationOn(one) && !answersRepeat(one, request));
    if (!isUsedInOtherSet) this.unsettled.delete(key);
    return undefined;
  }

  /** The servers that carry a request's label, as the API server has them now. */
  private async labelled(namespace: string, label: string, cacheMayLack: boolean): Promise<Server[]> {
    const { fleet, kube } = this.context;
    if (cacheMayLack) return kube.list(GameServers, { namespace, labelSelector: `${REQUEST_LABEL}=${label}` });
    // The cache may show an allocation that has since been rolled back, so read each server again.
    const cached = fleet.withRequestLabel(namespace, label);
    const live = await Promise.all(cached.map(({ metadata }) => kube.get(GameServers, metadata)));
    return live.flatMap((server) => (server?.metadata.labels?.[REQUEST_LABEL] === label ? [server] : []));
  }
}
