import { createServer, type Http2Server } from 'node:http2';
import type { GrpcHandler } from './handler';

/** A gRPC server without TLS that loads its handler, and so the gRPC library, at the first request. */
export function lazyGrpcServer(load: () => Promise<GrpcHandler>): Http2Server {
  let handler: Promise<GrpcHandler> | undefined;
  return createServer((request, response) => {
    handler ??= load();
    void handler.then((handle) => handle(request, response));
  });
}
