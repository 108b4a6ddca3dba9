/** Limits how many jobs run at once. Waiting jobs start in the order in which they came. */
export class Semaphore {
  private readonly waiting: (() => void)[] = [];
  private running = 0;

  /** A limit that is a function is read again whenever a job arrives or ends. */
  constructor(private readonly limit: number | (() => number)) {}

  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.waiting.length === 0 && this.hasRoom()) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await job();
    } finally {
      this.running--;
      while (this.waiting.length > 0 && this.hasRoom()) {
        this.running++;
        this.waiting.shift()?.();
      }
    }
  }

  private hasRoom(): boolean {
    return this.running < (typeof this.limit === 'number' ? this.limit : this.limit());
  }
}
