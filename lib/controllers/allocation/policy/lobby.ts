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
import { patchedServer, recordPatch, releasePatch } from './record';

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
  for (const kind of ['counters', 'lists'] as const) {
    const unknown = Object.keys(request[kind] ?? {}).find((name) => !Object.hasOwn(lobby[kind], name));
    if (unknown !== undefined) return `${kind}: the set declares none named ${JSON.stringify(unknown)}`;
  }
  return undefined;
}

function lobbyOn({ shardkit }: GameServerSetSpec, server: GameServer): Lobby {
  return lobbyOf(shardkit, server.spec.shardkit);
}

/** The players that the game has counted. Undefined while a player query has no answer. */
export function takenSeatsOf(
  spec: GameServerSetSpec,
  server: GameServer,
  lobby = lobbyOn(spec, server),
): number | undefined {
  const queried = spec.shardkit?.players ? server.status?.shardkit?.players?.count : 0;
  return queried === undefined ? undefined : Math.max(queried, seatCounterOf(lobby, spec.shardkit?.seats)?.count ?? 0);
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
    // What a party has added stays once the whole party is there.
    return {
      ...join,
      seats: join.seats - taken,
      expires: join.added && taken === join.seats ? undefined : join.expires,
    };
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

/** The room that the request would leave on the server, to rank servers by. Undefined if it does not fit. */
export function roomAfter(spec: GameServerSetSpec, server: GameServer, request: AllocationRequest): number | undefined {
  const before = lobbyOn(spec, server);
  const after = lobbyAfter(before, request);
  if (!after || JSON.stringify(liveAllocationOn(server) ?? '').length > MAX_RECORD_BYTES) return undefined;
  const [freeBefore = 0, free] = [before, after].map((lobby) => freeSeatsOf(spec, server, lobby));
  if (request.seats) return free !== undefined && free >= request.seats ? free - request.seats : undefined;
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
  const { seats = 0, joinTimeoutSeconds } = request;
  // A game with the SDK takes back for itself what a party added.
  const hasSdk = !!server.spec.shardkit?.sdk;
  const added = hasSdk ? undefined : additionsOf(before, after, request);
  // If nothing reports players, the caller alone knows when the party has left.
  const isReported = hasSdk || !!spec.shardkit?.players;
  const holdSeconds = joinTimeoutSeconds ?? (isReported && (seats > 0 || !added) ? SEAT_HOLD_SECONDS : undefined);
  const expires = holdSeconds === undefined ? undefined : timestamp(nowMs + holdSeconds * 1000 + 999);
  const [labels, annotations] = [withSyncPrefix(request.labels), withSyncPrefix(request.annotations)];
  const keysOf = (earlier: string[] = [], entries: object): string[] | undefined =>
    earlier.length + Object.keys(entries).length > 0 ? [...new Set([...earlier, ...Object.keys(entries)])] : undefined;
  const joins = [...joinsOf(spec, server), { id, key, seats, expires, added }];
  const next: AllocationRecord = {
    ...record,
    labels: keysOf(record.labels, labels),
    annotations: keysOf(record.annotations, annotations),
    // The first party's request may no longer roll the allocation back.
    ...(isFirst ? { shared: true } : { repeated: true }),
    expires: joinTimeoutSeconds === undefined ? undefined : record.expires,
    joined: new Date(Math.max(nowMs, (Date.parse(record.joined ?? '') || 0) + 1)).toISOString(),
    joins,
    seen: joins.some((join) => join.seats > 0) ? takenSeatsOf(spec, server, after) : undefined,
  };
  const label = { [REQUEST_LABEL]: server.metadata?.labels?.[REQUEST_LABEL] ?? HAS_JOINS };
  return patchedServer(server, {
    metadata: mergePatches({ labels: { ...labels, ...label }, annotations }, recordPatch(next).metadata),
    spec: { shardkit: { ...server.spec.shardkit, ...storedLobby(after) } },
  });
}

/** The server without the joins that are `over`, and without what they added. Once it is empty, it is released. */
export function withoutJoins<S extends GameServer>(
  spec: GameServerSetSpec,
  server: S,
  over: (join: Join) => boolean,
): S {
  const record = liveAllocationOn(server);
  if (!record) return server;
  const all = joinsOf(spec, server);
  const joins = all.filter((join) => !over(join));
  const undone = all.filter(over).flatMap(({ added }) => added ?? []);
  const lobby = undone.reduce(lobbyWithout, lobbyOn(spec, server));
  const taken = takenSeatsOf(spec, server, lobby);
  const expires = taken ? undefined : record.expires;
  // A game with the SDK says for itself when it is Ready again, unless every party gave a time limit.
  const mayRelease = record.shared && server.spec.opsState === 'Allocated' && (!server.spec.shardkit?.sdk || expires);
  if (mayRelease && joins.length === 0 && taken === 0)
    return patchedServer(server, releasePatch(server, spec.gameServerTemplate?.metadata));
  const seen = joins.some(({ seats }) => seats > 0) ? (taken ?? record.seen) : undefined;
  return patchedServer(server, {
    ...recordPatch({ ...record, expires, seen, joins: joins.length > 0 ? joins : undefined }),
    spec: undone.length > 0 ? { shardkit: { ...server.spec.shardkit, ...storedLobby(lobby) } } : {},
  });
}

/** The party has arrived. Where the game reports players, its seats still expire, since the game counts them now. */
export function withConfirmedJoin<S extends GameServer>(spec: GameServerSetSpec, server: S, id: string): S {
  const record = liveAllocationOn(server);
  const isReported = !!server.spec.shardkit?.sdk || !!spec.shardkit?.players;
  const joins = record?.joins?.map((join) =>
    join.id === id && (join.added || !isReported) ? { ...join, expires: undefined } : join,
  );
  return record ? patchedServer(server, recordPatch({ ...record, expires: undefined, joins })) : server;
}

export function joinWithKey(server: GameServer, key: string | undefined): Join | undefined {
  return key === undefined ? undefined : liveAllocationOn(server)?.joins?.find((join) => join.key === key);
}
