// Counters and lists. The SDK's sidecar loads this file, so it imports no schema.

export interface Counter {
  readonly count: number;
  readonly capacity: number;
}

export interface List {
  readonly values: string[];
  readonly capacity: number;
}

/** A server's counters and lists, by name. */
export interface Lobby {
  readonly counters: Record<string, Counter>;
  readonly lists: Record<string, List>;
}

/** Also the default capacity of both kinds. */
export const MAX_LIST_CAPACITY = 1000;
export const MAX_VALUE_LENGTH = 128;
/** The counter or list that holds a server's seats, unless its set names another. */
export const PLAYERS = 'players';
export const HOW_TO_HAVE_SEATS = `give the set a counter named ${PLAYERS}, or a player query that reports a capacity`;

interface Declared {
  readonly counters?: Record<string, Partial<Counter>> | undefined;
  readonly lists?: Record<string, Partial<List>> | undefined;
}

/** What a server has stored, on top of what its set declares. */
export function lobbyOf(set: Declared | undefined, server?: Declared): Lobby {
  const filled = <T>(defaults: T, entries: Record<string, Partial<T>>): Record<string, T> =>
    Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, { ...defaults, ...entry }]));
  const capacity = MAX_LIST_CAPACITY;
  return {
    counters: filled<Counter>({ count: 0, capacity }, { ...set?.counters, ...server?.counters }),
    lists: filled<List>({ values: [], capacity }, { ...set?.lists, ...server?.lists }),
  };
}

/** Callers choose the names, which may be those of an object's methods. */
export function named<T>(entries: Readonly<Record<string, T>>, name: string | undefined): T | undefined {
  return name !== undefined && Object.hasOwn(entries, name) ? entries[name] : undefined;
}

/** The fields to store on a server. An empty map is left out. */
export function storedLobby({ counters, lists }: Lobby): Partial<Lobby> {
  return {
    counters: Object.keys(counters).length > 0 ? counters : undefined,
    lists: Object.keys(lists).length > 0 ? lists : undefined,
  };
}

type SeatSource = { readonly counter?: string | undefined; readonly list?: string | undefined };

/** Whether a set with this `spec.shardkit` can tell how full a server is. */
export function hasSeats(set: (Declared & { players?: object; seats?: SeatSource }) | undefined): boolean {
  return !!set?.players || !!seatCounterOf(lobbyOf(set), set?.seats);
}

/** The counter or list that holds the seats, as a counter. */
export function seatCounterOf(
  { counters, lists }: Lobby,
  source: SeatSource = { counter: PLAYERS, list: PLAYERS },
): Counter | undefined {
  const list = named(lists, source.list);
  return named(counters, source.counter) ?? (list && { count: list.values.length, capacity: list.capacity });
}
