import * as z from 'zod';
import { BoundedMap } from '../../../support/bounded-map';
import { parsedAs } from '../../../support/json';
import { SortedList } from '../../../support/sorted-list';
import type { Permissions } from '../auth/permissions';
import type { ClusterItem, ListPage } from '../contract';
import { HttpError } from '../http/http-error';
import type { ChangeLog } from './change-log';
import { type ListFilter, matcherOf, type SortValue, sortValueOf } from './filters';
import type { FleetCache } from './fleet-cache';
import { isOf, ITEM_KINDS, type ItemKind, type ItemRow, type ItemsByKind } from './inventory';

export interface Paging {
  readonly sort?: string | undefined;
  readonly order?: 'asc' | 'desc' | undefined;
  readonly limit?: number | undefined;
  readonly cursor?: string | undefined;
  readonly offset?: number | undefined;
}

type Item = ItemsByKind[ItemKind];

interface Position {
  readonly value: SortValue;
  readonly sortKey: string;
}

interface Entry<T> extends Position {
  readonly item: T;
}

const MAX_SELECTIONS = 128;
const MAX_IDLE_REFRESHES = 4;
const cursorFields = z.tuple([z.string(), z.union([z.string(), z.number()]), z.string()]);

function byPosition(a: Position, b: Position): number {
  if (a.value !== b.value) return a.value < b.value ? -1 : 1;
  return a.sortKey < b.sortKey ? -1 : Number(a.sortKey > b.sortKey);
}

/** A sorted list of the matching rows. It is updated from the change log, so a page does not need a full scan. */
class Selection {
  private list = new SortedList<Entry<Item>>(byPosition);
  private position = -1;
  idleRefreshes = 0;

  constructor(
    private readonly kind: ItemKind,
    private readonly changeLog: ChangeLog,
    readonly entryOf: (row: ItemRow) => Entry<Item>,
    private readonly matches: (item: Item) => boolean,
    private readonly rebuild: () => Entry<Item>[],
  ) {}

  current(): SortedList<Entry<Item>> {
    const { kind, changeLog, entryOf, matches } = this;
    const worthReplaying = changeLog.end - this.position < 1000 + this.list.size / 4;
    const changes = worthReplaying ? changeLog.from(this.position) : undefined;
    if (!changes) this.list = new SortedList<Entry<Item>>(byPosition, this.rebuild());
    for (const { before, after } of changes ?? []) {
      if (isOf(kind, before) && matches(before.item)) this.list.delete(entryOf(before));
      if (isOf(kind, after) && matches(after.item)) this.list.add(entryOf(after));
    }
    this.position = changeLog.end;
    this.idleRefreshes = 0;
    return this.list;
  }
}

/**
 * Serves pages of the fleet. Each sort order has one index of all rows. The first request with a given filter and role
 * selects from that index in one pass, without sorting. The selection is then kept up to date for later requests.
 */
export class ListCache {
  private readonly indexes = new Map<string, Selection>();
  private readonly selections = new BoundedMap<Selection>(MAX_SELECTIONS);

  constructor(private readonly fleet: FleetCache) {
    for (const kind of ITEM_KINDS) this.index(kind, undefined);
  }

  page<K extends ItemKind>(kind: K, query: ListFilter & Paging, permissions: Permissions): ListPage<ItemsByKind[K]> {
    const { sort, order, limit, cursor, offset, ...filter } = query;
    const selection = this.selections.obtain(JSON.stringify([kind, sort, filter, permissions.visibilityKey]), () => {
      const [index, matches] = [this.index(kind, sort), matcherOf<ItemKind>(kind, filter, permissions)];
      const pick = (): Entry<Item>[] =>
        index
          .current()
          .slice(0, Infinity)
          .filter(({ item }) => matches(item));
      return new Selection(kind, this.fleet.changeLog, index.entryOf, matches, pick);
    });
    // The selection holds only rows of this kind.
    const page = pageOf(selection.current(), kind, query);
    return { ...page, items: page.items as ItemsByKind[K][], ...this.listMetadata(filter, permissions) };
  }

  /** Highest priority first. */
  clusters(query: Paging & { state?: string | undefined }, permissions: Permissions): ListPage<ClusterItem> {
    const entries = this.fleet
      .visibleTo(permissions)
      .map((view, rank) => ({ value: rank, sortKey: view.name, item: view.summary(permissions) }))
      .filter(({ item }) => !query.state || item.state === query.state);
    const list = new SortedList<Entry<ClusterItem>>(byPosition, entries);
    return { ...pageOf(list, 'clusters', query), ...this.listMetadata({}, permissions) };
  }

  /** Frees old rows: updates the indexes, and drops selections that have not been read recently. */
  refresh(): void {
    for (const index of this.indexes.values()) index.current();
    for (const [key, selection] of this.selections) {
      if (++selection.idleRefreshes > MAX_IDLE_REFRESHES) this.selections.delete(key);
    }
  }

  private index(kind: ItemKind, sort: string | undefined): Selection {
    const key = `${kind} ${sort}`;
    const known = this.indexes.get(key);
    if (known) return known;
    const valueOf = sortValueOf(kind, sort);
    const entryOf = ({ item, sortKey }: ItemRow): Entry<Item> => ({ value: valueOf(item), sortKey, item });
    const sorted = (): Entry<Item>[] => this.fleet.rows(kind).map(entryOf).sort(byPosition);
    const index = new Selection(kind, this.fleet.changeLog, entryOf, () => true, sorted);
    this.indexes.set(key, index);
    return index;
  }

  private listMetadata({ cluster }: ListFilter, permissions: Permissions): Pick<ListPage<never>, 'version' | 'stale'> {
    const stale = this.fleet
      .visibleTo(permissions)
      .flatMap(({ name, stale }) =>
        stale && (cluster?.includes(name) ?? true) ? [{ cluster: name, since: stale.since }] : [],
      );
    return { version: this.fleet.changeLog.versionAt(), stale };
  }
}

function pageOf<T>(
  list: SortedList<Entry<T>>,
  kind: string,
  paging: Paging,
): Pick<ListPage<T>, 'items' | 'total' | 'next'> {
  const { sort = '', order = 'asc', limit = 100, cursor, offset = 0 } = paging;
  const [total, ordering] = [list.size, `${kind} ${sort} ${order}`];
  let skipped = offset;
  if (cursor !== undefined) {
    const last = positionOf(cursor, ordering) as Entry<T>;
    const index = list.indexOf(last);
    const stillThere = list.slice(index, index + 1).some((entry) => byPosition(entry, last) === 0);
    skipped += order === 'asc' ? index + Number(stillThere) : total - index;
  }
  const left = Math.max(0, total - skipped);
  const entries =
    order === 'asc' ? list.slice(skipped, skipped + limit) : list.slice(Math.max(0, left - limit), left).reverse();
  const last = left > limit ? entries.at(-1) : undefined;
  const next = last && Buffer.from(JSON.stringify([ordering, last.value, last.sortKey])).toString('base64url');
  return { items: entries.map(({ item }) => item), total, next };
}

function positionOf(cursor: string, ordering: string): Position {
  const fields = parsedAs(cursorFields, Buffer.from(cursor, 'base64url').toString());
  if (fields?.[0] === ordering) return { value: fields[1], sortKey: fields[2] };
  const message = 'must be the "next" of a page of this list, in the same sort and order';
  throw HttpError.invalid('query', [{ path: ['cursor'], message }]);
}
