import * as http from 'node:http';
import * as https from 'node:https';
import type { Duplex } from 'node:stream';
import * as tls from 'node:tls';
import { joinHostPort } from '../../api/names';
import type { Connection, Credentials } from './connection';

/** Under the API server's 90 s, so that it never closes a connection just as we reuse it. */
const IDLE_MS = 60_000;
const TUNNEL_TIMEOUT_MS = 10_000;

/** The kept-alive connections to one API server. */
export class Agents {
  private current: { agent: http.Agent; cert: string | undefined } | undefined;
  private readonly retired: http.Agent[] = [];

  constructor(private readonly connection: Connection) {}

  /** A client certificate belongs to the connection, so a new one takes new connections. */
  for(credentials: Credentials): http.Agent {
    if (!this.current || this.current.cert !== credentials.cert) {
      if (this.current) this.retired.push(this.current.agent);
      this.current = { agent: this.create(credentials), cert: credentials.cert };
    }
    return this.current.agent;
  }

  /** After one connection has died in silence, those that sat idle beside it are not to be trusted. */
  dropIdle(): void {
    for (const sockets of Object.values(this.current?.agent.freeSockets ?? {})) {
      for (const socket of [...(sockets ?? [])]) socket.destroy();
    }
  }

  destroy(): void {
    for (const agent of [this.current?.agent, ...this.retired.splice(0)]) agent?.destroy();
  }

  private create({ cert, key }: Credentials): http.Agent {
    const { server, ca, insecure, serverName, proxy } = this.connection;
    const pool = { keepAlive: true, keepAliveMsecs: 15_000, timeout: IDLE_MS, noDelay: true };
    if (server.startsWith('http:')) return new http.Agent(pool);
    const options = {
      ...pool,
      // Given as PEM instead, these would be parsed for each connection and be part of the pool's key for each request.
      secureContext: tls.createSecureContext({ ca, cert, key }),
      rejectUnauthorized: !insecure,
      ...(serverName && { servername: serverName }),
    };
    return proxy ? new TunnelAgent(new URL(proxy), options) : new https.Agent(options);
  }
}

class TunnelAgent extends https.Agent {
  constructor(
    private readonly proxy: URL,
    options: https.AgentOptions,
  ) {
    super(options);
  }

  override createConnection(
    options: https.RequestOptions,
    done?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    const { protocol, origin, username, password } = this.proxy;
    const path = joinHostPort(options.host ?? '', options.port ?? 443);
    const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
    const headers = { host: path, ...(username && { 'proxy-authorization': `Basic ${login}` }) };
    const fail = (error: Error): void => done?.(error, undefined as never);
    const request = (protocol === 'https:' ? https : http)
      .request(origin, { method: 'CONNECT', path, headers, agent: false, timeout: TUNNEL_TIMEOUT_MS })
      .on('connect', ({ statusCode }, socket) => {
        socket.setTimeout(0);
        if (statusCode === 200) return done?.(null, tls.connect({ ...(options as tls.ConnectionOptions), socket }));
        socket.destroy();
        fail(new Error(`the proxy ${origin} answered with status ${statusCode}`));
      })
      .on('timeout', () => request.destroy(new Error(`the proxy ${origin} did not answer`)))
      .on('error', fail);
    request.end();
    return undefined;
  }
}
