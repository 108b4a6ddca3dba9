/** Runs the work that has one name one piece after another. */
export class KeyedMutex<Name = string> {
  private readonly last = new Map<Name, Promise<unknown>>();

  /** Work without a name waits for nothing. */
  run<T>(name: Name | undefined, work: () => Promise<T>): Promise<T> {
    if (name === undefined) return work();
    const turn = (this.last.get(name) ?? Promise.resolve()).then(work);
    const over: Promise<unknown> = turn
      .catch(() => {})
      .then(() => this.last.get(name) === over && this.last.delete(name));
    this.last.set(name, over);
    return turn;
  }
}
