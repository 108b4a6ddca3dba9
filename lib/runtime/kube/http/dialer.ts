import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import * as net from 'node:net';
import * as tls from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { joinHostPort } from '../../../api/kubernetes/names';
import type { Connection, Credentials } from '../connection';

const KEEP_ALIVE_MS = 15_000;
const TUNNEL_TIMEOUT_MS = 10_000;

/** Each read is handled before the next begins, so all sockets can share it. */
const buffer = Buffer.allocUnsafeSlow(64 * 1024);

/** Opens connections to one API server, with one client certificate or none. */
export class Dialer {
  readonly cert: string | undefined;
  private readonly address: { readonly host: string; readonly port: number };
  /** Undefined for plain HTTP. */
  private readonly security: tls.ConnectionOptions | undefined;
  private readonly proxy: URL | undefined;

  constructor({ server, ca, insecure, serverName, proxy }: Connection, { cert, key }: Credentials) {
    const { protocol, hostname, port } = urlToHttpOptions(new URL(server));
    const host = hostname ?? '';
    const servername = serverName || (net.isIP(host) ? undefined : host);
    this.cert = cert;
    this.address = { host, port: Number(port ?? (protocol === 'http:' ? 80 : 443)) };
    if (protocol === 'http:') return;
    this.proxy = proxy ? new URL(proxy) : undefined;
    const secureContext = tls.createSecureContext({ ca, cert, key });
    this.security = { secureContext, rejectUnauthorized: !insecure, ...(servername && { servername }) };
  }

  /**
   * Resolves once a request could be sent, and so not before the server's certificate is checked. What arrives goes to
   * `read`, in bytes that are overwritten once it returns.
   */
  async dial(signal: AbortSignal, read: (bytes: Buffer) => void): Promise<net.Socket> {
    const socket = this.open(this.proxy && (await this.tunnel(this.proxy, signal)), read);
    try {
      await once(socket, this.security ? 'secureConnect' : 'connect', { signal });
    } catch (error) {
      socket.destroy();
      throw error;
    }
    return socket;
  }

  /** For Node's own client, which WebSockets and followed logs use. Its connections end with `signal`. */
  agent(signal: AbortSignal): http.Agent {
    const agent = this.security ? new https.Agent() : new http.Agent();
    // The request gets its socket before the handshake, so that ending the request ends that too.
    const open = (tunnel?: net.Socket): net.Socket => {
      const socket = this.open(tunnel);
      const end = (): void => void socket.destroy();
      signal.addEventListener('abort', end);
      return socket.on('close', () => signal.removeEventListener('abort', end));
    };
    agent.createConnection = (_, done): net.Socket | undefined => {
      if (!this.proxy) return open();
      this.tunnel(this.proxy, signal).then(
        (tunnel) => done?.(null, open(tunnel)),
        (error: Error) => done?.(error, undefined as never),
      );
      return undefined;
    };
    return agent;
  }

  private open(tunnel: net.Socket | undefined, read?: (bytes: Buffer) => void): net.Socket {
    const { address, security } = this;
    const onread = read && { buffer, callback: (length: number) => (read(buffer.subarray(0, length)), true) };
    const options = { ...address, ...(tunnel ? { socket: tunnel } : onread && { onread }) };
    const socket = security ? tls.connect({ ...options, ...security }) : net.connect(options);
    // Node ignores `onread` on a connection that runs inside another.
    if (tunnel && read) socket.on('data', read);
    // Between one listener and the next, an error would end the process.
    socket.on('error', () => {});
    return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
  }

  private tunnel({ protocol, origin, username, password }: URL, signal: AbortSignal): Promise<net.Socket> {
    const path = joinHostPort(this.address.host, this.address.port);
    const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
    const headers = { host: path, ...(username && { 'proxy-authorization': `Basic ${login}` }) };
    return new Promise((resolve, reject) => {
      const request = (protocol === 'https:' ? https : http)
        .request(origin, { method: 'CONNECT', path, headers, agent: false, timeout: TUNNEL_TIMEOUT_MS, signal })
        .on('connect', ({ statusCode }, socket) => {
          if (statusCode === 200) return resolve(socket.setTimeout(0));
          socket.destroy();
          reject(new Error(`the proxy ${origin} answered with status ${statusCode}`));
        })
        .on('timeout', () => request.destroy(new Error(`the proxy ${origin} did not answer`)))
        .on('error', reject);
      request.end();
    });
  }
}
