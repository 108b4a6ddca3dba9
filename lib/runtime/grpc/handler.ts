import { ConnectError, type ConnectRouter, type Interceptor } from '@connectrpc/connect';
import { connectNodeAdapter } from '@connectrpc/connect-node';

/** A request listener for a server from `node:http2`. */
export type GrpcHandler = ReturnType<typeof connectNodeAdapter>;

const MAX_REQUEST_BYTES = 16 * 2 ** 20;

/** Connect would answer "internal error", but an error's message tells the caller which of its settings is wrong. */
const keepErrorMessage: Interceptor = (next) => (request) =>
  next(request).catch((error: unknown) => {
    throw ConnectError.from(error);
  });

/**
 * Serves the services that `routes` registers, over gRPC only. To add a service, write a .proto file next to its code
 * and run `npm run protos`. A method throws a `ConnectError` to choose the status code. Streams are async iterables.
 */
export function grpcHandler(routes: (router: ConnectRouter) => void, interceptors = [keepErrorMessage]): GrpcHandler {
  return connectNodeAdapter({
    routes,
    connect: false,
    grpcWeb: false,
    acceptCompression: [],
    readMaxBytes: MAX_REQUEST_BYTES,
    interceptors,
  });
}
