import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import { Code, ConnectError, type Transport } from '@connectrpc/connect';
import { createGrpcTransport, Http2SessionManager } from '@connectrpc/connect-node';
import { createConnection } from 'node:net';
import { messageOf } from '../log';

export { Code as GrpcCode };

/** Unlike a `ConnectError`, its message has no prefix, so it can go into an event or a condition as it is. */
export class GrpcError extends Error {
  override readonly name = 'GrpcError';

  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export function hasGrpcCode(error: unknown, ...codes: Code[]): boolean {
  return error instanceof GrpcError && codes.includes(error.code);
}

export interface CallOptions {
  /** Also sent to the server as the call's deadline. @default 30000 */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal | undefined;
  readonly metadata?: Readonly<Record<string, string>>;
}

/** The kubelet's limit for CRI messages. */
const MAX_RESPONSE_BYTES = 16 * 2 ** 20;

/** Makes unary gRPC calls without TLS. It connects at the first call, and again at the first call after a failure. */
export class GrpcClient {
  private readonly sessions: Http2SessionManager;
  private readonly transport: Transport;

  /** The target is `host:port`, or a unix socket as `/path` or `unix:///path`. */
  constructor(
    private readonly target: string,
    readMaxBytes = MAX_RESPONSE_BYTES,
  ) {
    const path = /^(?:unix:(?:\/\/)?)?(\/.*)$/.exec(target)?.[1];
    const baseUrl = `http://${path ? 'localhost' : target.replace(/^http:\/\//, '')}`;
    this.sessions = new Http2SessionManager(
      baseUrl,
      {},
      path ? { createConnection: () => createConnection(path) } : {},
    );
    this.transport = createGrpcTransport({
      baseUrl,
      sessionManager: this.sessions,
      readMaxBytes,
      acceptCompression: [],
    });
  }

  /** Rejects with a `GrpcError`. */
  async call<Request extends DescMessage, Response extends DescMessage>(
    method: DescMethodUnary<Request, Response>,
    request: MessageInitShape<Request>,
    { timeoutMs = 30_000, signal, metadata }: CallOptions = {},
  ): Promise<MessageShape<Response>> {
    const path = `/${method.parent.typeName}/${method.name}`;
    const stop = new AbortController();
    const cancel = (): void => stop.abort(new GrpcError(Code.Canceled, `${path} was cancelled`));
    const timer = setTimeout(() => {
      stop.abort(new GrpcError(Code.DeadlineExceeded, `${path} got no answer within ${timeoutMs / 1000} s`));
    }, timeoutMs);
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    // gRPC allows eight digits. Connect's own timeout is always in milliseconds, so it cannot exceed 27 hours.
    const timeout = timeoutMs < 1e8 - 1 ? `${Math.ceil(timeoutMs)}m` : `${Math.ceil(timeoutMs / 1000)}S`;
    const headers = { ...metadata, 'grpc-timeout': timeout };
    try {
      return (await this.transport.unary(method, stop.signal, undefined, headers, request)).message;
    } catch (error) {
      stop.signal.throwIfAborted();
      throw this.errorFrom(ConnectError.from(error));
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** Closes the connection and fails the calls in progress. A later call connects again. */
  close(): void {
    this.sessions.abort();
  }

  /** Connect has several codes for a lost connection. Callers retry only on Unavailable, which gRPC specifies for it. */
  private errorFrom({ code, rawMessage, metadata, cause }: ConnectError): GrpcError {
    if (metadata.has('grpc-status') || code === Code.ResourceExhausted) return new GrpcError(code, rawMessage);
    return new GrpcError(Code.Unavailable, `cannot reach ${this.target}: ${messageOf(cause ?? rawMessage)}`);
  }
}
