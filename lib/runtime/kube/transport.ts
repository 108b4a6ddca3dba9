import { setMaxListeners } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { Duplex } from 'node:stream';
import { urlToHttpOptions } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { Semaphore } from '../../support/semaphore';
import { backoffMs, type Clock, systemClock } from '../clock';
import { messageOf } from '../log';
import { type Rate, TokenBucket } from '../token-bucket';
import { createAgent } from './agent';
import type { Connection, Credentials } from './connection';
import { errorOfReply, hasCode, KubeError } from './error';

export interface ApiRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Includes the query string. */
  readonly path: string;
  readonly body?: unknown;
  /** @default JSON.stringify */
  readonly encode?: ((body: unknown) => string) | undefined;
  /** @default 'application/json' */
  readonly contentType?: string;
  /** @default 'application/json' */
  readonly accept?: string;
  /** The `resource` label in metrics, such as `pods/status`. */
  readonly resource?: string;
  /** Turn off where 429 is a refusal and not throttling, as for an eviction. @default true */
  readonly retry?: boolean;
}

export interface TransportOptions {
  /** The user agent, and so the owner of the fields that this client writes. */
  readonly fieldManager: string;
  readonly clock?: Clock;
  /** For one attempt. @default 30000 */
  readonly timeoutMs?: number;
  /** @default - no limit but the API server's own */
  readonly rate?: Rate | undefined;
  /** The lease check. Called immediately before each write is sent, retries included. */
  readonly mayWrite?: () => boolean;
  /** Called after every attempt. The code is 0 when there was no response. */
  readonly observe?: (call: ApiRequest, code: number, durationMs: number) => void;
  /** Called with each warning from the API server, including those of webhooks. */
  readonly warn?: (warning: string) => void;
}

interface Reply {
  readonly code: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly text: string;
}

/** Each request in flight needs its own connection, so a large burst has to queue. */
const MAX_IN_FLIGHT = 32;
const MAX_THROTTLED_ATTEMPTS = 10;
const MAX_READ_ATTEMPTS = 3;
const LONGEST_RETRY_AFTER_MS = 60_000;
/** Below the API server's idle timeout of 90 s, so that it never closes a connection just as we reuse it. */
const IDLE_TIMEOUT_MS = 60_000;
/** Warnings arrive as headers, and can exceed Node's default limit of 16 KiB. */
const MAX_HEADER_BYTES = 256 * 1024;

/** HTTP to one API server: credentials, connections, limits and retries. */
export class Transport {
  private readonly clock: Clock;
  private readonly bucket: TokenBucket | undefined;
  private readonly address: http.RequestOptions;
  private readonly prefix: string;
  private readonly closing = new AbortController();
  private readonly inFlight = new Semaphore(MAX_IN_FLIGHT);
  private pool: { readonly agent: http.Agent; readonly cert: string | undefined } | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly options: TransportOptions,
  ) {
    const url = new URL(connection.server);
    const { protocol, hostname, port } = urlToHttpOptions(url);
    this.address = { protocol, hostname, port };
    this.prefix = url.pathname.replace(/\/+$/, '');
    this.clock = options.clock ?? systemClock;
    this.bucket = options.rate && new TokenBucket(options.rate, this.clock);
    setMaxListeners(0, this.closing.signal);
  }

  /** Returns the body of a successful response. A write with no response is not retried: it may have been applied. */
  async send(call: ApiRequest): Promise<string> {
    const body = call.body === undefined ? undefined : Buffer.from((call.encode ?? JSON.stringify)(call.body));
    let refused: Credentials | undefined;
    for (let attempt = 1; ; attempt++) {
      const limitMs = this.bucket?.reserve();
      if (limitMs) await this.clock.sleep(limitMs, this.closing.signal);
      const credentials = await this.connection.credentials(refused);
      let reply: Reply;
      try {
        reply = await this.inFlight.run(() => this.observedAttempt(call, body, credentials));
      } catch (error) {
        if (call.method === 'GET' && attempt < MAX_READ_ATTEMPTS && wasConnectionReset(error)) continue;
        throw error;
      }
      if (reply.code < 300) return reply.text;
      if (reply.code === 401 && !refused) {
        refused = credentials;
        continue;
      }
      const waitMs = call.retry === false ? undefined : retryAfterMs(call, reply, attempt);
      if (waitMs === undefined) throw errorOfReply(reply.code, reply.text, `${call.method} ${call.path}`);
      await this.clock.sleep(waitMs, this.closing.signal);
    }
  }

  /** Passes each line of a watch to `onLine`. Resolves when it ends, is aborted, or has been silent for `silenceMs`. */
  async stream(
    path: string,
    { silenceMs, signal }: { silenceMs: number; signal: AbortSignal },
    onLine: (line: string) => void,
  ): Promise<'ended' | 'silent'> {
    const credentials = await this.connection.credentials();
    if (signal.aborted || this.closing.signal.aborted) return 'ended';
    const request = this.open({ method: 'GET', path }, credentials);
    let silence: NodeJS.Timeout | undefined;
    let onAbort = (): void => {};
    try {
      return await new Promise((resolve, reject) => {
        const fail = (error: unknown): void => reject(this.unreachable(error));
        onAbort = () => {
          request.destroy();
          resolve('ended');
        };
        signal.addEventListener('abort', onAbort);
        silence = setTimeout(() => {
          this.abandon(request);
          resolve('silent');
        }, silenceMs);
        request.on('error', fail).on('response', (response) => {
          const { statusCode = 0 } = response;
          let rest = '';
          response.setEncoding('utf8').on('error', fail);
          response.on('data', (text: string) => {
            // Chunks that were already read still arrive after the request is destroyed.
            if (request.destroyed) return;
            silence?.refresh();
            rest += text;
            if (statusCode !== 200 || !text.includes('\n')) return;
            const lines = rest.split('\n');
            rest = lines.pop() ?? '';
            try {
              for (const line of lines) if (line) onLine(line);
            } catch (error) {
              request.destroy();
              reject(error);
            }
          });
          response.on('end', () => {
            if (statusCode === 200) resolve('ended');
            else reject(errorOfReply(statusCode, rest, `GET ${path}`));
          });
        });
        request.end();
      });
    } catch (error) {
      // Refresh the credentials for the caller's next attempt.
      if (hasCode(error, 401)) await this.connection.credentials(credentials);
      throw error;
    } finally {
      signal.removeEventListener('abort', onAbort);
      clearTimeout(silence);
    }
  }

  /** What a WebSocket client needs to reach a path. Like a write, it requires the lease. */
  async upgrade(path: string): Promise<{ url: string; agent: http.Agent; headers: http.OutgoingHttpHeaders }> {
    const credentials = await this.connection.credentials();
    if (!this.mayWrite()) throw notLeader();
    return {
      url: new URL(this.connection.server).origin.replace(/^http/, 'ws') + this.prefix + path,
      agent: createAgent(this.connection, credentials, { signal: this.closing.signal }),
      headers: this.commonHeaders(credentials),
    };
  }

  /** Fails every request in flight, and all later ones. */
  close(): void {
    this.closing.abort();
  }

  private async observedAttempt(call: ApiRequest, body: Buffer | undefined, credentials: Credentials): Promise<Reply> {
    const startedAt = this.clock.monotonic();
    let code = 0;
    try {
      const reply = await this.attempt(call, body, credentials);
      code = reply.code;
      return reply;
    } finally {
      this.options.observe?.(call, code, this.clock.monotonic() - startedAt);
    }
  }

  private attempt(call: ApiRequest, body: Buffer | undefined, credentials: Credentials): Promise<Reply> {
    const { timeoutMs = 30_000, warn } = this.options;
    const isRead = call.method === 'GET';
    return new Promise((resolve, reject) => {
      const request = this.open(call, credentials, {
        ...(isRead ? { 'accept-encoding': 'gzip' } : { 'content-length': body?.length ?? 0 }),
        ...(body && { 'content-type': call.contentType ?? 'application/json' }),
      });
      const fail = (error: unknown): void => {
        stopTimer();
        reject(error instanceof KubeError ? error : this.unreachable(error));
      };
      const stopTimer = this.clock.after(timeoutMs, () => {
        this.abandon(request);
        fail(new Error(`no answer within ${timeoutMs / 1000} s`));
      });
      request.on('error', fail).on('response', (response) => {
        const { statusCode: code = 0, headers } = response;
        const chunks: Buffer[] = [];
        response.on('error', fail).on('data', (chunk: Buffer) => chunks.push(chunk));
        response.on('end', () => {
          stopTimer();
          try {
            if (warn) for (const warning of warningsOf(headers.warning ?? '')) warn(warning);
            const bytes = Buffer.concat(chunks);
            const text = (headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes).toString();
            resolve({ code, headers, text });
          } catch (error) {
            fail(error);
          }
        });
      });
      // Connecting can take long, and the lease can expire meanwhile. Node sends nothing before `end`, so the lease is
      // checked once the socket is ready, in the same tick as the write.
      this.whenConnected(request, () => {
        if (isRead || this.mayWrite()) request.end(body);
        else request.destroy(notLeader());
      });
    });
  }

  /** Starts a request, and sends nothing yet. */
  private open(call: ApiRequest, credentials: Credentials, more?: http.OutgoingHttpHeaders): http.ClientRequest {
    if (this.closing.signal.aborted) throw this.unreachable(this.closing.signal.reason);
    const { method, path, accept = 'application/json' } = call;
    const agent = this.agentFor(credentials);
    const headers = { accept, ...more, ...this.commonHeaders(credentials) };
    const options = { ...this.address, method, path: this.prefix + path, headers, agent };
    try {
      return (this.isSecure ? https : http)
        .request({ ...options, maxHeaderSize: MAX_HEADER_BYTES })
        .on('socket', (socket) => socket.off('data', destroySocket));
    } catch (error) {
      // The path or a header has an invalid character.
      throw this.unreachable(error);
    }
  }

  private get isSecure(): boolean {
    return this.address.protocol === 'https:';
  }

  private whenConnected(request: http.ClientRequest, callback: () => void): void {
    request.on('socket', (socket) => {
      if (request.reusedSocket) callback();
      else socket.once(this.isSecure ? 'secureConnect' : 'connect', callback);
    });
  }

  /** A client certificate belongs to the connection, so a new certificate needs a new agent. */
  private agentFor(credentials: Credentials): http.Agent {
    if (!this.pool || this.pool.cert !== credentials.cert) {
      this.closeIdleSockets();
      const settings = { keepAlive: true, timeout: IDLE_TIMEOUT_MS, signal: this.closing.signal };
      const agent = createAgent(this.connection, credentials, settings);
      // Data on an idle socket, such as a proxy's 408, means that the peer is about to close it.
      agent.on('free', (socket: Duplex) => socket.off('data', destroySocket).on('data', destroySocket));
      this.pool = { agent, cert: credentials.cert };
    }
    return this.pool.agent;
  }

  /** Ends a request that timed out. If its connection died without notice, the idle ones probably did too. */
  private abandon(request: http.ClientRequest): void {
    request.destroy();
    this.closeIdleSockets();
  }

  private closeIdleSockets(): void {
    for (const socket of Object.values(this.pool?.agent.freeSockets ?? {}).flat()) socket?.destroy();
  }

  private mayWrite(): boolean {
    return this.options.mayWrite?.() ?? true;
  }

  private commonHeaders({ authorization }: Credentials): http.OutgoingHttpHeaders {
    return {
      'user-agent': this.options.fieldManager,
      ...(authorization && { authorization }),
      ...this.connection.headers,
    };
  }

  private unreachable(cause: unknown): KubeError {
    const { server, proxy } = this.connection;
    const route = proxy ? `${server} through the proxy ${proxy.origin}` : server;
    const reason = this.closing.signal.aborted ? 'the client is closed' : describeFailure(cause);
    return new KubeError(
      { reason: 'Unreachable', message: `cannot reach the cluster at ${route}: ${reason}` },
      { cause },
    );
  }
}

function notLeader(): KubeError {
  return new KubeError({ reason: 'NotLeader', message: 'this replica does not hold the lease' });
}

function destroySocket(this: Duplex): void {
  this.destroy();
}

/** Node words a connection that closes too early as "aborted" or "socket hang up". */
function describeFailure(error: unknown): string {
  const message = messageOf(error).trim();
  return message === 'aborted' || message === 'socket hang up' ? 'the connection was closed' : message;
}

function wasConnectionReset(error: unknown): boolean {
  const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
  return code === 'ECONNRESET' || code === 'EPIPE';
}

function retryAfterMs({ method }: ApiRequest, { code, headers }: Reply, attempt: number): number | undefined {
  const requestedMs = Number(headers['retry-after']) * 1000;
  if ((code === 429 || (code === 503 && requestedMs >= 0)) && attempt < MAX_THROTTLED_ATTEMPTS) {
    return Math.min(requestedMs || 0, LONGEST_RETRY_AFTER_MS) + backoffMs(attempt, 50, 5000);
  }
  if (method === 'GET' && code >= 500 && attempt < MAX_READ_ATTEMPTS) return backoffMs(attempt, 200, 1000);
  return undefined;
}

function warningsOf(header: string): string[] {
  // Node decodes headers as Latin-1, and the API server writes UTF-8.
  const decoded = Buffer.from(header, 'latin1').toString();
  return [...decoded.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)].map(([, text = '']) => text.replace(/\\(.)/g, '$1'));
}
