import { keyOf, type KubeObject, type Ref, type Stored } from '../../api/kubernetes/object';
import { dropManagedFields } from '../kube/field-tracking';
import { type Index, KeyIndex, type KeysOf } from './key-index';
import { shareParts } from './sharing';

/** `now` is undefined for a removal, and `before` for an addition. Changes in quick succession may come as one. */
export type ChangeHandler<T> = (now: T | undefined, before: T | undefined, key: string) => void;

/** What the store keeps of one version of an object. */
export interface Entry<T> {
  readonly key: string;
  readonly uid: string;
  readonly version: string;
  /** Undefined when this version does not belong in the store. */
  readonly value: T | undefined;
}

/** Enough to cover our deletions that a watch has yet to report. */
const REMEMBERED_DELETIONS = 4096;

/** Versions of one kind are decimal numbers that only grow, and may pass 2^53. */
function isAfter(version: string, other: string): boolean {
  return version.length === other.length ? version > other : version.length > other.length;
}

/**
 * The objects of one watch. It is fed by the watch and by the answers to our own writes, which race each other, and
 * never goes back to an older version of an object nor brings back one that we deleted.
 */
export class Store<T> {
  /** The version up to which the watch has reported everything. */
  position = '';
  private readonly entries = new Map<string, Entry<T>>();
  /** Objects that a write of ours took out of the selection, and the version that did, until the watch gets there. */
  private readonly departed = new Map<string, string>();
  private readonly deletedUids = new Set<string>();
  private readonly indexes = new Map<KeysOf<T>, KeyIndex<T>>();
  private readonly handlers: ChangeHandler<T>[] = [];
  /** The last object that was kept whole. The next is likely to be much like it. */
  private latest: unknown;

  constructor(
    private readonly transform: (object: Stored<KubeObject>) => T | undefined,
    private readonly report: (error: unknown, key: string) => void,
  ) {}

  get size(): number {
    return this.entries.size;
  }

  /** By `namespace/name`. The object is shared: never change it. */
  get(key: string): T | undefined {
    return this.entries.get(key)?.value;
  }

  /** A new array, in no particular order. */
  values(): T[] {
    return Array.from(this.entries.values(), ({ value }) => value as T);
  }

  /** The handler runs once the indexes are current, and at once for every object that is already here. */
  onChange(handler: ChangeHandler<T>): void {
    this.handlers.push(handler);
    for (const { key, value } of [...this.entries.values()]) this.guarded(key, () => handler(value, undefined, key));
  }

  /** `keysOf` must depend on the object alone. Callers that pass the same function share one index. */
  index(keysOf: KeysOf<T>): Index<T> {
    const known = this.indexes.get(keysOf);
    if (known) return known;
    const index = new KeyIndex(keysOf);
    this.indexes.set(keysOf, index);
    for (const { key, value } of this.entries.values()) this.guarded(key, () => index.update(key, value, undefined));
    return index;
  }

  entryOf(object: Stored<KubeObject>, selected = true): Entry<T> {
    const { metadata } = object;
    const key = keyOf(metadata);
    dropManagedFields(metadata);
    let value: T | undefined;
    if (selected && !this.deletedUids.has(metadata.uid)) this.guarded(key, () => (value = this.transform(object)));
    if (value === object) {
      shareParts(object, this.get(key));
      shareParts(object, this.latest);
      this.latest = object;
    }
    return { key, uid: metadata.uid, version: metadata.resourceVersion, value };
  }

  /** An event of the watch. */
  observed(object: Stored<KubeObject>, removed: boolean): void {
    const key = keyOf(object.metadata);
    const version = (this.position = object.metadata.resourceVersion);
    const held = this.entries.get(key);
    if (removed) {
      if (held && !isAfter(held.version, version)) this.commit({ ...held, value: undefined });
    } else if (this.isNews(key, version)) {
      this.commit(this.entryOf(object));
    }
    const departedAt = this.departed.get(key);
    if (departedAt && !isAfter(departedAt, version)) this.departed.delete(key);
  }

  /** The answer to a write of ours. */
  written(object: Stored<KubeObject>, selected: boolean): void {
    const version = object.metadata.resourceVersion;
    const key = keyOf(object.metadata);
    if (!isAfter(version, this.position) || !this.isNews(key, version)) return;
    const entry = this.entryOf(object, selected);
    if (entry.value === undefined && this.entries.has(key)) this.departed.set(key, version);
    this.commit(entry);
  }

  /** The answer to a deletion of ours. It carries no version, but a uid is never used again. */
  deleted(ref: Ref, uid: string): void {
    this.deletedUids.add(uid);
    if (this.deletedUids.size > REMEMBERED_DELETIONS) {
      this.deletedUids.delete(this.deletedUids.values().next().value as string);
    }
    const held = this.entries.get(keyOf(ref));
    if (held?.uid === uid) this.commit({ ...held, value: undefined });
  }

  /**
   * Swaps in a whole list; handlers run only when all of it is in. `askedAt` is from `mark()`, taken before the list
   * was asked for.
   */
  replace(listed: readonly Entry<T>[], version: string, askedAt: ReadonlyMap<string, unknown>): void {
    // Only what we wrote while the list was on its way can be newer than the list. Trusting versions for the rest
    // would keep objects for ever after etcd is restored from a backup.
    const isNewer = (held: Entry<T>): boolean => askedAt.get(held.key) !== held && isAfter(held.version, version);
    const changes: Entry<T>[] = [];
    const unlisted = new Map(this.entries);
    for (const [key, at] of this.departed) if (!isAfter(at, version)) this.departed.delete(key);
    for (const entry of listed) {
      const held = this.entries.get(entry.key);
      if (this.deletedUids.has(entry.uid) || this.departed.has(entry.key)) continue;
      unlisted.delete(entry.key);
      if (!held || (held.version !== entry.version && !isNewer(held))) changes.push(entry);
    }
    for (const held of unlisted.values()) if (!isNewer(held)) changes.push({ ...held, value: undefined });
    this.position = version;
    const befores = changes.map((entry) => this.put(entry));
    changes.forEach(({ key, value }, i) => this.notify(key, value, befores[i]));
  }

  mark(): ReadonlyMap<string, unknown> {
    return new Map(this.entries);
  }

  /** Shows every object to the handlers again, as both `now` and `before`. */
  replay(): void {
    for (const { key, value } of [...this.entries.values()]) this.notify(key, value, value);
  }

  private isNews(key: string, version: string): boolean {
    const known = this.entries.get(key)?.version ?? this.departed.get(key) ?? '';
    return isAfter(version, known);
  }

  private commit(entry: Entry<T>): void {
    this.notify(entry.key, entry.value, this.put(entry));
  }

  private put(entry: Entry<T>): T | undefined {
    const { key, value } = entry;
    const before = this.get(key);
    if (value === undefined) this.entries.delete(key);
    else this.entries.set(key, entry);
    for (const index of this.indexes.values()) this.guarded(key, () => index.update(key, value, before));
    return before;
  }

  private notify(key: string, now: T | undefined, before: T | undefined): void {
    if (now === undefined && before === undefined) return;
    for (const handler of this.handlers) this.guarded(key, () => handler(now, before, key));
  }

  /** One odd object must not stop the watch, and so every other object. */
  private guarded(key: string, action: () => void): void {
    try {
      action();
    } catch (error) {
      this.report(error, key);
    }
  }
}
