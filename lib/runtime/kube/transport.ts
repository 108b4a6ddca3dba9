import { setMaxListeners } from 'node:events';
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { gunzipSync } from 'node:zlib';
import { backoffMs, type Clock, systemClock } from '../clock';
import { messageOf } from '../log';
import { type Rate, TokenBucket } from '../token-bucket';
import type { Connection, Credentials } from './connection';
import { errorOfReply, hasCode, KubeError } from './error';
import { formatRequest, type Headers } from './http/messages';
import { Pool } from './http/pool';

export interface Call {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With its query. */
  readonly path: string;
  readonly body?: unknown;
  /** @default JSON.stringify */
  readonly encode?: ((body: unknown) => string) | undefined;
  /** @default 'application/json' */
  readonly contentType?: string;
  /** @default 'application/json' */
  readonly accept?: string;
  /** Names what is called in metrics, such as `pods/status`. */
  readonly resource?: string;
  /** Off where 429 is an answer and not throttling, as for an eviction. @default true */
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
  /** Asked at the last moment before each write is sent, retries included. */
  readonly mayWrite?: () => boolean;
  /** Told of every attempt; the code is 0 when there was no answer. */
  readonly observe?: (call: Call, code: number, durationMs: number) => void;
  /** Told of the API server's warnings, which carry those of webhooks. */
  readonly warn?: (warning: string) => void;
}

interface Reply {
  readonly code: number;
  readonly headers: Headers;
  readonly text: string;
}

/** Each request in flight takes a connection, so a burst of a thousand must wait its turn. */
const MAX_IN_FLIGHT = 32;
const MAX_THROTTLED_ATTEMPTS = 10;
const MAX_READ_ATTEMPTS = 3;
const LONGEST_RETRY_AFTER_MS = 60_000;

/** HTTP to one API server: credentials, connections, limits and retries. */
export class Transport {
  private readonly clock: Clock;
  private readonly pool: Pool;
  private readonly bucket: TokenBucket | undefined;
  private readonly host: string;
  private readonly prefix: string;
  private readonly closing = new AbortController();
  private readonly waiting: (() => void)[] = [];
  private inFlight = 0;

  constructor(
    private readonly connection: Connection,
    private readonly options: TransportOptions,
  ) {
    const url = new URL(connection.server);
    this.host = url.host;
    this.prefix = url.pathname.replace(/\/+$/, '');
    this.clock = options.clock ?? systemClock;
    this.pool = new Pool(connection);
    this.bucket = options.rate && new TokenBucket(options.rate, this.clock);
    setMaxListeners(0, this.closing.signal);
  }

  /** The body of a successful reply. A write that got no answer is not repeated, since it may have happened. */
  async send(call: Call): Promise<string> {
    const body = call.body === undefined ? undefined : (call.encode ?? JSON.stringify)(call.body);
    let refused: Credentials | undefined;
    for (let attempt = 1; ; attempt++) {
      const limitMs = this.bucket?.reserve();
      if (limitMs) await this.clock.sleep(limitMs, this.closing.signal);
      const credentials = await this.connection.credentials(refused);
      let reply: Reply;
      try {
        reply = await this.inTurn(call, body, credentials);
      } catch (error) {
        if (call.method === 'GET' && attempt < MAX_READ_ATTEMPTS && wasCutOff(error)) continue;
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

  /** Hands over each line of a long reply. Resolves when it ends, is aborted, or has been silent for `silenceMs`. */
  async stream(
    path: string,
    { silenceMs, signal }: { silenceMs: number; signal: AbortSignal },
    onLine: (line: string) => void,
  ): Promise<'ended' | 'silent'> {
    const credentials = await this.connection.credentials();
    if (signal.aborted || this.closing.signal.aborted) return 'ended';
    let [code, rest] = [0, ''];
    let cancel: (() => void) | undefined;
    let abort = (): void => {};
    let silence: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve, reject) => {
        const decoder = new StringDecoder();
        const leave = (end: 'ended' | 'silent'): void => (cancel?.(), resolve(end));
        signal.addEventListener('abort', (abort = () => leave('ended')));
        silence = setTimeout(() => (this.pool.dropIdle(), leave('silent')), silenceMs);
        cancel = this.pool.send(credentials, {
          request: () => this.format({ method: 'GET', path }, credentials),
          head: (status) => (code = status),
          body: (bytes) => {
            silence?.refresh();
            const text = decoder.write(bytes);
            if (code !== 200 || !text.includes('\n')) return void (rest += text);
            const lines = (rest + text).split('\n');
            rest = lines.pop() ?? '';
            try {
              for (const line of lines) if (line) onLine(line);
            } catch (error) {
              reject(error);
              // No later line may be handed over, even of this read.
              throw error;
            }
          },
          end: () => (code === 200 ? resolve('ended') : reject(errorOfReply(code, rest, `GET ${path}`))),
          fail: (error) => reject(this.unreachable(error)),
        });
      });
    } catch (error) {
      // So that the caller's next attempt has fresh credentials.
      if (hasCode(error, 401)) await this.connection.credentials(credentials);
      throw error;
    } finally {
      signal.removeEventListener('abort', abort);
      clearTimeout(silence);
    }
  }

  /** What a WebSocket client needs to reach a path. That counts as a write. */
  async upgrade(path: string): Promise<{ url: string; agent: Agent; headers: OutgoingHttpHeaders }> {
    const credentials = await this.connection.credentials();
    this.fence();
    const { authorization } = credentials;
    return {
      url: new URL(this.connection.server).origin.replace(/^http/, 'ws') + this.prefix + path,
      agent: this.pool.agentFor(credentials),
      headers: {
        'user-agent': this.options.fieldManager,
        ...(authorization && { authorization }),
        ...this.connection.headers,
      },
    };
  }

  /** Fails every request under way, and all later ones. */
  close(): void {
    this.closing.abort();
    this.pool.close();
  }

  private async inTurn(call: Call, body: string | undefined, credentials: Credentials): Promise<Reply> {
    if (this.inFlight < MAX_IN_FLIGHT) this.inFlight++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    const startedAt = this.clock.monotonic();
    let code = 0;
    try {
      const reply = await this.exchange(call, body, credentials);
      code = reply.code;
      return reply;
    } finally {
      this.options.observe?.(call, code, this.clock.monotonic() - startedAt);
      const next = this.waiting.shift();
      if (next) next();
      else this.inFlight--;
    }
  }

  private exchange(call: Call, body: string | undefined, credentials: Credentials): Promise<Reply> {
    const { timeoutMs = 30_000, warn } = this.options;
    return new Promise((resolve, reject) => {
      if (this.closing.signal.aborted) throw this.unreachable(new Error('the client is closed'));
      let reply: Omit<Reply, 'text'>;
      const chunks: Buffer[] = [];
      let stopTimer: (() => void) | undefined;
      let hasFailed = false;
      const fail = (error: unknown): void => {
        hasFailed = true;
        stopTimer?.();
        reject(error instanceof KubeError ? error : this.unreachable(error));
      };
      const cancel = this.pool.send(credentials, {
        request: () => {
          // Connecting can take long, and the process can be frozen meanwhile; so ask only once the way is clear.
          if (call.method !== 'GET') this.fence();
          return this.format(call, credentials, body, call.method === 'GET' ? 'gzip' : undefined);
        },
        head: (code, headers) => (reply = { code, headers }),
        body: (bytes) => chunks.push(Buffer.from(bytes)),
        end: () => {
          stopTimer?.();
          const { code, headers } = reply;
          try {
            if (warn) for (const warning of warningsOf(headers.get('warning') ?? '')) warn(warning);
            const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
            const text = (headers.get('content-encoding') === 'gzip' ? gunzipSync(bytes) : bytes).toString();
            resolve({ code, headers, text });
          } catch (error) {
            fail(error);
          }
        },
        fail,
      });
      const giveUp = (): void => {
        this.pool.dropIdle();
        cancel();
        fail(new Error(`no answer within ${timeoutMs / 1000} s`));
      };
      // Not before, since sending may fail or throw at once, and a timer left behind keeps a command from exiting.
      if (!hasFailed) stopTimer = this.clock.after(timeoutMs, giveUp);
    });
  }

  private fence(): void {
    if (this.options.mayWrite?.() === false) {
      throw new KubeError({ reason: 'NotLeader', message: 'this replica does not hold the lease' });
    }
  }

  private format(call: Call, { authorization }: Credentials, body?: string, acceptEncoding?: string): string {
    const { method, accept = 'application/json', contentType = 'application/json' } = call;
    const headers = {
      host: this.host,
      accept,
      'accept-encoding': acceptEncoding,
      'content-type': body === undefined ? undefined : contentType,
      'user-agent': this.options.fieldManager,
      authorization: authorization || undefined,
      ...this.connection.headers,
    };
    return formatRequest({ method, path: this.prefix + call.path, headers, body });
  }

  private unreachable(cause: unknown): KubeError {
    const message = `cannot reach the cluster at ${this.connection.server}: ${messageOf(cause).trim()}`;
    return new KubeError({ reason: 'Unreachable', message }, { cause });
  }
}

function wasCutOff(error: unknown): boolean {
  const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
  return code === 'ECONNRESET' || code === 'EPIPE';
}

function retryAfterMs({ method }: Call, { code, headers }: Reply, attempt: number): number | undefined {
  const askedMs = Number(headers.get('retry-after')) * 1000;
  if ((code === 429 || (code === 503 && askedMs >= 0)) && attempt < MAX_THROTTLED_ATTEMPTS) {
    return Math.min(askedMs || 0, LONGEST_RETRY_AFTER_MS) + backoffMs(attempt, 50, 5000);
  }
  if (method === 'GET' && code >= 500 && attempt < MAX_READ_ATTEMPTS) return backoffMs(attempt, 200, 1000);
  return undefined;
}

function warningsOf(header: string): string[] {
  return [...header.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)].map(([, text = '']) => text.replace(/\\(.)/g, '$1'));
}
