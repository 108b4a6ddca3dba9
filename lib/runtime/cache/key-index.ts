/** Objects of a cache, grouped by keys that are computed from each object. */
export interface Index<T> {
  /** A new array, in no particular order. */
  get(key: string): T[];
  /** Takes constant time. */
  count(key: string): number;
  /** Every key that has an object. */
  keys(): IterableIterator<string>;
}

export type KeysOf<T> = (object: T) => readonly string[] | string | undefined;

export class KeyIndex<T> implements Index<T> {
  private readonly groups = new Map<string, Map<string, T>>();

  constructor(private readonly keysOf: KeysOf<T>) {}

  get(key: string): T[] {
    return [...(this.groups.get(key)?.values() ?? [])];
  }

  count(key: string): number {
    return this.groups.get(key)?.size ?? 0;
  }

  keys(): IterableIterator<string> {
    return this.groups.keys();
  }

  update(objectKey: string, now: T | undefined, before: T | undefined): void {
    const keys = this.listOf(now);
    for (const key of this.listOf(before)) {
      if (keys.includes(key)) continue;
      const group = this.groups.get(key);
      if (group?.delete(objectKey) && group.size === 0) this.groups.delete(key);
    }
    if (now === undefined) return;
    for (const key of keys) {
      const group = this.groups.get(key) ?? new Map<string, T>();
      this.groups.set(key, group.set(objectKey, now));
    }
  }

  private listOf(object: T | undefined): readonly string[] {
    const keys = object === undefined ? undefined : this.keysOf(object);
    return typeof keys === 'string' ? [keys] : (keys ?? []);
  }
}
