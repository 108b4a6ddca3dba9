// Servers that several parties share. Each party has a join in the server's allocation record, which holds the seats
// that it was promised until the game counts its players.
import {
  type AllocationRecord,
  type AllocationRequest,
  type Join,
  liveAllocationOn,
  REQUEST_LABEL,
  withSyncPrefix,
} from '../../../api/allocation';
import type { GameServer } from '../../../api/game-server';
import type { GameServerSetSpec } from '../../../api/game-server-set';
import { timestamp } from '../../../api/kubernetes/conditions';
import { mergePatches } from '../../../api/kubernetes/metadata-patch';
import { hasSeats, HOW_TO_HAVE_SEATS, type Lobby, lobbyOf, seatCounterOf, storedLobby } from '../../../api/lobby';
import { hasPlayers } from '../../protection/policy/occupancy';
import { inService } from './idle';
import { additionsOf, lobbyAfter, lobbyWithout } from './lobby-changes';
import { patchedServer, recordPatch, releasePatch, type ServerPatch } from './record';

/** How long seats are held for a party, where the game reports its players. */
const SEAT_HOLD_SECONDS = 120;
/** The record is an annotation, and a pod has a copy. */
const MAX_RECORD_BYTES = 100_000;
/** In place of a key's digest, so that a new leader finds the servers that have joins. */
const HAS_JOINS = 'lobby';

export function isLobbyRequest({ seats, counters, lists }: AllocationRequest): boolean {
  return (seats ?? counters ?? lists) !== undefined;
}

/** Why no server of the set could ever answer the request. */
export function lobbyRequestProblem({ shardkit }: GameServerSetSpec, request: AllocationRequest): string | undefined {
  const lobby = lobbyOf(shardkit);
  if (request.seats && !hasSeats(shardkit)) return `seats: the set has none; ${HOW_TO_HAVE_SEATS}`;
  const { capacity = Infinity } = seatCounterOf(lobby, shardkit?.seats) ?? {};
  // A game with the SDK may raise its capacity, and so may the request.
  if ((request.seats ?? 0) > capacity && !shardkit?.agonesSdk && !request.counters && !request.lists)
    return `seats: a server of the set has ${capacity}; ask for no more than that`;
  for (const kind of ['counters', 'lists'] as const) {
    const unknown = Object.keys(request[kind] ?? {}).find((name) => !Object.hasOwn(lobby[kind], name));
    if (unknown !== undefined) return `${kind}: the set declares none named ${JSON.stringify(unknown)}`;
  }
  return undefined;
}

function lobbyOn({ shardkit }: GameServerSetSpec, server: GameServer): Lobby {
  return lobbyOf(shardkit, server.spec.shardkit);
}

/** 0 for a set with no player query, and undefined while its query has no answer. */
function queriedPlayersOf({ shardkit }: GameServerSetSpec, server: GameServer): number | undefined {
  return shardkit?.players ? server.status?.shardkit?.players?.count : 0;
}

/** The players that the game has counted. Undefined while a player query has no answer. */
export function takenSeatsOf(
  spec: GameServerSetSpec,
  server: GameServer,
  lobby = lobbyOn(spec, server),
): number | undefined {
  const queried = queriedPlayersOf(spec, server);
  return queried === undefined ? undefined : Math.max(queried, seatCounterOf(lobby, spec.shardkit?.seats)?.count ?? 0);
}

/** Whether anybody is counted, apart from the count that a server starts with. Undefined as for `takenSeatsOf`. */
function hasCounted(spec: GameServerSetSpec, server: GameServer, lobby: Lobby): boolean | undefined {
  const [now = 0, atFirst = 0] = [lobby, lobbyOf(spec.shardkit)].map(
    (one) => seatCounterOf(one, spec.shardkit?.seats)?.count,
  );
  const queried = queriedPlayersOf(spec, server);
  return queried === undefined ? undefined : queried > 0 || now > atFirst;
}

function withoutAdditions(lobby: Lobby, joins: readonly Join[]): Lobby {
  return joins.flatMap(({ added }) => added ?? []).reduce(lobbyWithout, lobby);
}

export function seatCapacityOf(
  spec: GameServerSetSpec,
  server: GameServer = { spec: {} },
  lobby = lobbyOn(spec, server),
): number | undefined {
  return seatCounterOf(lobby, spec.shardkit?.seats)?.capacity ?? server.status?.shardkit?.players?.capacity;
}

/** The joins, less the players who have arrived since the record was written. Those go to the oldest joins first. */
function joinsOf(spec: GameServerSetSpec, server: GameServer): Join[] {
  const { joins = [], seen = Infinity } = liveAllocationOn(server) ?? {};
  let arrivals = joins.length > 0 ? Math.max(0, (takenSeatsOf(spec, server) ?? 0) - seen) : 0;
  return joins.map((join) => {
    const taken = Math.min(join.seats, arrivals);
    arrivals -= taken;
    if (taken === 0) return join;
    return { ...join, seats: join.seats - taken, ...(join.added && taken === join.seats && { keeps: true }) };
  });
}

export function promisedSeatsOf(spec: GameServerSetSpec, server: GameServer): number {
  return joinsOf(spec, server).reduce((sum, { seats }) => sum + seats, 0);
}

/** Undefined while the count or the capacity is unknown. */
export function freeSeatsOf(
  spec: GameServerSetSpec,
  server: GameServer,
  lobby = lobbyOn(spec, server),
): number | undefined {
  const [capacity, taken] = [seatCapacityOf(spec, server, lobby), takenSeatsOf(spec, server, lobby)];
  return capacity === undefined || taken === undefined ? undefined : capacity - taken - promisedSeatsOf(spec, server);
}

/** Whether a server is in use and takes further parties. One that was allocated whole has unknown players on the way. */
export function isOpenLobby(server: GameServer, { backfill = false } = {}): boolean {
  const { opsState = 'None' } = server.spec;
  if (opsState === 'None') return hasPlayers(server, undefined) && inService(server);
  const record = opsState === 'Allocated' ? liveAllocationOn(server) : undefined;
  return !!record && (backfill || !!record.shared) && inService(server);
}

/** A party that adds itself to the seats' counter or list takes each seat once. */
function seatsToPromise(
  spec: GameServerSetSpec,
  server: GameServer,
  { seats = 0 }: AllocationRequest,
  after: Lobby,
): number {
  const growth = (takenSeatsOf(spec, server, after) ?? 0) - (takenSeatsOf(spec, server) ?? 0);
  return Math.max(0, seats - Math.max(0, growth));
}

/** It does not fall while seats are promised, or a player who reconnects would pass for one of a party. */
function seenOf(server: GameServer, joins: readonly Join[], taken: number | undefined): number | undefined {
  const { seen = taken } = liveAllocationOn(server) ?? {};
  return joins.some(({ seats }) => seats > 0) && seen !== undefined ? Math.max(seen, taken ?? 0) : undefined;
}

/** The room that the request would leave on the server, to rank servers by. Undefined if it does not fit. */
export function roomAfter(spec: GameServerSetSpec, server: GameServer, request: AllocationRequest): number | undefined {
  const before = lobbyOn(spec, server);
  const after = lobbyAfter(before, request);
  if (!after || JSON.stringify(liveAllocationOn(server) ?? '').length > MAX_RECORD_BYTES) return undefined;
  const [freeBefore = 0, free] = [before, after].map((lobby) => freeSeatsOf(spec, server, lobby));
  const seats = seatsToPromise(spec, server, request, after);
  if (request.seats) return free !== undefined && free >= seats ? free - seats : undefined;
  // A change to the counter of seats may not take those that are promised either.
  if (free !== undefined && free < Math.min(0, freeBefore)) return undefined;
  const [counter, list] = [request.counters, request.lists].map((entries) => Object.keys(entries ?? {})[0]);
  const { capacity = 0, count = 0 } = seatCounterOf(after, { counter, list }) ?? {};
  return capacity - count;
}

export interface NewJoin {
  readonly id: string;
  /** The digest of the request's key. */
  readonly key: string | undefined;
  readonly nowMs: number;
  /** The allocation was made for this party. */
  readonly isFirst: boolean;
}

/** An allocated server on which the request fits, with the request's party and changes. */
export function withJoin<S extends GameServer>(
  spec: GameServerSetSpec,
  server: S,
  request: AllocationRequest,
  { id, key, nowMs, isFirst }: NewJoin,
): S {
  const [record, before] = [liveAllocationOn(server), lobbyOn(spec, server)];
  const after = lobbyAfter(before, request);
  if (!record || !after) throw new Error('the request does not fit the server');
  const { joinTimeoutSeconds } = request;
  const seats = seatsToPromise(spec, server, request, after);
  const hasSdk = !!server.spec.shardkit?.sdk;
  const added = additionsOf(before, after, request);
  const keeps = (hasSdk && added && joinTimeoutSeconds === undefined) || undefined;
  // If nothing reports players, the caller alone knows when the party has left.
  const isReported = hasSdk || !!spec.shardkit?.players;
  const holdSeconds =
    joinTimeoutSeconds ?? (isReported && (seats > 0 || !added || hasSdk) ? SEAT_HOLD_SECONDS : undefined);
  const expires = holdSeconds === undefined ? undefined : timestamp(nowMs + holdSeconds * 1000 + 999);
  const [labels, annotations] = [withSyncPrefix(request.labels), withSyncPrefix(request.annotations)];
  const keysOf = (earlier: string[] = [], entries: object): string[] | undefined =>
    earlier.length + Object.keys(entries).length > 0 ? [...new Set([...earlier, ...Object.keys(entries)])] : undefined;
  const joins = [...joinsOf(spec, server), { id, key, seats, expires, added, keeps }];
  const next: AllocationRecord = {
    ...record,
    labels: keysOf(record.labels, labels),
    annotations: keysOf(record.annotations, annotations),
    // The first party's request may no longer roll the allocation back.
    ...(isFirst ? { shared: true } : { repeated: true }),
    expires: record.shared && joinTimeoutSeconds === undefined ? undefined : record.expires,
    joined: new Date(Math.max(nowMs, (Date.parse(record.joined ?? '') || 0) + 1)).toISOString(),
    joins,
    seen: seenOf(server, joins, takenSeatsOf(spec, server, after)),
  };
  const label = { [REQUEST_LABEL]: server.metadata?.labels?.[REQUEST_LABEL] ?? HAS_JOINS };
  return patchedServer(server, {
    metadata: mergePatches({ labels: { ...labels, ...label }, annotations }, recordPatch(next).metadata),
    spec: { shardkit: { ...server.spec.shardkit, ...storedLobby(after) } },
  });
}

/** The server without a party that its caller has released. */
export function withoutJoin<S extends GameServer>(spec: GameServerSetSpec, server: S, id: string): S {
  const isIt = (join: Join): boolean => join.id === id;
  const wasOnlyParty = !liveAllocationOn(server)?.repeated;
  return withoutJoins(spec, server, { isOver: isIt, isUndone: isIt, wasOnlyParty });
}

/** What an arrived party added is left to a game with the SDK, and otherwise stays until the query counts nobody. */
export function withoutExpiredJoins<S extends GameServer>(spec: GameServerSetSpec, server: S, nowMs: number): S {
  const hasSdk = !!server.spec.shardkit?.sdk;
  const hasEmptied = server.status?.shardkit?.players?.count === 0;
  return withoutJoins(spec, server, {
    isOver: ({ expires = '', keeps }) => nowMs >= Date.parse(expires) && (!keeps || hasSdk || hasEmptied),
    isUndone: ({ keeps }) => !keeps || !hasSdk,
  });
}

interface JoinRemoval {
  readonly isOver: (join: Join) => boolean;
  /** Of the joins that are over, those whose additions are taken back. */
  readonly isUndone: (join: Join) => boolean;
  readonly wasOnlyParty?: boolean;
}

/** Once the server is empty, it is released. */
function withoutJoins<S extends GameServer>(
  spec: GameServerSetSpec,
  server: S,
  { isOver, isUndone, wasOnlyParty }: JoinRemoval,
): S {
  const record = liveAllocationOn(server);
  if (!record) return server;
  const all = joinsOf(spec, server);
  const joins = all.filter((join) => !isOver(join));
  const undone = all.filter((join) => join.added && isOver(join) && isUndone(join));
  const lobby = withoutAdditions(lobbyOn(spec, server), undone);
  const settled = undone.length > 0 ? withLobby(server, lobby) : server;
  const expected = joins.filter(({ keeps }) => !keeps);
  const isOccupied = hasCounted(spec, server, withoutAdditions(lobby, expected));
  const expires = isOccupied ? undefined : record.expires;
  // A game with the SDK may have a match that it does not count, so its callers must have said that nobody came.
  const isOwnerless = !server.spec.shardkit?.sdk || expires || wasOnlyParty;
  if (
    record.shared &&
    server.spec.opsState === 'Allocated' &&
    isOwnerless &&
    joins.length === 0 &&
    isOccupied === false
  )
    return patchedServer(settled, releasePatch(settled, spec.gameServerTemplate?.metadata));
  const seen = seenOf(server, joins, takenSeatsOf(spec, server, lobby));
  return patchedServer(settled, recordPatch({ ...record, expires, seen, joins: joins.length > 0 ? joins : undefined }));
}

function withLobby<S extends GameServer>(server: S, lobby: Lobby): S {
  return patchedServer(server, { spec: { shardkit: { ...server.spec.shardkit, ...storedLobby(lobby) } } });
}

/** Releases the whole server. A game with the SDK keeps its counters and lists, less what the parties added. */
export function undoPatch(spec: GameServerSetSpec, server: GameServer): ServerPatch {
  const patch = releasePatch(server, spec.gameServerTemplate?.metadata);
  const { joins } = liveAllocationOn(server) ?? {};
  if (!joins || !server.spec.shardkit?.sdk) return patch;
  const { shardkit } = withLobby(server, withoutAdditions(lobbyOn(spec, server), joins)).spec;
  return { ...patch, spec: { ...patch.spec, shardkit } };
}

/** The party has arrived. Where the game reports players, its seats still expire, since the game counts them now. */
export function withConfirmedJoin<S extends GameServer>(spec: GameServerSetSpec, server: S, id: string): S {
  const record = liveAllocationOn(server);
  const isReported = !!server.spec.shardkit?.sdk || !!spec.shardkit?.players;
  const confirmed = (join: Join): Join =>
    isReported ? { ...join, keeps: join.added && true } : { ...join, expires: undefined };
  const joins = record?.joins?.map((join) => (join.id === id ? confirmed(join) : join));
  return record ? patchedServer(server, recordPatch({ ...record, expires: undefined, joins })) : server;
}

export function joinWithKey(server: GameServer, key: string | undefined): Join | undefined {
  return key === undefined ? undefined : liveAllocationOn(server)?.joins?.find((join) => join.key === key);
}
