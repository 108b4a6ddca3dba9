import type { AllocationRequest } from '../../api/allocation';
import { keyOf } from '../../api/kubernetes/object';
import { BoundedMap } from '../../support/bounded-map';
import { isOnOffer } from './policy/idle';
import type { Clock } from '../../runtime/clock';
import type { Fleet, Offer } from './fleet';

/** The servers that a request failed to allocate: each server's key, with the resourceVersion that was tried. */
export type Losses = Map<string, string | undefined>;

interface Shortlist {
  /** Best last. */
  readonly keys: string[];
  readonly staleAtMs: number;
  readonly arrivals: number;
}

/**
 * A ranking is cached for this long, plus a time per server. Only the order can be stale: each offer is checked again.
 */
const FRESH_MS = 100;
const FRESH_MS_PER_SERVER = 1;
const MOST_KEPT = 1000;

/** Ranks the idle servers once for a whole burst of requests, and offers each to one request at a time. */
export class Shortlists {
  private readonly lists = new BoundedMap<Shortlist>(MOST_KEPT);
  private readonly taken = new Set<string>();
  private readonly waiting = new Set<() => void>();
  private arrivals = 0;

  constructor(
    private readonly fleet: Fleet,
    private readonly clock: Clock,
  ) {
    fleet.servers.onChange((now, before) => {
      if (now && isOnOffer(now) && !(before && isOnOffer(before))) this.arrived();
    });
  }

  /**
   * Reserves the best server for a request until `putBack`. Servers that the request has `lost` are ranked last, since
   * a stale cache would offer the same one again and again.
   */
  take(namespace: string, request: AllocationRequest, lost: Losses): Offer | undefined {
    let chosen: Offer | undefined;
    for (const selector of request.selectors ?? [{}]) {
      const id = JSON.stringify([namespace, request.set, request.placement, selector]);
      const next = ({ keys }: Shortlist): Offer | undefined => {
        for (let key = keys.pop(); key !== undefined; key = keys.pop()) {
          const offer = this.taken.has(key) ? undefined : this.fleet.offerOf(key, selector);
          if (offer) return offer;
        }
        return undefined;
      };
      const nowMs = this.clock.monotonic();
      const kept = this.lists.get(id);
      const fresh = kept && nowMs < kept.staleAtMs ? kept : undefined;
      let offer = fresh && next(fresh);
      if (!offer && fresh?.arrivals !== this.arrivals) {
        const keys = this.fleet.shortlist(namespace, request, selector).reverse();
        if (lost.size > 0) keys.sort((a, b) => Number(lost.has(b)) - Number(lost.has(a)));
        const list = { keys, staleAtMs: nowMs + FRESH_MS + keys.length * FRESH_MS_PER_SERVER, arrivals: this.arrivals };
        this.lists.set(id, list);
        offer = next(list);
      }
      if (!offer) continue;
      // A write at the resourceVersion that already lost would conflict again, so try the next selector.
      const isStale = lost.get(keyOf(offer.server.metadata)) === offer.server.metadata.resourceVersion;
      if (!chosen || !isStale) chosen = offer;
      if (!isStale) break;
    }
    if (chosen) this.taken.add(keyOf(chosen.server.metadata));
    return chosen;
  }

  isTaken(key: string): boolean {
    return this.taken.has(key);
  }

  putBack({ server }: Offer): void {
    const key = keyOf(server.metadata);
    this.taken.delete(key);
    if (this.fleet.offerOf(key, {})) this.arrived();
  }

  /** Resolves when a server becomes allocatable, or on timeout. Waiters resume in the order in which they came. */
  arrival(withinMs: number): Promise<void> {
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

  private arrived(): void {
    this.arrivals++;
    for (const wake of [...this.waiting]) wake();
  }
}
