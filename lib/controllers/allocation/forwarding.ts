import type { Context } from 'hono';
import { Agent, request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { AllocationError } from '../../api/allocation';
import type { HttpEnv } from '../../runtime/http/app';

/** Where the leader listens, and how to verify its certificate. */
export interface LeaderEndpoint {
  /** `host:port` */
  readonly address: string;
  readonly servername: string;
  readonly ca: string;
}

export type Forwarder = (c: Context<HttpEnv>, body: Buffer) => Promise<Response>;

const FORWARDED = 'x-shardkit-forwarded';
const CONNECT_TIMEOUT_MS = 2000;

/**
 * Forwards a standby's requests to the leader. With a single allocator, callers do not race each other for the best
 * server, and two requests with the same key cannot each get a server.
 */
export function forwarder(leaderOf: () => LeaderEndpoint | undefined): Forwarder {
  const agent = new Agent({ keepAlive: true, timeout: 30_000 });
  return ({ env: { incoming, outgoing } }, body) =>
    new Promise((resolve, reject) => {
      const fail = (why: string): void =>
        reject(new AllocationError('Unavailable', `${why}; try again with the same key`));
      const onError = (error: Error): void => fail(`the leading game manager did not answer (${error.message})`);
      const leader = leaderOf();
      if (!leader || incoming.headers[FORWARDED]) return fail('no game manager leads at the moment');
      const { address, servername, ca } = leader;
      const headers = { authorization: incoming.headers.authorization ?? '', [FORWARDED]: '1' };
      const upstream = httpsRequest(
        `https://${address}`,
        { method: 'POST', path: incoming.url, headers, agent, servername, ca },
        (reply) => {
          const init = { status: reply.statusCode ?? 503, headers: { 'content-type': 'application/json' } };
          text(reply).then((json) => resolve(new Response(json, init)), onError);
        },
      );
      // A connection to a deleted pod's address is not refused. It hangs.
      const timer = setTimeout(() => upstream.destroy(new Error('no answer')), CONNECT_TIMEOUT_MS);
      upstream.on('socket', (socket) =>
        socket.connecting ? socket.once('secureConnect', () => clearTimeout(timer)) : clearTimeout(timer),
      );
      upstream.on('error', onError);
      outgoing.once('close', () => outgoing.writableEnded || upstream.destroy());
      upstream.end(body);
    });
}
