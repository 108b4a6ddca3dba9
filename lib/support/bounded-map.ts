/** A map that forgets the entry used longest ago once it is full. */
export class BoundedMap<V> {
  private readonly entries = new Map<string, V>();

  constructor(private readonly capacity: number) {}

  obtain(key: string, make: () => V): V {
    const value = this.entries.get(key) ?? make();
    this.entries.delete(key);
    this.entries.set(key, value);
    if (this.entries.size > this.capacity) this.entries.delete(this.entries.keys().next().value!);
    return value;
  }

  get(key: string): V | undefined {
    return this.entries.get(key);
  }

  [Symbol.iterator](): Iterator<[string, V]> {
    return this.entries.entries();
  }

  delete(key: string): void {
    this.entries.delete(key);
  }
}
