import type { AllocationRequest } from '../../api/allocation';
import { keyOf } from '../../api/kubernetes/object';
import type { Clock } from '../../runtime/clock';
import { BoundedMap } from '../../support/bounded-map';
import type { AllocationCandidate, AllocatorCache } from './cache';
import { isAllocatable } from './policy/idle';
import { isLobbyRequest, roomAfter } from './policy/lobby';

/** The servers that a request failed to allocate: each server's key, with the resourceVersion that was tried. */
export type LostServers = Map<string, string | undefined>;

interface Ranking {
  /** Best last. */
  readonly keys: string[];
  readonly staleAtMs: number;
  readonly arrivals: number;
}

/**
 * A ranking is cached for this long, plus a time per server. Only the order can be stale: each candidate is checked again.
 */
const FRESH_MS = 100;
const FRESH_MS_PER_SERVER = 1;
const MAX_RANKINGS = 1000;
/** Steps of the golden ratio cover 0 to 1 evenly, so a canary gets its share of even a few requests. */
const DRAW_STEP = (Math.sqrt(5) - 1) / 2;

/** Ranks the idle servers once for a whole burst of requests, and gives each to one request at a time. */
export class CandidatePool {
  private readonly rankings = new BoundedMap<Ranking>(MAX_RANKINGS);
  private readonly reserved = new Set<string>();
  private readonly waiting = new Set<() => void>();
  private arrivals = 0;
  /** Starts anywhere, since a process may make only one request. */
  private draw = Math.random();

  constructor(
    private readonly cache: AllocatorCache,
    private readonly clock: Clock,
  ) {
    cache.servers.onChange((now, before) => {
      if (now && isAllocatable(now) && !(before && isAllocatable(before))) this.wakeWaiters();
    });
  }

  /**
   * Reserves the best server for a request until `unreserve`. Servers that the request has `lost` are ranked last, since
   * a stale cache would offer the same one again and again.
   */
  reserve(namespace: string, request: AllocationRequest, lost: LostServers): AllocationCandidate | undefined {
    let chosen: AllocationCandidate | undefined;
    this.draw = (this.draw + DRAW_STEP) % 1;
    const preferOld = this.cache.setsOnOldRevision(namespace, request, this.draw);
    const { set, placement, seats, counters, lists } = request;
    const fits = ({ set, server }: AllocationCandidate): boolean =>
      !isLobbyRequest(request) || roomAfter(set.spec, server, request) !== undefined;
    for (const selector of request.selectors ?? [{}]) {
      const id = JSON.stringify([namespace, set, placement, selector, preferOld, seats, counters, lists]);
      const next = ({ keys }: Ranking): AllocationCandidate | undefined => {
        for (let key = keys.pop(); key !== undefined; key = keys.pop()) {
          const candidate = this.reserved.has(key) ? undefined : this.cache.candidateOf(key, selector);
          if (candidate && fits(candidate)) return candidate;
        }
        return undefined;
      };
      const nowMs = this.clock.monotonic();
      const kept = this.rankings.get(id);
      const fresh = kept && nowMs < kept.staleAtMs ? kept : undefined;
      let candidate = fresh && next(fresh);
      if (!candidate && fresh?.arrivals !== this.arrivals) {
        const keys = this.cache.rankedKeys(namespace, request, selector, preferOld).reverse();
        if (lost.size > 0) keys.sort((a, b) => Number(lost.has(b)) - Number(lost.has(a)));
        const list = { keys, staleAtMs: nowMs + FRESH_MS + keys.length * FRESH_MS_PER_SERVER, arrivals: this.arrivals };
        this.rankings.set(id, list);
        candidate = next(list);
      }
      if (!candidate) continue;
      // A write at the resourceVersion that already lost would conflict again, so try the next selector.
      const isStale = lost.get(keyOf(candidate.server.metadata)) === candidate.server.metadata.resourceVersion;
      if (!chosen || !isStale) chosen = candidate;
      if (!isStale) break;
    }
    if (chosen) this.reserved.add(keyOf(chosen.server.metadata));
    return chosen;
  }

  isReserved(key: string): boolean {
    return this.reserved.has(key);
  }

  unreserve({ server }: AllocationCandidate): void {
    const key = keyOf(server.metadata);
    this.reserved.delete(key);
    if (this.cache.candidateOf(key, {})) this.wakeWaiters();
  }

  /** Resolves when a server becomes allocatable, or on timeout. Waiters resume in the order in which they came. */
  waitForServer(withinMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        this.waiting.delete(wake);
        resolve();
      };
      const cancel = this.clock.after(withinMs, wake);
      this.waiting.add(wake);
    });
  }

  private wakeWaiters(): void {
    this.arrivals++;
    for (const wake of [...this.waiting]) wake();
  }
}
