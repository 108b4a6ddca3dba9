import { createServer, type RequestListener, type Server as HttpServer } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { type Logger, messageOf } from './log';

export interface ListenAddress {
  /** @default - every interface */
  readonly host?: string | undefined;
  /** 0 takes any free port. */
  readonly port: number;
}

/** Starts listening, and logs the port, which is how a caller that passed port 0 finds it. */
export async function listen(
  server: Server,
  name: string,
  { host, port }: ListenAddress,
  log: Logger,
): Promise<number> {
  await new Promise<void>((resolve, reject) => {
    server.once('error', (cause) => reject(new Error(`cannot serve ${name}: ${messageOf(cause)}`, { cause })));
    server.listen({ host, port }, resolve);
  });
  server.on('error', (error) => log.warn('Cannot accept a connection', { listener: name, error }));
  const bound = (server.address() as AddressInfo).port;
  log.info('Listening', { listener: name, port: bound });
  return bound;
}

/** Loads a listener at the first request, since hono costs start-up time and memory, and many clusters never call. */
export function lazyListener(load: () => Promise<RequestListener>): RequestListener {
  let loaded: Promise<RequestListener> | undefined;
  return (request, response) => {
    loaded ??= load();
    // A caller that disconnected meanwhile must not be given a server.
    void loaded.then((listener) => request.socket.destroyed || listener(request, response));
  };
}

export interface TextResponse {
  /** @default 200 */
  readonly code?: number;
  readonly text: string;
}

/** Serves plain text, such as probes and metrics. */
export function textServer(pages: Record<string, () => TextResponse | Promise<TextResponse>>, log: Logger): HttpServer {
  const byPath = new Map(Object.entries(pages));
  const answer = async (path: string): Promise<TextResponse> => {
    try {
      return (await byPath.get(path)?.()) ?? { code: 404, text: 'not found\n' };
    } catch (error) {
      log.error('Cannot answer a request', { path, error });
      return { code: 500, text: `${messageOf(error)}\n` };
    }
  };
  return createServer((request, response) => {
    void answer(request.url?.split('?')[0] ?? '').then(({ code = 200, text }) =>
      response.writeHead(code, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(text),
    );
  });
}
