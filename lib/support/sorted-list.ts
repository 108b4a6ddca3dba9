/** Distinct items kept in order, found by binary search. */
export class SortedList<T> implements Iterable<T> {
  constructor(
    private readonly compare: (a: T, b: T) => number,
    /** Already in order. */
    private readonly items: T[] = [],
  ) {}

  get size(): number {
    return this.items.length;
  }

  /** How many items come before this one. */
  indexOf(item: T): number {
    let [low, high] = [0, this.items.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.compare(this.items[middle]!, item) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Takes the place of an equal item. */
  add(item: T): void {
    const index = this.indexOf(item);
    this.items.splice(index, this.holds(index, item) ? 1 : 0, item);
  }

  delete(item: T): void {
    const index = this.indexOf(item);
    if (this.holds(index, item)) this.items.splice(index, 1);
  }

  slice(start: number, end: number): T[] {
    return this.items.slice(start, end);
  }

  [Symbol.iterator](): Iterator<T> {
    return this.items[Symbol.iterator]();
  }

  private holds(index: number, item: T): boolean {
    return index < this.items.length && this.compare(this.items[index]!, item) === 0;
  }
}
