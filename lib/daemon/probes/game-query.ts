import type * as gamedig from 'gamedig';
import type { Socket } from 'node:net';
import type { QueryProtocol } from '../../api/probes/players';
import { type PlayerCount, wholeNumber } from './player-count';

export interface GameQuery {
  readonly protocol: QueryProtocol;
  readonly address: string;
  readonly port: number;
  readonly timeoutMs: number;
  readonly ignoreBots?: boolean | undefined;
}

/** The library's class for one protocol, which its types leave out. */
interface Protocol {
  options: object;
  runOnceSafe(): Promise<gamedig.QueryResult>;
  withTcp(talk: (socket: Socket) => unknown, port?: number): Promise<unknown>;
}

const OVER_TCP: readonly QueryProtocol[] = ['battlefield', 'minecraftvanilla', 'openttd', 'starmade'];
const MAX_TCP_BYTES = 1024 * 1024;

/** Queries a game server in its own protocol. The library is large, so it is loaded at the first query. */
export async function queryGame({ protocol, address, port, timeoutMs, ignoreBots }: GameQuery): Promise<PlayerCount> {
  const library = await import('gamedig');
  const options = {
    type: `protocol-${protocol}`,
    host: address,
    address,
    port,
    givenPortOnly: true,
    portCache: false,
    maxRetries: 1,
    socketTimeout: timeoutMs,
    attemptTimeout: timeoutMs,
    // Valve's first reply has the counts, and many of its servers never answer the request for player names.
    requestPlayers: protocol !== 'valve' && protocol !== 'goldsrc',
  };
  const response = OVER_TCP.includes(protocol)
    ? queryOverTcp(library, protocol, options)
    : library.GameDig.query(options);
  const state = await response.catch(() => {
    throw new Error(`no answer to a ${protocol} query on port ${port}`);
  });
  const total = wholeNumber(state.numplayers);
  if (total === undefined) throw new Error(`the answer to a ${protocol} query holds no count`);
  const bots = wholeNumber((state.raw as { numbots?: unknown } | undefined)?.numbots) ?? state.bots.length;
  // The library reports a capacity of 0 when the server sent none.
  return {
    count: Math.max(0, total - (ignoreBots ? bots : 0)),
    capacity: wholeNumber(state.maxplayers) || undefined,
  };
}

/** Limits the size of the response. By default the library buffers all that a server sends until the timeout. */
function queryOverTcp(library: object, name: QueryProtocol, options: object): Promise<gamedig.QueryResult> {
  const protocol = new (library as { protocols: Record<QueryProtocol, new () => Protocol> }).protocols[name]();
  const withTcp = protocol.withTcp.bind(protocol);
  const bounded = (socket: Socket, exchange: unknown): Promise<unknown> =>
    new Promise((resolve, reject) => {
      socket.on('data', () => socket.bytesRead > MAX_TCP_BYTES && reject(new Error('the answer is too long')));
      Promise.resolve(exchange).then(resolve, reject);
    });
  protocol.withTcp = (talk, port) => withTcp((socket) => bounded(socket, talk(socket)), port);
  protocol.options = options;
  return protocol.runOnceSafe();
}
