import type { Permissions } from '../access/permissions';
import type { GameSet, Server, Template } from '../contract';
import type { SERVER_SORTS, SET_SORTS } from '../schemas/requests';
import { type Items, type Kind, nameOrder } from './rows';

type Names = readonly string[] | undefined;

export interface Filter {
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

interface Rules<T, Sort extends string = string> {
  matches(item: T, filter: Filter): boolean;
  searched(item: T): (string | undefined)[];
  readonly sorts: Readonly<Record<Sort, (item: T) => SortValue>>;
}

const servers: Rules<Server, (typeof SERVER_SORTS)[number]> = {
  matches: (server, { set, state, opsState, node, occupied }) =>
    among(set, server.set) &&
    among(state, server.state) &&
    among(opsState, server.opsState) &&
    among(node, server.node) &&
    is(occupied, (server.players ?? 0) > 0),
  searched: ({ name, address, node, image, state, opsState }) => [name, address, node, image, state, opsState],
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

const sets: Rules<GameSet, (typeof SET_SORTS)[number]> = {
  matches: (item, { set, state, dedicated }) =>
    among(set, item.name) && among(state, item.state) && is(dedicated, item.dedicated),
  searched: ({ name, image, state }) => [name, image, state],
  sorts: {
    name: nameOrder,
    state: ({ state }) => state,
    replicas: ({ replicas }) => replicas,
    players: ({ players }) => players?.count ?? -1,
    createdAt: ({ createdAt }) => createdAt,
  },
};

const templates: Rules<Template> = { matches: () => true, searched: ({ name, image }) => [name, image], sorts: {} };

const RULES: { readonly [K in Kind]: Rules<Items[K]> } = { servers, sets, templates };

/** Each key that someone types is a new search of every item. */
const searchTexts = new WeakMap<object, string>();

function searchTextOf<T extends object>(item: T, rules: Rules<T>): string {
  let text = searchTexts.get(item);
  if (text === undefined) searchTexts.set(item, (text = rules.searched(item).join(' ').toLowerCase()));
  return text;
}

export function sortValueOf<K extends Kind>(kind: K, sort = ''): (item: Items[K]) => SortValue {
  return RULES[kind].sorts[sort] ?? (() => 0);
}

/** Whether a caller may see a namespace, and asked for it. */
export function placeTest(filter: Filter, permissions: Permissions): (cluster: string, namespace: string) => boolean {
  return (cluster, namespace) =>
    among(filter.cluster, cluster) &&
    among(filter.namespace, namespace) &&
    permissions.allows('viewer', cluster, namespace);
}

export function matcherOf<K extends Kind>(
  kind: K,
  filter: Filter,
  permissions: Permissions,
): (item: Items[K]) => boolean {
  const [rules, inPlace] = [RULES[kind], placeTest(filter, permissions)];
  const words = filter.search?.toLowerCase().match(/\S+/g);
  const found = (text: string): boolean => words!.every((word) => text.includes(word));
  return (item) =>
    rules.matches(item, filter) &&
    inPlace(item.cluster, item.namespace) &&
    (!words || found(searchTextOf(item, rules)));
}
