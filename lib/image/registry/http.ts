import { request as plainRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as secureRequest } from 'node:https';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parsedJson } from '../../support/json';
import type { Content } from '../oci';

const SILENCE_MS = 120_000;
const MAX_REDIRECTS = 8;
const MAX_ATTEMPTS = 4;
const MAX_PAUSE_MS = 30_000;
/** What the distribution spec asks registries to accept as a manifest. */
export const MAX_DOCUMENT_BYTES = 4 << 20;

export interface Request {
  readonly method: 'GET' | 'HEAD' | 'POST' | 'PUT';
  readonly url: URL;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: Pick<Content, 'mediaType' | 'size' | 'read'>;
  /** Sent to that origin alone, wherever a redirect leads. */
  readonly secret?: { readonly origin: string; readonly authorization: string } | undefined;
  /** The body holds a credential, so it must not follow a redirect to another origin. */
  readonly bodyIsSecret?: boolean;
}

export interface Response {
  readonly status: number;
  /** After redirects. */
  readonly url: URL;
  readonly message: IncomingMessage;
}

/** A failure that may pass. */
class TransientError extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}

function networkFailure(url: URL, cause: NodeJS.ErrnoException): Error {
  const text = `cannot reach ${url.host}: ${cause.message || cause.code}`;
  if (['ECONNRESET', 'EPIPE', 'EAI_AGAIN'].includes(cause.code ?? '')) return new TransientError(text);
  const remedy = /CERT|SIGNATURE/.test(cause.code ?? '') ? '; name its CA certificate in NODE_EXTRA_CA_CERTS' : '';
  return new Error(text + remedy, { cause });
}

function exchange(url: URL, { method, headers, body, secret }: Request): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const outgoing = (url.protocol === 'http:' ? plainRequest : secureRequest)(url, {
      method,
      timeout: SILENCE_MS,
      headers: {
        'user-agent': 'shardkit',
        ...headers,
        ...(body && { 'content-type': body.mediaType, 'content-length': body.size }),
        ...(secret?.origin === url.origin && { authorization: secret.authorization }),
      },
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error(`no answer for ${SILENCE_MS / 1000} s`)));
    outgoing.on('error', (cause) => reject(networkFailure(url, cause)));
    outgoing.on('response', (message) => {
      // A refusal may come before the whole body has gone, and the rest is then of no use.
      message.on('end', () => outgoing.writableEnded || outgoing.destroy());
      resolve(message);
    });
    if (!body) return void outgoing.end();
    const source = Readable.from(body.read(), { highWaterMark: 1 });
    source.on('error', (error) => {
      reject(error);
      outgoing.destroy();
    });
    outgoing.on('close', () => source.destroy());
    source.pipe(outgoing);
  });
}

/** Where a `Location` header points. A connection that was private stays so. */
export function locationOf({ url, message }: Response): URL {
  const { location } = message.headers;
  if (!location || !URL.canParse(location, url.href)) throw new Error(`${url.host} sent no usable Location header`);
  const next = new URL(location, url);
  if (next.protocol !== 'https:' && next.protocol !== url.protocol) {
    throw new Error(
      `${url.host} points to ${next.protocol}//${next.host}, which is not HTTPS; ` +
        'if the registry is behind a proxy, have the proxy set X-Forwarded-Proto',
    );
  }
  return next;
}

/** Sends a request and follows redirects. The caller must read or resume the response's message. */
export async function send(request: Request): Promise<Response> {
  let { url } = request;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const message = await exchange(url, request);
    const response = { status: message.statusCode ?? 0, url, message };
    if (![301, 302, 303, 307, 308].includes(response.status)) return response;
    message.resume();
    url = locationOf(response);
    if (request.bodyIsSecret && url.origin !== request.url.origin) {
      throw new Error(`${request.url.host} redirects the login to ${url.host}, and credentials are not sent on`);
    }
  }
  throw new Error(`${request.url.host} redirects more than ${MAX_REDIRECTS} times`);
}

/** The body, piece by piece, given up on once it passes `maxBytes`. */
export async function* bodyOf({ url, message }: Response, maxBytes: number): AsyncGenerator<Buffer> {
  let bytes = 0;
  try {
    for await (const piece of message as AsyncIterable<Buffer>) {
      if ((bytes += piece.length) > maxBytes) break;
      yield piece;
    }
  } catch (cause) {
    throw networkFailure(url, cause as Error);
  }
  if (bytes > maxBytes) throw new Error(`${url.host} sent more than the ${maxBytes} bytes expected`);
}

export async function collect(pieces: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const piece of pieces) all.push(piece);
  return Buffer.concat(all);
}

export async function jsonOf(response: Response): Promise<Record<string, unknown>> {
  const text = (await collect(bodyOf(response, MAX_DOCUMENT_BYTES))).toString();
  return { ...(parsedJson(text) as object) };
}

/** The error for a response that we did not want, with the registry's own reason if it gives one. */
export async function refusal(response: Response, doing: string, remedy?: string): Promise<Error> {
  const { status, url, message } = response;
  const { errors } = await jsonOf(response);
  const said: unknown = Array.isArray(errors) ? (errors[0] as { message?: unknown } | undefined)?.message : undefined;
  const reason = typeof said === 'string' ? said.slice(0, 300) : message.statusMessage;
  const text = `cannot ${doing}: ${url.host} answered ${status} (${reason})${remedy ? `; ${remedy}` : ''}`;
  if (![408, 429, 500, 502, 503, 504].includes(status)) return new Error(text);
  return new TransientError(text, Number(message.headers['retry-after']) * 1000 || 0);
}

export async function retrying<T>(attempt: () => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TransientError) || count === MAX_ATTEMPTS || error.retryAfterMs > MAX_PAUSE_MS)
        throw error;
      await sleep(Math.max(error.retryAfterMs, 200 * 3 ** (count - 1)));
    }
  }
}
