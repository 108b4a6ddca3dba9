import { BoundedMap } from '../../support/bounded-map';
import type { Clock } from '../clock';

/** A new permission takes up to this long to work. */
const DENIED_TTL_MS = 1000;

/** Caches the results of the API server's reviews. Concurrent requests for the same key share one review. */
export class ReviewCache<T> {
  private readonly entries: BoundedMap<{ result: Promise<T>; expiresAtMs: number }>;

  constructor(
    private readonly clock: Clock,
    private readonly allowedTtlMs: number,
    maxEntries: number,
  ) {
    this.entries = new BoundedMap(maxEntries);
  }

  get(key: string, review: () => Promise<T>): Promise<T> {
    const nowMs = this.clock.monotonic();
    const cached = this.entries.get(key);
    if (cached && nowMs < cached.expiresAtMs) return cached.result;
    const entry = { result: review(), expiresAtMs: nowMs + this.allowedTtlMs };
    entry.result.then(
      (result) => {
        if (!result) entry.expiresAtMs = nowMs + DENIED_TTL_MS;
      },
      () => {
        entry.expiresAtMs = 0;
      },
    );
    this.entries.set(key, entry);
    return entry.result;
  }
}
