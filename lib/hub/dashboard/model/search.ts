import { compare, type Row } from './fleet';
import { STANDING_ORDER, STANDINGS } from './standing';

const SORTS = {
  name: ({ set }) => set,
  cluster: ({ cluster }) => cluster,
  namespace: ({ namespace }) => namespace,
  status: ({ standing }) => STANDING_ORDER.indexOf(standing),
  opsState: ({ opsState }) => opsState,
  players: ({ players }) => players ?? -1,
  address: ({ address }) => address ?? '',
  node: ({ node }) => node ?? '',
  age: ({ createdAt }) => -Date.parse(createdAt) || 0,
} satisfies Record<string, (row: Row) => string | number>;
export type Sort = keyof typeof SORTS;

const texts = new WeakMap<Row, string>();

function textOf(row: Row): string {
  if (!texts.has(row)) {
    const { key, address, node, image, state, opsState, standing } = row;
    texts.set(row, [key, address, node, image, state, opsState, STANDINGS[standing].label].join(' ').toLowerCase());
  }
  return texts.get(row)!;
}

/** The servers that a page's query asks for. Ties keep the order of `rows`. */
export function search(rows: readonly Row[], query: URLSearchParams): Row[] {
  const [cluster, set, status, opsState, sort] = ['cluster', 'set', 'status', 'opsState', 'sort'].map((name) =>
    query.get(name),
  );
  const words = (query.get('q') ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  const found = rows.filter(
    (row) =>
      (!cluster || row.cluster === cluster) &&
      (!set || `${row.namespace}/${row.set}` === set) &&
      (!status || row.standing === status) &&
      (!opsState || row.opsState === opsState) &&
      words.every((word) => textOf(row).includes(word)),
  );
  if (!sort || !Object.hasOwn(SORTS, sort)) return found;
  const ordered = found
    .map((row) => ({ row, value: SORTS[sort as Sort](row) }))
    .sort((a, b) => compare(a.value, b.value))
    .map(({ row }) => row);
  return query.get('order') === 'desc' ? ordered.reverse() : ordered;
}
