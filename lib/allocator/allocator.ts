import {
  type Allocation,
  type AllocationAction,
  AllocationError,
  type AllocationRequest,
  REQUEST_LABEL,
  requestFaults,
} from '../api/allocation';
import { formatFault } from '../api/fault';
import { GameServers } from '../api/kinds/game-server';
import { keyOf, type Ref } from '../api/resource';
import {
  allocationOf,
  answersRepeat,
  confirmationOf,
  liveAllocationOn,
  requestLabelOf,
} from '../policy/allocation/record';
import type { Manager } from '../runtime/manager';
import { amend, claim, type ClaimContext, release, secure } from './claim';
import { Fleet, type Server } from './fleet';
import { Shortlists } from './shortlists';

/** Told that a caller wants a server of a set that has none idle. The returned function says how that ended. */
export type DemandSink = (setKey: string) => (served: boolean) => void;

/** Claims lost to others before a caller that will not wait is told so. */
const MOST_LOSSES = 8;
const LOOK_AGAIN_MS = 250;
/** This many claims at once are a burst, which lasts until there has been none for a moment. */
const BURST_CLAIMS = 4;
const BURST_GAP_MS = 300;
const MOST_WAITING = 10_000;

/** Hands out idle servers. Every claim is a conditional write, so any number of these may run at once. */
export class Allocator {
  private readonly context: ClaimContext;
  private readonly shortlists: Shortlists;
  /** Requests under way, by their key, so that a repeat waits for the first. */
  private readonly keyed = new Map<string, Promise<unknown>>();
  /** Keys that an earlier process or a failed attempt may have given a server to, unsecured and not yet in the cache. */
  private readonly unsettled = new Set<string>();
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
  }

  /** Whether writes that follow from this server's allocation should wait: it is being secured, or many others are. */
  isBusyWith(key: string): boolean {
    return this.shortlists.isTaken(key) || this.context.clock.monotonic() < this.burstAtMs + BURST_GAP_MS;
  }

  /** To be awaited before the first request, by a process that takes over from another. */
  async takeOver(): Promise<void> {
    const { kube, namespace } = this.manager;
    const servers = await kube.list(GameServers, { namespace, labelSelector: REQUEST_LABEL });
    for (const { metadata } of servers) this.unsettled.add(`${metadata.namespace}/${metadata.labels?.[REQUEST_LABEL]}`);
  }

  /** Throws an `AllocationError`. The signal says that the caller has gone. */
  async allocate(
    namespace: string,
    request: AllocationRequest,
    signal?: Pick<AbortSignal, 'aborted'>,
  ): Promise<Allocation> {
    const faults = requestFaults(request);
    if (faults.length > 0) throw new AllocationError('Invalid', faults.slice(0, 10).map(formatFault).join('; '));
    if (request.key === undefined) return this.search(namespace, request, signal);

    const key = `${namespace}/${requestLabelOf(request.key)}`;
    const deadlineMs = this.deadlineOf(request);
    const turn = (this.keyed.get(key) ?? Promise.resolve()).then(() =>
      this.search(namespace, request, signal, deadlineMs),
    );
    const over: Promise<unknown> = turn
      .catch(() => {})
      .then(() => this.keyed.get(key) === over && this.keyed.delete(key));
    this.keyed.set(key, over);
    return turn;
  }

  /** `id` keeps a repeated call from hitting the server's next allocation. */
  async act(action: AllocationAction, ref: Ref, id?: string): Promise<void> {
    const server = await this.context.kube.get(GameServers, ref);
    const record = server && liveAllocationOn(server);
    const actions = {
      confirm: () => amend(server!, record!.id, () => confirmationOf(record!), this.context),
      end: () => amend(server!, record!.id, () => ({ spec: { opsState: 'Kill' } }), this.context),
      release: () => release(server!, this.context),
    };
    if (record && (id ?? record.id) === record.id && (await actions[action]())) return;
    throw new AllocationError('NotFound', `${ref.name} is not under ${id === undefined ? 'an' : 'that'} allocation`);
  }

  private deadlineOf({ waitSeconds = 0 }: AllocationRequest): number {
    return this.context.clock.monotonic() + waitSeconds * 1000;
  }

  private async search(
    namespace: string,
    request: AllocationRequest,
    signal: Pick<AbortSignal, 'aborted'> | undefined,
    deadlineMs = this.deadlineOf(request),
  ): Promise<Allocation> {
    const { fleet, clock } = this.context;
    if (request.set !== undefined && !fleet.sets.get(keyOf({ namespace, name: request.set }))) {
      throw new AllocationError('NotFound', `namespace ${namespace} has no GameServerSet ${request.set}`);
    }
    let withdraw: ReturnType<DemandSink> | undefined;
    let served = false;
    try {
      for (let losses = 0; !signal?.aborted;) {
        const outcome = await this.attempt(namespace, request, losses > 0, signal);
        served = typeof outcome === 'object';
        if (typeof outcome === 'object') return allocationOf(outcome, fleet.pods.get(keyOf(outcome.metadata)));
        const leftMs = deadlineMs - clock.monotonic();
        if (outcome === 'lost') {
          if (++losses < MOST_LOSSES) continue;
          if (leftMs <= 0)
            throw new AllocationError('Contended', `others took ${losses} servers in a row first; try again`);
          // A stale cache, or a pod that cannot be marked, loses every time, and each loss costs writes.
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

  private async attempt(
    namespace: string,
    request: AllocationRequest,
    hasLost: boolean,
    signal: Pick<AbortSignal, 'aborted'> | undefined,
  ): Promise<Server | 'none' | 'lost'> {
    const earlier = await this.earlier(namespace, request, hasLost);
    if (earlier) return earlier;
    const offer = this.shortlists.take(namespace, request);
    if (!offer) return 'none';
    if (++this.claiming >= BURST_CLAIMS) this.burstAtMs = this.context.clock.monotonic();
    let server: Server | undefined;
    try {
      server = await claim(offer, request, this.context);
      // Without a key, a caller that has gone can never learn which server it got.
      const isHeard = (): boolean => request.key !== undefined || !signal?.aborted;
      if (server && (await secure(server, this.context)) && isHeard()) return server;
      if (server) await release(server, this.context);
      return 'lost';
    } catch (error) {
      if (request.key !== undefined) this.unsettled.add(`${namespace}/${requestLabelOf(request.key)}`);
      if (server) await release(server, this.context).catch(() => {});
      throw error;
    } finally {
      this.claiming--;
      this.shortlists.putBack(offer);
    }
  }

  /** The server that this key was given before. Whoever beat us to a claim may have had the same key. */
  private async earlier(namespace: string, request: AllocationRequest, hasLost: boolean): Promise<Server | undefined> {
    if (request.key === undefined) return undefined;
    const { fleet, kube } = this.context;
    const label = requestLabelOf(request.key);
    const unsettled = this.unsettled.has(`${namespace}/${label}`);
    const answers = (candidate: Server): boolean => answersRepeat(candidate, request);
    const cached = fleet.withRequestLabel(namespace, label).find(answers);
    // The cache may show a claim that has since been given up, and that server is anyone's.
    const live = cached && (await kube.get(GameServers, cached.metadata));
    let server = live?.metadata.labels?.[REQUEST_LABEL] === label && answers(live) ? live : undefined;
    if (!server && (hasLost || unsettled)) {
      server = (await kube.list(GameServers, { namespace, labelSelector: `${REQUEST_LABEL}=${label}` })).find(answers);
    }
    if (!server) this.unsettled.delete(`${namespace}/${label}`);
    if (!server || !unsettled) return server;
    // Whoever claimed it may have failed before they marked the pod. If it has been chosen to go meanwhile, it is
    // waited for as any occupied server is.
    await secure(server, this.context);
    return server;
  }
}
