import { type IncomingMessage, type OutgoingHttpHeaders, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parsedJson } from '../../support/json';
import { proxyFor, tunnelTo } from '../../support/proxy';
import type { OciContent } from '../oci';

const IDLE_TIMEOUT_MS = 120_000;
const MAX_REDIRECTS = 8;
const MAX_ATTEMPTS = 4;
const MAX_RETRY_AFTER_MS = 30_000;
/** The manifest size that the OCI distribution spec asks registries to accept. */
export const MAX_DOCUMENT_BYTES = 4 << 20;

export interface RegistryRequest {
  readonly method: 'GET' | 'HEAD' | 'POST' | 'PUT';
  readonly url: URL;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: Pick<OciContent, 'mediaType' | 'size' | 'read'>;
  /** The Authorization header. It is sent to this origin only, even after a redirect. */
  readonly secret?: { readonly origin: string; readonly authorization: string } | undefined;
  /** The body holds a credential, so it must not follow a redirect to another origin. */
  readonly bodyIsSecret?: boolean;
}

export interface RegistryResponse {
  readonly status: number;
  /** The final URL, after redirects. */
  readonly url: URL;
  readonly message: IncomingMessage;
}

/** A failure that is worth retrying. */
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

function networkFailure(url: URL, cause: NodeJS.ErrnoException, proxy?: string): Error {
  const text = `cannot reach ${url.host}${proxy ? ` through the proxy ${proxy}` : ''}: ${cause.message || cause.code}`;
  if (['ECONNRESET', 'EPIPE', 'EAI_AGAIN'].includes(cause.code ?? '')) return new TransientError(text);
  const remedy = /CERT|SIGNATURE/.test(cause.code ?? '') ? '; name its CA certificate in NODE_EXTRA_CA_CERTS' : '';
  return new Error(text + remedy, { cause });
}

function sendOnce(
  url: URL,
  { method, headers, body, secret }: RegistryRequest,
  env: NodeJS.ProcessEnv,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    // Plain HTTP is for loopback only, which no proxy serves.
    const proxy = url.protocol === 'https:' ? proxyFor(url.href, undefined, env) : undefined;
    const tunnel = proxy ? tunnelTo(url.href, proxy) : undefined;
    const outgoing = (url.protocol === 'http:' ? plainRequest : secureRequest)(url, {
      method,
      agent: tunnel?.createAgent({ timeout: IDLE_TIMEOUT_MS }),
      timeout: IDLE_TIMEOUT_MS,
      headers: {
        'user-agent': 'shardkit',
        ...headers,
        ...(body && { 'content-type': body.mediaType, 'content-length': body.size }),
        ...(secret?.origin === url.origin && { authorization: secret.authorization }),
      },
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error(`no answer for ${IDLE_TIMEOUT_MS / 1000} s`)));
    outgoing.on('error', (cause) => reject(networkFailure(url, cause, tunnel?.origin)));
    outgoing.on('response', (message) => {
      // An error response may arrive before the whole body has been sent. Then stop sending it.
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

/** Resolves the `Location` header, and refuses a downgrade from HTTPS. */
export function locationOf({ url, message }: RegistryResponse): URL {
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
export async function send(request: RegistryRequest, env: NodeJS.ProcessEnv): Promise<RegistryResponse> {
  let { url } = request;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const message = await sendOnce(url, request, env);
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

/** Streams the response body. Throws if it is larger than `maxBytes`. */
export async function* bodyOf({ url, message }: RegistryResponse, maxBytes: number): AsyncGenerator<Buffer> {
  let bytes = 0;
  try {
    for await (const chunk of message as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      yield chunk;
    }
  } catch (cause) {
    throw networkFailure(url, cause as Error);
  }
  if (bytes > maxBytes) throw new Error(`${url.host} sent more than the ${maxBytes} bytes expected`);
}

export async function collect(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

export async function jsonOf(response: RegistryResponse): Promise<Record<string, unknown>> {
  const text = (await collect(bodyOf(response, MAX_DOCUMENT_BYTES))).toString();
  return { ...(parsedJson(text) as object) };
}

/** The error for an unexpected status, with the registry's own reason if it gives one. */
export async function responseError(response: RegistryResponse, action: string, remedy?: string): Promise<Error> {
  const { status, url, message } = response;
  const { errors } = await jsonOf(response);
  const detail: unknown = Array.isArray(errors) ? (errors[0] as { message?: unknown } | undefined)?.message : undefined;
  const reason = typeof detail === 'string' ? detail.slice(0, 300) : message.statusMessage;
  const text = `cannot ${action}: ${url.host} answered ${status} (${reason})${remedy ? `; ${remedy}` : ''}`;
  if (![408, 429, 500, 502, 503, 504].includes(status)) return new Error(text);
  return new TransientError(text, Number(message.headers['retry-after']) * 1000 || 0);
}

export async function withRetries<T>(attempt: () => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TransientError) || count === MAX_ATTEMPTS || error.retryAfterMs > MAX_RETRY_AFTER_MS)
        throw error;
      await sleep(Math.max(error.retryAfterMs, 200 * 3 ** (count - 1)));
    }
  }
}
