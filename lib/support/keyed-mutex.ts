/** Runs jobs that share a key one after another. */
export class KeyedMutex<Key = string> {
  private readonly last = new Map<Key, Promise<unknown>>();

  /** A job without a key waits for nothing. */
  run<T>(key: Key | undefined, job: () => Promise<T>): Promise<T> {
    if (key === undefined) return job();
    const result = (this.last.get(key) ?? Promise.resolve()).then(job);
    const over: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.last.get(key) === over && this.last.delete(key));
    this.last.set(key, over);
    return result;
  }
}
