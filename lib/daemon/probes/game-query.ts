import type { Socket } from 'node:net';
import type * as gamedig from 'gamedig';
import type { QueryProtocol } from '../../api/probes/players';
import { type PlayerCount, wholeNumber } from './head-count';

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

/** Asks a game server in its own protocol. The library is large, so a node that counts no players never loads it. */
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
    // Valve's first reply has the numbers, and many of its servers never answer the request for names.
    requestPlayers: protocol !== 'valve' && protocol !== 'goldsrc',
  };
  const asking = OVER_TCP.includes(protocol) ? queryOverTcp(library, protocol, options) : library.GameDig.query(options);
  const state = await asking.catch(() => {
    throw new Error(`no answer to a ${protocol} query on port ${port}`);
  });
  const everyone = wholeNumber(state.numplayers);
  if (everyone === undefined) throw new Error(`the answer to a ${protocol} query holds no count`);
  const bots = wholeNumber((state.raw as { numbots?: unknown } | undefined)?.numbots) ?? state.bots.length;
  // The library reports 0 for a capacity that it was not told.
  return {
    count: Math.max(0, everyone - (ignoreBots ? bots : 0)),
    capacity: wholeNumber(state.maxplayers) || undefined,
  };
}

/** Left to itself, the library keeps all that a server sends until the timeout. */
function queryOverTcp(library: object, name: QueryProtocol, options: object): Promise<gamedig.QueryResult> {
  const protocol = new (library as { protocols: Record<QueryProtocol, new () => Protocol> }).protocols[name]();
  const withTcp = protocol.withTcp.bind(protocol);
  const bounded = (socket: Socket, talking: unknown): Promise<unknown> =>
    new Promise((resolve, reject) => {
      socket.on('data', () => socket.bytesRead > MAX_TCP_BYTES && reject(new Error('the answer is too long')));
      Promise.resolve(talking).then(resolve, reject);
    });
  protocol.withTcp = (talk, port) => withTcp((socket) => bounded(socket, talk(socket)), port);
  protocol.options = options;
  return protocol.runOnceSafe();
}
