// The SDK's three services. gRPC and REST both call these.
import { create } from '@bufbuild/protobuf';
import { Code, ConnectError } from '@connectrpc/connect';
import { CallError, counterIn, listIn } from '../api/agones-sdk/data-calls';
import type { DataCall, ServerView, StateCall } from '../api/agones-sdk/protocol';
import { type List, PLAYERS } from '../api/lobby';
import type { Count, PlayerID } from './alpha_pb';
import type { ListValue, Name, UpdateCounterRequest, UpdateListRequest } from './beta_pb';
import { type Duration, type GameServer, GameServerSchema, type KeyValue } from './sdk_pb';
import type { ServerState } from './server-state';

type Empty = Record<string, never>;
type CounterReply = { name: string; count: bigint; capacity: bigint };
type ListReply = { name: string; capacity: bigint; values: string[] };

/** Agones' documentation promises other codes for counters and lists, but games get this one. */
export function connectErrorOf(error: unknown): ConnectError {
  return ConnectError.from(
    error,
    error instanceof CallError && error.isInvalidArgument ? Code.InvalidArgument : Code.Unknown,
  );
}

export class SdkServices {
  constructor(
    private readonly server: ServerState,
    readonly ping: () => void,
  ) {}

  ready = (): Promise<Empty> => this.send({ call: 'Ready', seen: this.server.view.allocation });
  allocate = (): Promise<Empty> => this.send({ call: 'Allocate' });
  shutdown = (): Promise<Empty> => this.send({ call: 'Shutdown' });
  reserve = ({ seconds }: Duration): Promise<Empty> =>
    this.send({ call: 'Reserve', seen: this.server.view.allocation, seconds: numberOf(seconds) });
  setLabel = ({ key, value }: KeyValue): Promise<Empty> => this.send({ call: 'SetLabel', key, value });
  setAnnotation = ({ key, value }: KeyValue): Promise<Empty> => this.send({ call: 'SetAnnotation', key, value });
  getGameServer = (): GameServer => gameServerOf(this.server.view);

  health = async (pings: AsyncIterable<unknown>): Promise<Empty> => {
    const stream = pings[Symbol.asyncIterator]();
    while (!(await stream.next()).done) this.ping();
    return {};
  };

  async *watchGameServer(_: unknown, { signal }: { signal: AbortSignal }): AsyncGenerator<GameServer> {
    for await (const view of this.server.watch(signal)) yield gameServerOf(view);
  }

  getCounter = ({ name }: Name): CounterReply => counterReply(this.server.view, name);
  getList = ({ name }: Name): ListReply => listReply(this.server.view, name);

  updateCounter = async ({ counterUpdateRequest: request }: UpdateCounterRequest): Promise<CounterReply> => {
    const { name = '', count, capacity, countDiff = 0n } = request ?? {};
    const [newCount, newCapacity] = [count, capacity].map((value) => (value === undefined ? value : numberOf(value)));
    const change = { name, count: newCount, capacity: newCapacity, countDiff: numberOf(countDiff) };
    return counterReply(await this.server.call({ call: 'UpdateCounter', ...change }), name);
  };

  updateList = async ({ list, updateMask }: UpdateListRequest): Promise<ListReply> => {
    // The Node.js SDK sets a capacity with an empty mask.
    const paths = updateMask?.paths.length === 0 ? ['capacity'] : updateMask?.paths;
    if (!list || !paths?.every((path) => ['name', 'capacity', 'values'].includes(path)))
      throw new CallError('invalid argument: send a list, and a mask of capacity, values or both');
    const { name } = list;
    const capacity = paths.includes('capacity') ? numberOf(list.capacity) : undefined;
    const values = paths.includes('values') ? list.values : undefined;
    return listReply(await this.server.call({ call: 'UpdateList', name, capacity, values }), name);
  };

  addListValue = async ({ name, value }: ListValue): Promise<ListReply> =>
    listReply(await this.server.call({ call: 'AddListValue', name, value }), name);
  removeListValue = async ({ name, value }: ListValue): Promise<ListReply> =>
    listReply(await this.server.call({ call: 'RemoveListValue', name, value }), name);

  // Player tracking uses the list named players, and so takes the seats that the allocator has promised.
  playerConnect = async ({ playerID: value }: PlayerID): Promise<{ bool: boolean }> => {
    const { values, capacity } = this.players;
    if (values.includes(value)) return { bool: false };
    if (values.length >= capacity) throw new CallError('players are already at capacity');
    await this.send({ call: 'AddListValue', name: PLAYERS, value });
    return { bool: true };
  };

  playerDisconnect = async ({ playerID: value }: PlayerID): Promise<{ bool: boolean }> => {
    if (!this.players.values.includes(value)) return { bool: false };
    await this.send({ call: 'RemoveListValue', name: PLAYERS, value });
    return { bool: true };
  };

  setPlayerCapacity = ({ count }: Count): Promise<Empty> =>
    this.send({ call: 'SetPlayerCapacity', capacity: numberOf(count) });
  getPlayerCapacity = (): { count: bigint } => ({ count: BigInt(this.players.capacity) });
  getPlayerCount = (): { count: bigint } => ({ count: BigInt(this.players.values.length) });
  isPlayerConnected = ({ playerID }: PlayerID): { bool: boolean } => ({ bool: this.players.values.includes(playerID) });
  getConnectedPlayers = (): { list: string[] } => ({ list: this.players.values });

  private get players(): List {
    return this.server.view.lists[PLAYERS] ?? { capacity: 0, values: [] };
  }

  private async send(call: DataCall | StateCall): Promise<Empty> {
    await this.server.call(call);
    return {};
  }
}

/** Games use the largest int64 for "no limit", which a JSON number cannot hold. */
function numberOf(value: bigint): number {
  return Math.max(Math.min(Number(value), Number.MAX_SAFE_INTEGER), Number.MIN_SAFE_INTEGER);
}

function counterReply(view: ServerView, name: string): CounterReply {
  const { count, capacity } = counterIn(view, name);
  return { name, count: BigInt(count), capacity: BigInt(capacity) };
}

function listReply(view: ServerView, name: string): ListReply {
  const { values, capacity } = listIn(view, name);
  return { name, values, capacity: BigInt(capacity) };
}

function gameServerOf(view: ServerView): GameServer {
  const { name, namespace, uid, resourceVersion, labels, annotations, state, address, addresses, ports } = view;
  const secondsOf = (time: string | undefined): bigint => BigInt(time ? Math.floor(Date.parse(time) / 1000) : 0);
  const replies = <T>(entries: object, replyOf: (view: ServerView, name: string) => T): Record<string, T> =>
    Object.fromEntries(Object.keys(entries).map((key) => [key, replyOf(view, key)]));
  const players = view.lists[PLAYERS];
  return create(GameServerSchema, {
    objectMeta: {
      ...{ name, namespace, uid, resourceVersion, labels, annotations },
      generation: BigInt(view.generation),
      creationTimestamp: secondsOf(view.creationTime),
      deletionTimestamp: secondsOf(view.deletionTime),
    },
    spec: { health: view.health },
    status: {
      ...{ state, address, addresses, ports },
      players: players && {
        count: BigInt(players.values.length),
        capacity: BigInt(players.capacity),
        ids: players.values,
      },
      counters: replies(view.counters, counterReply),
      lists: replies(view.lists, listReply),
    },
  });
}
