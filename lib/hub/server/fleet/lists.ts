import * as z from 'zod';
import { parsedAs } from '../../../support/json';
import { SortedList } from '../../../support/sorted-list';
import type { Permissions } from '../access/permissions';
import type { Cluster, Page } from '../contract';
import { Rejection } from '../http/rejection';
import { BoundedMap } from '../../../support/bounded-map';
import { type Filter, matcherOf, type SortValue, sortValueOf } from './filters';
import type { Fleet } from './fleet';
import type { Journal } from './journal';
import { isOf, ITEM_KINDS, type Items, type Kind, type Row } from './rows';

export interface Paging {
  readonly sort?: string | undefined;
  readonly order?: 'asc' | 'desc' | undefined;
  readonly limit?: number | undefined;
  readonly cursor?: string | undefined;
  readonly offset?: number | undefined;
}

interface Position {
  readonly value: SortValue;
  readonly place: string;
}

interface Entry<T> extends Position {
  readonly item: T;
}

const KEPT_SELECTIONS = 128;
const IDLE_REFRESHES = 4;
const cursorFields = z.tuple([z.string(), z.union([z.string(), z.number()]), z.string()]);

function byPosition(a: Position, b: Position): number {
  if (a.value !== b.value) return a.value < b.value ? -1 : 1;
  return a.place < b.place ? -1 : Number(a.place > b.place);
}

/** The rows that match, in order. It catches up from the journal, so a page costs what changed and what is shown. */
class Selection<K extends Kind> {
  private list = new SortedList<Entry<Items[K]>>(byPosition);
  private position = -1;
  idleRefreshes = 0;

  constructor(
    private readonly kind: K,
    private readonly journal: Journal,
    readonly entryOf: (row: Row<K>) => Entry<Items[K]>,
    private readonly matches: (item: Items[K]) => boolean,
    private readonly rebuild: () => Entry<Items[K]>[],
  ) {}

  current(): SortedList<Entry<Items[K]>> {
    const { kind, journal, entryOf, matches } = this;
    const worthReplaying = journal.end - this.position < 1000 + this.list.size / 4;
    const changes = worthReplaying ? journal.from(this.position) : undefined;
    if (!changes) this.list = new SortedList<Entry<Items[K]>>(byPosition, this.rebuild());
    for (const { before, after } of changes ?? []) {
      if (isOf(kind, before) && matches(before.item)) this.list.delete(entryOf(before));
      if (isOf(kind, after) && matches(after.item)) this.list.add(entryOf(after));
    }
    this.position = journal.end;
    this.idleRefreshes = 0;
    return this.list;
  }
}

/**
 * Pages of the fleet. Each order has one index of everything. The first request for a filter or a role picks from that
 * in one pass, with no sorting, and the result is kept current for the requests that follow.
 */
export class Lists {
  private readonly indexes = new Map<string, Selection<Kind>>();
  private readonly selections = new BoundedMap<Selection<Kind>>(KEPT_SELECTIONS);

  constructor(private readonly fleet: Fleet) {
    for (const kind of ITEM_KINDS) this.index(kind, undefined);
  }

  page<K extends Kind>(kind: K, query: Filter & Paging, permissions: Permissions): Page<Items[K]> {
    const { sort, order, limit, cursor, offset, ...filter } = query;
    const selection = this.selections.obtain(JSON.stringify([kind, sort, filter, permissions.sight]), () => {
      const [index, matches] = [this.index(kind, sort), matcherOf(kind, filter, permissions)];
      const pick = (): Entry<Items[K]>[] =>
        index
          .current()
          .slice(0, Infinity)
          .filter(({ item }) => matches(item));
      return new Selection(kind, this.fleet.journal, index.entryOf, matches, pick) as unknown as Selection<Kind>;
    }) as unknown as Selection<K>;
    return { ...pageOf(selection.current(), kind, query), ...this.standing(filter, permissions) };
  }

  /** Highest priority first. */
  clusters(query: Paging & { state?: string | undefined }, permissions: Permissions): Page<Cluster> {
    const entries = this.fleet
      .visibleTo(permissions)
      .map((view, rank) => ({ value: rank, place: view.name, item: view.summary(permissions) }))
      .filter(({ item }) => !query.state || item.state === query.state);
    const list = new SortedList<Entry<Cluster>>(byPosition, entries);
    return { ...pageOf(list, 'clusters', query), ...this.standing({}, permissions) };
  }

  /** Lets go of old rows: the indexes catch up, and selections that nobody has read of late are dropped. */
  refresh(): void {
    for (const index of this.indexes.values()) index.current();
    for (const [key, selection] of this.selections) {
      if (++selection.idleRefreshes > IDLE_REFRESHES) this.selections.delete(key);
    }
  }

  private index<K extends Kind>(kind: K, sort: string | undefined): Selection<K> {
    const key = `${kind} ${sort}`;
    if (!this.indexes.has(key)) {
      const valueOf = sortValueOf<Kind>(kind, sort);
      const entryOf = ({ item, place }: Row): Entry<Items[Kind]> => ({ value: valueOf(item), place, item });
      const sorted = (): Entry<Items[Kind]>[] => this.fleet.rows(kind).map(entryOf).sort(byPosition);
      this.indexes.set(key, new Selection<Kind>(kind, this.fleet.journal, entryOf, () => true, sorted));
    }
    return this.indexes.get(key) as unknown as Selection<K>;
  }

  private standing({ cluster }: Filter, permissions: Permissions): Pick<Page<never>, 'version' | 'stale'> {
    const stale = this.fleet
      .visibleTo(permissions)
      .flatMap(({ name, stale }) =>
        stale && (cluster?.includes(name) ?? true) ? [{ cluster: name, since: stale.since }] : [],
      );
    return { version: this.fleet.journal.versionAt(), stale };
  }
}

function pageOf<T>(
  list: SortedList<Entry<T>>,
  kind: string,
  paging: Paging,
): Pick<Page<T>, 'items' | 'total' | 'next'> {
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
  const next = last && Buffer.from(JSON.stringify([ordering, last.value, last.place])).toString('base64url');
  return { items: entries.map(({ item }) => item), total, next };
}

function positionOf(cursor: string, ordering: string): Position {
  const fields = parsedAs(cursorFields, Buffer.from(cursor, 'base64url').toString());
  if (fields?.[0] === ordering) return { value: fields[1], place: fields[2] };
  const message = 'must be the "next" of a page of this list, in the same sort and order';
  throw Rejection.invalid('query', [{ path: ['cursor'], message }]);
}
