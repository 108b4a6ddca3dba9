// The hono setup that the hub and the allocation endpoint share. Importing it loads Node's fetch classes, which cost
// about 6 MiB, so a process that serves only probes and metrics uses `textServer` instead.
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import type { IncomingMessage, ServerResponse } from 'node:http';

/** `c.env` holds Node's own request and response. `Variables` are the values of `c.get` and `c.set`. */
export interface HttpEnv<Variables extends object = object> {
  Bindings: HttpBindings;
  Variables: Variables;
}

export type HttpListener = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Paths are not percent-decoded. Kubernetes names need no escaping, so each object has exactly one URL. */
export function createApp<Variables extends object = object>(): Hono<HttpEnv<Variables>> {
  // hono decodes path parameters once, so each "%" is escaped once more here.
  return new Hono({ getPath: ({ url }) => new URL(url).pathname.replaceAll('%', '%25') });
}

/** `onMalformed` responds when the Host header and the request target do not form a URL, so that no route can run. */
export function requestListener<Variables extends object>(
  app: Hono<HttpEnv<Variables>>,
  onMalformed: () => Response | Promise<Response>,
): HttpListener {
  return getRequestListener(app.fetch, { hostname: 'localhost', errorHandler: onMalformed });
}

/** Undefined without an Authorization header, and empty if the header holds no bearer token. */
export function bearerTokenOf({ headers: { authorization } }: IncomingMessage): string | undefined {
  return authorization === undefined ? undefined : (/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '');
}

export interface BodyLimit {
  readonly maxBytes: number;
  readonly tooLarge: () => Error;
  /** The client disconnected before it had sent the whole body. */
  readonly incomplete: () => Error;
}

/**
 * Reads the body from Node's stream. hono's `bodyLimit` and `c.req.json()` go through web streams, which more than
 * double the CPU time of a small request and add 9 MiB under load.
 */
export function readBody<Variables extends object>(c: Context<HttpEnv<Variables>>, limit: BodyLimit): Promise<Buffer> {
  const { incoming } = c.env;
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    incoming.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length > limit.maxBytes) reject(limit.tooLarge());
      else chunks.push(chunk);
    });
    incoming.on('end', () => resolve(Buffer.concat(chunks)));
    incoming.on('error', () => reject(limit.incomplete()));
  });
}
