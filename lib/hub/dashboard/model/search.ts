import { compare, type ServerRow } from './fleet';
import { SERVER_STATUSES, STATUS_ORDER } from './status';

const SORTS = {
  name: ({ set }) => set,
  cluster: ({ cluster }) => cluster,
  namespace: ({ namespace }) => namespace,
  status: ({ status }) => STATUS_ORDER.indexOf(status),
  opsState: ({ opsState }) => opsState,
  players: ({ players }) => players ?? -1,
  address: ({ address }) => address ?? '',
  node: ({ node }) => node ?? '',
  age: ({ createdAt }) => -Date.parse(createdAt) || 0,
} satisfies Record<string, (row: ServerRow) => string | number>;
export type Sort = keyof typeof SORTS;

const texts = new WeakMap<ServerRow, string>();

function textOf(row: ServerRow): string {
  if (!texts.has(row)) {
    const { key, address, node, image, state, opsState, status } = row;
    texts.set(row, [key, address, node, image, state, opsState, SERVER_STATUSES[status].label].join(' ').toLowerCase());
  }
  return texts.get(row)!;
}

/** The servers that a page's query asks for. Ties keep the order of `rows`. */
export function search(rows: readonly ServerRow[], query: URLSearchParams): ServerRow[] {
  const [cluster, set, status, opsState, sort] = ['cluster', 'set', 'status', 'opsState', 'sort'].map((name) =>
    query.get(name),
  );
  const words = (query.get('q') ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  const found = rows.filter(
    (row) =>
      (!cluster || row.cluster === cluster) &&
      (!set || `${row.namespace}/${row.set}` === set) &&
      (!status || row.status === status) &&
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
