import type { Clock } from './clock';

/** How long bulk work gives way after each change that somebody waits for. */
const GIVE_WAY_MS = 5000;
/** A write that takes this much longer than its kind's fastest has stood in a queue. */
const QUEUED_MS = 10;
const WIDEST = 32;
/** An API server that is slow for other reasons must not bring a scale-up to a halt. */
const LEAST_WRITES_PER_SECOND = 50;
const FASTEST_KEPT_MS = 5 * 60_000;

/**
 * How much bulk work, such as a scale-up, may be under way. Ordinarily that is not limited, since the API server gets
 * most done when it has a queue. But a change to one server then waits in that queue, so while such changes are being
 * made the width follows the answers: it shrinks when they show queueing, and grows when they do not.
 */
export class AdaptiveLimiter {
  private window = WIDEST;
  private givesWayUntilMs = -Infinity;
  private readonly fastest = new Map<string, { ms: number; atMs: number }>();
  private readonly waiting: (() => void)[] = [];
  private running = 0;

  constructor(private readonly clock: Clock) {}

  /** At least 1. */
  get width(): number {
    return this.clock.monotonic() < this.givesWayUntilMs ? Math.floor(this.window) : Infinity;
  }

  /** Somebody is waiting for a change. */
  giveWay(): void {
    this.givesWayUntilMs = this.clock.monotonic() + GIVE_WAY_MS;
  }

  /** A write has succeeded. Only writes of one `kind` are compared. */
  observe(kind: string, ms: number): void {
    const atMs = this.clock.monotonic();
    let fastest = this.fastest.get(kind);
    if (!fastest || ms <= fastest.ms || atMs > fastest.atMs + FASTEST_KEPT_MS) {
      this.fastest.set(kind, (fastest = { ms, atMs }));
    }
    const narrowest = Math.max(1, (fastest.ms * LEAST_WRITES_PER_SECOND) / 1000);
    const next = ms > fastest.ms + QUEUED_MS ? this.window * 0.8 : this.window + 0.25 / this.window;
    this.window = Math.min(Math.max(next, narrowest), WIDEST);
  }

  /** Runs a job when its turn has come. */
  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.waiting.length === 0 && this.running < this.width) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await job();
    } finally {
      this.running--;
      while (this.waiting.length > 0 && this.running < this.width) {
        this.running++;
        this.waiting.shift()!();
      }
    }
  }
}
