/** Ids as manifests write them: whole numbers, and ranges such as `"12-19"` that include both ends. */
export type IdList = readonly (number | string)[];

type Range = readonly [first: number, last: number];

/** An immutable set of ids, kept as ranges so that `"0-2000000000"` costs no more than `3`. */
export class IdSet implements Iterable<number> {
  static readonly EMPTY = new IdSet([]);

  /** Sorted, and neither overlapping nor touching. */
  private constructor(private readonly ranges: readonly Range[]) {}

  /** Throws on a malformed entry: reading it as "nothing" would release every reservation. */
  static of(entries: Iterable<number | string> = []): IdSet {
    return IdSet.merged(Array.from(entries, rangeOf));
  }

  /** Both ends included; empty when `last` is below `first`. */
  static range(first: number, last: number): IdSet {
    return last < first ? IdSet.EMPTY : new IdSet([[first, last]]);
  }

  private static merged(ranges: Range[]): IdSet {
    const result: [number, number][] = [];
    for (const [first, last] of ranges.sort((a, b) => a[0] - b[0])) {
      const previous = result.at(-1);
      if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
      else result.push([first, last]);
    }
    return new IdSet(result);
  }

  get size(): number {
    return this.ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  }

  /** The highest id, or -1 in an empty set. */
  get max(): number {
    return this.ranges.at(-1)?.[1] ?? -1;
  }

  has(id: number): boolean {
    let [low, high] = [0, this.ranges.length - 1];
    while (low <= high) {
      const middle = (low + high) >> 1;
      const [first, last] = this.ranges[middle]!;
      if (id < first) high = middle - 1;
      else if (id > last) low = middle + 1;
      else return true;
    }
    return false;
  }

  union(other: IdSet): IdSet {
    return IdSet.merged([...this.ranges, ...other.ranges]);
  }

  minus(other: IdSet): IdSet {
    const result: Range[] = [];
    let start = 0;
    for (const [first, last] of this.ranges) {
      while (start < other.ranges.length && other.ranges[start]![1] < first) start++;
      let next = first;
      for (let i = start; i < other.ranges.length && other.ranges[i]![0] <= last; i++) {
        const [cutFirst, cutLast] = other.ranges[i]!;
        if (cutFirst > next) result.push([next, cutFirst - 1]);
        next = cutLast + 1;
      }
      if (next <= last) result.push([next, last]);
    }
    return new IdSet(result);
  }

  intersection(other: IdSet): IdSet {
    return this.minus(this.minus(other));
  }

  /** The lowest `count` ids from `start` upward that are not in this set. */
  lowestFree(count: number, start = 0): IdSet {
    const result: Range[] = [];
    let missing = count;
    for (const [first, last] of IdSet.range(start, Infinity).minus(this).ranges) {
      if (missing <= 0) break;
      const taken = Math.min(missing, last - first + 1);
      result.push([first, first + taken - 1]);
      missing -= taken;
    }
    return new IdSet(result);
  }

  equals(other: IdSet): boolean {
    return this.toString() === other.toString();
  }

  /** The canonical form: ascending, with runs of three or more as a range. */
  toList(): (number | string)[] {
    return this.ranges.flatMap(([first, last]): (number | string)[] => {
      if (last - first >= 2) return [`${first}-${last}`];
      return first === last ? [first] : [first, last];
    });
  }

  /** `3,4,10-14` */
  toString(): string {
    return this.toList().join(',');
  }

  *[Symbol.iterator](): Iterator<number> {
    for (const [first, last] of this.ranges) for (let id = first; id <= last; id++) yield id;
  }
}

function rangeOf(entry: number | string): Range {
  if (typeof entry === 'number' && Number.isInteger(entry) && entry >= 0) return [entry, entry];
  const [, first, last] = /^([0-9]+)-([0-9]+)$/.exec(String(entry)) ?? [];
  if (Number(first) <= Number(last)) return [Number(first), Number(last)];
  throw new Error(`${JSON.stringify(entry)} is neither an id nor an ascending range such as "12-19"`);
}
