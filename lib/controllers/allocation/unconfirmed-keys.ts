import type { Clock } from '../../runtime/clock';

/** Far longer than a write can be in flight, or a silent watch can last before it is restarted. */
const KEPT_MS = 3_600_000;
/** A longer gap between two allocations may be an outage, during which no cache catches up. */
const LONGEST_COUNTED_GAP_MS = 60_000;

/** Request keys that may have an allocation which the cache lacks, made by an earlier leader or a failed attempt. */
export class UnconfirmedKeys {
  private recent = new Set<string>();
  private older = new Set<string>();
  private ageMs = 0;
  private lastSuccessMs = -Infinity;

  constructor(private readonly clock: Pick<Clock, 'monotonic'>) {}

  add(key: string): void {
    this.recent.add(key);
  }

  has(key: string): boolean {
    return this.recent.has(key) || this.older.has(key);
  }

  delete(key: string): void {
    this.recent.delete(key);
    this.older.delete(key);
  }

  /** Most keys are never repeated, so they are forgotten after one to two hours of successful allocations. */
  allocationSucceeded(): void {
    const nowMs = this.clock.monotonic();
    this.ageMs += Math.min(nowMs - this.lastSuccessMs, LONGEST_COUNTED_GAP_MS);
    this.lastSuccessMs = nowMs;
    if (this.ageMs >= KEPT_MS) [this.older, this.recent, this.ageMs] = [this.recent, new Set(), 0];
  }
}
