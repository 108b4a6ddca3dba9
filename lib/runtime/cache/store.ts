import { keyOf, type KubeObject, type Ref, type Stored } from '../../api/kubernetes/object';
import { BoundedMap } from '../../support/bounded-map';
import { dropManagedFields } from '../kube/field-tracking';
import { type Index, KeyIndex, type KeysOf } from './key-index';

/** `now` is undefined for a removal, and `before` for an addition. Rapid changes may be reported as one. */
export type ChangeHandler<T> = (now: T | undefined, before: T | undefined, key: string) => void;

/** What the store keeps of one version of an object. */
export interface StoreEntry<T> {
  readonly key: string;
  readonly uid: string;
  readonly version: string;
  /** Undefined when this version does not belong in the store. */
  readonly value: T | undefined;
}

/** Enough to cover our own deletions that the watch has not reported yet. */
const REMEMBERED_DELETIONS = 4096;

/** The resource versions of one kind are increasing decimal numbers, which may exceed 2^53. */
function isAfter(version: string, other: string): boolean {
  return version.length === other.length ? version > other : version.length > other.length;
}

/**
 * The objects of one watch. Watch events and the responses to our own writes both update it, and race each other. It
 * never returns to an older version of an object, and never restores an object that we deleted.
 */
export class Store<T> {
  /** The resource version up to which the watch has reported everything. */
  position = '';
  private readonly entries = new Map<string, StoreEntry<T>>();
  /** For each object that our own write removed from the selection, that write's version, until the watch reaches it. */
  private readonly deselected = new Map<string, string>();
  private readonly deletedUids = new BoundedMap<true>(REMEMBERED_DELETIONS);
  private readonly indexes = new Map<KeysOf<T>, KeyIndex<T>>();
  private readonly handlers: ChangeHandler<T>[] = [];
  /** The last object that was stored untransformed. The next one is likely to share most of its parts. */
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
    for (const { key, value } of [...this.entries.values()])
      this.tryOrReport(key, () => handler(value, undefined, key));
  }

  /** `keysOf` must depend on the object alone. Callers that pass the same function share one index. */
  index(keysOf: KeysOf<T>): Index<T> {
    const known = this.indexes.get(keysOf);
    if (known) return known;
    const index = new KeyIndex(keysOf);
    this.indexes.set(keysOf, index);
    for (const { key, value } of this.entries.values())
      this.tryOrReport(key, () => index.update(key, value, undefined));
    return index;
  }

  entryOf(object: Stored<KubeObject>, selected = true): StoreEntry<T> {
    const { metadata } = object;
    const key = keyOf(metadata);
    dropManagedFields(metadata);
    let value: T | undefined;
    if (selected && !this.deletedUids.has(metadata.uid)) value = this.tryOrReport(key, () => this.transform(object));
    if (value === object) {
      shareParts(object, this.get(key));
      shareParts(object, this.latest);
      this.latest = object;
    }
    return { key, uid: metadata.uid, version: metadata.resourceVersion, value };
  }

  /** Applies a watch event. */
  observed(object: Stored<KubeObject>, removed: boolean): void {
    const key = keyOf(object.metadata);
    const version = object.metadata.resourceVersion;
    this.position = version;
    const stored = this.entries.get(key);
    if (removed) {
      if (stored && !isAfter(stored.version, version)) this.commit({ ...stored, value: undefined });
    } else if (this.isNewVersion(key, version)) {
      this.commit(this.entryOf(object));
    }
    const deselectedAt = this.deselected.get(key);
    if (deselectedAt && !isAfter(deselectedAt, version)) this.deselected.delete(key);
  }

  /** Applies the response to one of our own writes. */
  written(object: Stored<KubeObject>, selected: boolean): void {
    const version = object.metadata.resourceVersion;
    const key = keyOf(object.metadata);
    if (!isAfter(version, this.position) || !this.isNewVersion(key, version)) return;
    const entry = this.entryOf(object, selected);
    if (entry.value === undefined && this.entries.has(key)) this.deselected.set(key, version);
    this.commit(entry);
  }

  /** Applies one of our own deletions. The response has no resource version, but a uid is never reused. */
  deleted(ref: Ref, uid: string): void {
    this.deletedUids.set(uid, true);
    const stored = this.entries.get(keyOf(ref));
    if (stored?.uid === uid) this.commit({ ...stored, value: undefined });
  }

  /**
   * Replaces the contents with a list. Handlers run only after all of it is stored. `beforeList` is a `snapshot()` that
   * was taken before the list was requested.
   */
  replace(listed: readonly StoreEntry<T>[], version: string, beforeList: ReadonlyMap<string, unknown>): void {
    // Only what we wrote while the list request was in flight can be newer than the list. Trusting versions for the rest
    // would keep objects for ever after etcd is restored from a backup.
    const isNewer = (stored: StoreEntry<T>): boolean =>
      beforeList.get(stored.key) !== stored && isAfter(stored.version, version);
    const changes: StoreEntry<T>[] = [];
    const unlisted = new Map(this.entries);
    for (const [key, at] of this.deselected) if (!isAfter(at, version)) this.deselected.delete(key);
    for (const entry of listed) {
      const stored = this.entries.get(entry.key);
      if (this.deletedUids.has(entry.uid) || this.deselected.has(entry.key)) continue;
      unlisted.delete(entry.key);
      if (!stored || (stored.version !== entry.version && !isNewer(stored))) changes.push(entry);
    }
    for (const stored of unlisted.values()) if (!isNewer(stored)) changes.push({ ...stored, value: undefined });
    this.position = version;
    const befores = changes.map((entry) => this.put(entry));
    changes.forEach(({ key, value }, i) => this.notify(key, value, befores[i]));
  }

  snapshot(): ReadonlyMap<string, unknown> {
    return new Map(this.entries);
  }

  /** A resync: calls the handlers for every object, passed as both `now` and `before`. */
  replay(): void {
    for (const { key, value } of [...this.entries.values()]) this.notify(key, value, value);
  }

  private isNewVersion(key: string, version: string): boolean {
    const known = this.entries.get(key)?.version ?? this.deselected.get(key) ?? '';
    return isAfter(version, known);
  }

  private commit(entry: StoreEntry<T>): void {
    this.notify(entry.key, entry.value, this.put(entry));
  }

  private put(entry: StoreEntry<T>): T | undefined {
    const { key, value } = entry;
    const before = this.get(key);
    if (value === undefined) this.entries.delete(key);
    else this.entries.set(key, entry);
    for (const index of this.indexes.values()) this.tryOrReport(key, () => index.update(key, value, before));
    return before;
  }

  private notify(key: string, now: T | undefined, before: T | undefined): void {
    if (now === undefined && before === undefined) return;
    for (const handler of this.handlers) this.tryOrReport(key, () => handler(now, before, key));
  }

  /** An error for one object must not stop the watch for all the others. */
  private tryOrReport<R>(key: string, action: () => R): R | undefined {
    try {
      return action();
    } catch (error) {
      this.report(error, key);
      return undefined;
    }
  }
}

/**
 * Replaces each part of `value` that equals the same part of `model` with a reference to it, so that the pods of a set
 * share one copy of what they have in common. Both are parsed JSON. Returns true if the two are equal as a whole.
 */
export function shareParts(value: unknown, model: unknown): boolean {
  if (value === model) return true;
  if (typeof value !== 'object' || typeof model !== 'object' || value === null || model === null) return false;
  if (Array.isArray(value) !== Array.isArray(model)) return false;
  const [own, other] = [value as Record<string, unknown>, model as Record<string, unknown>];
  const keys = Object.keys(own);
  let equal = true;
  for (const key of keys) {
    if (Object.hasOwn(other, key) && shareParts(own[key], other[key])) own[key] = other[key];
    else equal = false;
  }
  return equal && keys.length === Object.keys(other).length;
}
