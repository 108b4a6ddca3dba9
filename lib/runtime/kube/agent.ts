import * as http from 'node:http';
import * as https from 'node:https';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { createSecureContext } from 'node:tls';
import type { Connection, Credentials } from './connection';

const TCP_KEEP_ALIVE_MS = 15_000;

export interface AgentSettings extends Pick<http.AgentOptions, 'keepAlive' | 'timeout'> {
  /** Destroys the agent's sockets when it aborts. */
  readonly signal: AbortSignal;
}

/** An HTTP agent for one API server and one client certificate. Throws if the certificate cannot be read. */
export function createAgent(connection: Connection, { cert, key }: Credentials, settings: AgentSettings): http.Agent {
  const { server, ca, insecure, serverName, proxy } = connection;
  const { signal, ...pooling } = settings;
  const options = { ...pooling, keepAliveMsecs: TCP_KEEP_ALIVE_MS };
  if (new URL(server).protocol === 'http:') return prepareSockets(new http.Agent(options), signal);
  const tlsOptions = {
    ...options,
    // Like Go, trust every certificate in the bundle: a cluster's CA is often an intermediate one.
    secureContext: createSecureContext({ ca, cert, key, allowPartialTrustChain: true }),
    rejectUnauthorized: !insecure,
    ...(serverName && { servername: serverName }),
  };
  return prepareSockets(proxy ? proxy.createAgent(tlsOptions, signal) : new https.Agent(tlsOptions), signal);
}

function prepareSockets(agent: http.Agent, signal: AbortSignal): http.Agent {
  const prepare = (socket: Duplex | null | undefined): void => {
    if (!(socket instanceof Socket)) return;
    // Node turns on TCP keep-alive only when a socket becomes idle, which the socket of a watch never does.
    socket.setNoDelay(true).setKeepAlive(true, TCP_KEEP_ALIVE_MS);
    // Node's own `signal` option leaves a listener behind for every socket.
    const destroy = (): void => void socket.destroy();
    signal.addEventListener('abort', destroy);
    socket.on('close', () => signal.removeEventListener('abort', destroy));
  };
  const createConnection = agent.createConnection.bind(agent);
  // Node's agents return the socket, and a proxy agent passes it to the callback.
  agent.createConnection = (options, callback): ReturnType<typeof createConnection> => {
    const returned = createConnection(options, (error, socket) => {
      prepare(socket);
      callback?.(error, socket);
    });
    prepare(returned);
    return returned;
  };
  return agent;
}
