import type { Clock } from '../../runtime/clock';

/** Far longer than a write can be under way, or a watch be silent before it is started again. */
const KEPT_MS = 3_600_000;
/** A longer gap between two claims may have been an outage, during which no cache catches up. */
const LONGEST_COUNTED_GAP_MS = 60_000;

/** Request keys that an earlier process or a failed attempt may have given a server to, which the cache may lack. */
export class UnsettledKeys {
  private recent = new Set<string>();
  private older = new Set<string>();
  private ageMs = 0;
  private claimedAtMs = -Infinity;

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

  /** Most keys are never repeated. They are forgotten after one to two hours in which claims have been succeeding. */
  claimSucceeded(): void {
    const nowMs = this.clock.monotonic();
    this.ageMs += Math.min(nowMs - this.claimedAtMs, LONGEST_COUNTED_GAP_MS);
    this.claimedAtMs = nowMs;
    if (this.ageMs >= KEPT_MS) [this.older, this.recent, this.ageMs] = [this.recent, new Set(), 0];
  }
}
