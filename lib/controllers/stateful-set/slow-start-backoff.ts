import type { Progress } from '../../api/kubernetes/conditions';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 15_000;
/** This many failures in a row are taken to be the set's fault, not their ordinals'. */
const FAILURES_TO_HALT = 3;
/** Jobs under way at once. It is below the client's own limit, so that a large set leaves room for the others. */
const WIDEST = 24;

/** The ordinals for which one kind of write has failed, and when to try them again. */
export class Setbacks {
  private readonly failed = new Map<number, { cause: Progress; attempts: number }>();
  private delayMs = 0;
  private retryAtMs = 0;
  private halted = false;

  /** That of the lowest ordinal, so that it reads the same from pass to pass. */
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
   * Tries the jobs that are not waiting out a failure; `work` answers with the cause if it fails. It starts with one
   * and doubles while they succeed, so a template that is refused costs three requests and not a thousand.
   */
  async attempt<Job extends { readonly ordinal: number }>(
    jobs: readonly Job[],
    { nowMs, limit }: { nowMs: number; limit: number },
    work: (job: Job) => Promise<Progress | undefined>,
  ): Promise<void> {
    const listed = new Set(jobs.map(({ ordinal }) => ordinal));
    for (const ordinal of this.failed.keys()) if (!listed.has(ordinal)) this.failed.delete(ordinal);
    if (this.failed.size === 0) [this.delayMs, this.retryAtMs, this.halted] = [0, 0, false];

    const resting = nowMs < this.retryAtMs;
    if (resting && this.halted) return;
    const attempts = ({ ordinal }: Job): number => this.failed.get(ordinal)?.attempts ?? 0;
    const due = jobs.filter((job) => !resting || attempts(job) === 0).sort((a, b) => attempts(a) - attempts(b));
    const waiting = due.slice(0, limit).reverse();

    let [failures, inARow, width] = [0, 0, 1];
    const next = async (): Promise<void> => {
      const job = inARow < FAILURES_TO_HALT ? waiting.pop() : undefined;
      if (!job) return;
      const cause = await work(job);
      if (cause) this.failed.set(job.ordinal, { cause, attempts: attempts(job) + 1 });
      else this.failed.delete(job.ordinal);
      [failures, inARow] = cause ? [failures + 1, inARow + 1] : [failures, 0];
      await Promise.all(cause || width++ >= WIDEST ? [next()] : [next(), next()]);
    };
    await next();

    this.halted = inARow >= FAILURES_TO_HALT;
    if (failures === 0) return;
    this.delayMs = Math.min(Math.max(this.delayMs * 2, FIRST_RETRY_MS), LONGEST_RETRY_MS);
    this.retryAtMs = nowMs + this.delayMs;
  }
}
