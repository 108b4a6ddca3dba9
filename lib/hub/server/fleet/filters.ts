import type { Permissions } from '../auth/permissions';
import type { ServerItem, SetItem, TemplateItem } from '../contract';
import type { SERVER_SORTS, SET_SORTS } from '../schemas/requests';
import { type ItemKind, type ItemsByKind, nameOrder } from './inventory';

type Names = readonly string[] | undefined;

export interface ListFilter {
  readonly cluster?: Names;
  readonly namespace?: Names;
  readonly set?: Names;
  readonly state?: Names;
  readonly opsState?: Names;
  readonly node?: Names;
  readonly search?: string | undefined;
  readonly occupied?: boolean | undefined;
  readonly dedicated?: boolean | undefined;
}

export type SortValue = string | number;

const among = (names: Names, name = ''): boolean => !names || names.includes(name);
const is = (wanted: boolean | undefined, fact: boolean): boolean => wanted === undefined || wanted === fact;

interface KindRules<T, Sort extends string = string> {
  matches(item: T, filter: ListFilter): boolean;
  searchFields(item: T): (string | undefined)[];
  readonly sorts: Readonly<Record<Sort, (item: T) => SortValue>>;
}

const servers: KindRules<ServerItem, (typeof SERVER_SORTS)[number]> = {
  matches: (server, { set, state, opsState, node, occupied }) =>
    among(set, server.set) &&
    among(state, server.state) &&
    among(opsState, server.opsState) &&
    among(node, server.node) &&
    is(occupied, (server.players ?? 0) > 0),
  searchFields: ({ name, address, node, image, state, opsState }) => [name, address, node, image, state, opsState],
  sorts: {
    name: nameOrder,
    state: ({ state }) => state,
    opsState: ({ opsState }) => opsState,
    players: ({ players = -1 }) => players,
    restarts: ({ restarts }) => restarts,
    node: ({ node = '' }) => node,
    createdAt: ({ createdAt }) => createdAt,
  },
};

const sets: KindRules<SetItem, (typeof SET_SORTS)[number]> = {
  matches: (item, { set, state, dedicated }) =>
    among(set, item.name) && among(state, item.state) && is(dedicated, item.dedicated),
  searchFields: ({ name, image, state }) => [name, image, state],
  sorts: {
    name: nameOrder,
    state: ({ state }) => state,
    replicas: ({ replicas }) => replicas,
    players: ({ players }) => players?.count ?? -1,
    createdAt: ({ createdAt }) => createdAt,
  },
};

const templates: KindRules<TemplateItem> = {
  matches: () => true,
  searchFields: ({ name, image }) => [name, image],
  sorts: {},
};

const RULES: { readonly [K in ItemKind]: KindRules<ItemsByKind[K]> } = { servers, sets, templates };

/** Cached, because each keystroke in a search box searches every item again. */
const searchTexts = new WeakMap<object, string>();

function searchTextOf<T extends object>(item: T, rules: KindRules<T>): string {
  const cached = searchTexts.get(item);
  if (cached !== undefined) return cached;
  const text = rules.searchFields(item).join(' ').toLowerCase();
  searchTexts.set(item, text);
  return text;
}

export function sortValueOf<K extends ItemKind>(kind: K, sort = ''): (item: ItemsByKind[K]) => SortValue {
  return RULES[kind].sorts[sort] ?? (() => 0);
}

/** Matches the namespaces that the caller may see and that the filter selects. */
export function namespaceMatcher(
  filter: ListFilter,
  permissions: Permissions,
): (cluster: string, namespace: string) => boolean {
  return (cluster, namespace) =>
    among(filter.cluster, cluster) &&
    among(filter.namespace, namespace) &&
    permissions.allows('viewer', cluster, namespace);
}

export function matcherOf<K extends ItemKind>(
  kind: K,
  filter: ListFilter,
  permissions: Permissions,
): (item: ItemsByKind[K]) => boolean {
  const [rules, inNamespace] = [RULES[kind], namespaceMatcher(filter, permissions)];
  const words = filter.search?.toLowerCase().match(/\S+/g) ?? [];
  const found = (text: string): boolean => words.every((word) => text.includes(word));
  return (item) =>
    rules.matches(item, filter) &&
    inNamespace(item.cluster, item.namespace) &&
    (words.length === 0 || found(searchTextOf(item, rules)));
}
