/** A map that, once full, forgets the entry that was set longest ago. */
export class BoundedMap<V> extends Map<string, V> {
  constructor(private readonly capacity: number) {
    super();
  }

  override set(key: string, value: V): this {
    this.delete(key);
    const [oldest] = this.size >= this.capacity ? this.keys() : [];
    if (oldest !== undefined) this.delete(oldest);
    return super.set(key, value);
  }

  /** The value under this key, made if there is none. Either way it becomes the newest entry. */
  obtain(key: string, make: () => V): V {
    const value = this.get(key) ?? make();
    this.set(key, value);
    return value;
  }
}
