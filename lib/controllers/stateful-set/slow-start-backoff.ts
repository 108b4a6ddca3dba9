import type { Progress } from '../../api/kubernetes/conditions';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 15_000;
/** This many consecutive failures are taken to affect the whole set, and end the pass. */
const FAILURES_TO_HALT = 3;
/** The most concurrent jobs. It is below the client's own limit, so that a large set leaves room for other sets. */
const MAX_CONCURRENCY = 24;

/** Runs one kind of write for many ordinals, and tracks which have failed and when to retry them. */
export class SlowStartBackoff {
  private readonly failed = new Map<number, { cause: Progress; attempts: number }>();
  private delayMs = 0;
  private retryAtMs = 0;
  private halted = false;

  /** The failure of the lowest ordinal, so that the status message is stable from pass to pass. */
  get cause(): Progress | undefined {
    let lowest = Infinity;
    for (const ordinal of this.failed.keys()) lowest = Math.min(lowest, ordinal);
    return this.failed.get(lowest)?.cause;
  }

  get nextTryMs(): number | undefined {
    return this.failed.size > 0 ? this.retryAtMs : undefined;
  }

  forget(ordinal: number): void {
    this.failed.delete(ordinal);
  }

  /**
   * Runs the jobs that are not backing off. `work` returns the cause if it fails. Concurrency starts at one and doubles
   * while jobs succeed, so a template that the API server refuses costs three requests and not a thousand.
   */
  async attempt<Job extends { readonly ordinal: number }>(
    jobs: readonly Job[],
    { nowMs, limit }: { nowMs: number; limit: number },
    work: (job: Job) => Promise<Progress | undefined>,
  ): Promise<void> {
    const listed = new Set(jobs.map(({ ordinal }) => ordinal));
    for (const ordinal of this.failed.keys()) if (!listed.has(ordinal)) this.failed.delete(ordinal);
    if (this.failed.size === 0) {
      this.delayMs = 0;
      this.retryAtMs = 0;
      this.halted = false;
    }

    const backingOff = nowMs < this.retryAtMs;
    if (backingOff && this.halted) return;
    const attempts = ({ ordinal }: Job): number => this.failed.get(ordinal)?.attempts ?? 0;
    const due = jobs.filter((job) => !backingOff || attempts(job) === 0).sort((a, b) => attempts(a) - attempts(b));
    const waiting = due.slice(0, limit).reverse();

    let [failures, inARow, concurrency] = [0, 0, 1];
    const next = async (): Promise<void> => {
      const job = inARow < FAILURES_TO_HALT ? waiting.pop() : undefined;
      if (!job) return;
      const cause = await work(job);
      if (cause) this.failed.set(job.ordinal, { cause, attempts: attempts(job) + 1 });
      else this.failed.delete(job.ordinal);
      if (cause) failures++;
      inARow = cause ? inARow + 1 : 0;
      await Promise.all(cause || concurrency++ >= MAX_CONCURRENCY ? [next()] : [next(), next()]);
    };
    await next();

    this.halted = inARow >= FAILURES_TO_HALT;
    if (failures === 0) return;
    this.delayMs = Math.min(Math.max(this.delayMs * 2, FIRST_RETRY_MS), MAX_RETRY_MS);
    this.retryAtMs = nowMs + this.delayMs;
  }
}
