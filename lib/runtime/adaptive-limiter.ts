import { Semaphore } from '../support/semaphore';
import type { Clock } from './clock';

/** How long bulk work stays limited after each urgent change. */
const THROTTLE_MS = 5000;
/** A write that takes this much longer than the fastest of its kind was queued in the API server. */
const QUEUED_MS = 10;
const MAX_CONCURRENCY = 32;
/** An API server that is slow for other reasons must not bring a scale-up to a halt. */
const MIN_WRITES_PER_SECOND = 50;
const FASTEST_KEPT_MS = 5 * 60_000;

/**
 * Limits the concurrency of bulk work, such as a scale-up. Normally there is no limit, because the API server has its
 * best throughput with a queue. But an urgent change to one server then waits in that queue. While such changes are
 * being made, the limit follows write latency: it shrinks when latency shows queueing, and grows when it does not.
 */
export class AdaptiveLimiter {
  private window = MAX_CONCURRENCY;
  private throttledUntilMs = -Infinity;
  private readonly fastest = new Map<string, { ms: number; atMs: number }>();
  private readonly semaphore = new Semaphore(() => this.limit);

  constructor(private readonly clock: Clock) {}

  /** How many bulk jobs may run at once. At least 1. */
  get limit(): number {
    return this.clock.monotonic() < this.throttledUntilMs ? Math.floor(this.window) : Infinity;
  }

  /** Limits bulk work for the next few seconds, because someone is waiting for a change to one server. */
  throttleBulkWork(): void {
    this.throttledUntilMs = this.clock.monotonic() + THROTTLE_MS;
  }

  /** Records the latency of a successful write. Only writes of one `kind` are compared. */
  observe(kind: string, ms: number): void {
    const atMs = this.clock.monotonic();
    let fastest = this.fastest.get(kind);
    if (!fastest || ms <= fastest.ms || atMs > fastest.atMs + FASTEST_KEPT_MS) {
      fastest = { ms, atMs };
      this.fastest.set(kind, fastest);
    }
    const lowest = Math.max(1, (fastest.ms * MIN_WRITES_PER_SECOND) / 1000);
    const next = ms > fastest.ms + QUEUED_MS ? this.window * 0.8 : this.window + 0.25 / this.window;
    this.window = Math.min(Math.max(next, lowest), MAX_CONCURRENCY);
  }

  /** Runs a job as soon as the limit allows. */
  run<T>(job: () => Promise<T>): Promise<T> {
    return this.semaphore.run(job);
  }
}
