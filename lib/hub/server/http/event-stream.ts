import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import type { ServerResponse } from 'node:http';
import type { Clock } from '../../../runtime/clock';
import type { Logger } from '../../../runtime/log';
import type { Caller } from '../auth/authenticator';
import { LIMITS } from '../limits';
import type { HubContext } from './context';
import { HttpError } from './http-error';

/** A stream that ends with more than this unsent is disconnected, not flushed. */
const MAX_FLUSH_BYTES = 2 ** 20;

/** Adds heartbeats, an `end` event and a write timeout to hono's server-sent events. */
export class EventStream {
  private readonly closing = new AbortController();
  readonly closed: AbortSignal = this.closing.signal;
  /** The size of the event data that the client has not read yet. */
  backlogBytes = 0;
  /** Resolves once every event so far has been written, or the client has disconnected. */
  flushed: Promise<void> = Promise.resolve();
  private stopHeartbeat = (): void => {};

  constructor(
    private readonly sse: SSEStreamingApi,
    private readonly disconnect: () => void,
    private readonly clock: Clock,
  ) {
    sse.onAbort(() => this.closing.abort());
    this.closed.addEventListener('abort', () => this.stopHeartbeat());
    this.scheduleHeartbeat();
  }

  /** Resolves when the client can take more. JSON has no line breaks, so the data cannot inject an event. */
  send(event: string, value: unknown, id?: string): Promise<void> {
    if (this.closed.aborted) return Promise.resolve();
    const data = JSON.stringify(value);
    const cancelTimeout = this.clock.after(LIMITS.writeTimeoutMs, this.disconnect);
    this.backlogBytes += data.length;
    this.flushed = this.sse.writeSSE({ event, data, id }).then(() => {
      cancelTimeout();
      this.backlogBytes -= data.length;
    });
    return this.flushed;
  }

  end(error?: HttpError): void {
    if (this.closed.aborted) return;
    const isFarBehind = this.backlogBytes > MAX_FLUSH_BYTES;
    void this.send('end', error ? { error } : {}).then(() => this.sse.close());
    this.closing.abort();
    if (isFarBehind) this.disconnect();
  }

  private scheduleHeartbeat(): void {
    this.stopHeartbeat = this.clock.after(LIMITS.heartbeatMs, () => {
      void this.send('heartbeat', {});
      this.scheduleHeartbeat();
    });
  }
}

/** Tracks the open event streams and log reads, and enforces their limits. */
export class StreamRegistry {
  /** The values of both maps are caller ids. */
  private readonly open = new Map<EventStream, string>();
  private readonly reads = new Map<ServerResponse, string>();

  constructor(
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  get size(): number {
    return this.open.size;
  }

  /** Responds with the events that `produce` sends. The stream also ends when the caller's session or token does. */
  respond(c: HubContext, caller: Caller, produce: (stream: EventStream) => Promise<void>): Response {
    const own = [...this.open.values()].filter((id) => id === caller.id).length;
    if (own >= LIMITS.streamsPerCaller || this.size >= LIMITS.streams) {
      const whose = own >= LIMITS.streamsPerCaller ? `${caller.id} has ${own}` : `the hub has ${this.size}`;
      throw new HttpError('RateLimited', `${whose} watches and logs open, which is the limit; close one first`);
    }
    const { outgoing } = c.env;
    const response = streamSSE(c, async (sse) => {
      const stream = new EventStream(sse, () => outgoing.destroy(), this.clock);
      this.track(stream, caller);
      // hono notices a disconnect only after it has begun to send the response.
      if (outgoing.destroyed) sse.abort();
      else outgoing.once('close', () => sse.abort());
      try {
        await produce(stream);
        await stream.flushed;
      } catch (error) {
        this.log.error('Cannot answer a request', { route: c.get('route'), error });
        outgoing.destroy();
      }
    });
    response.headers.set('content-type', 'text/event-stream; charset=utf-8');
    response.headers.set('cache-control', 'no-store');
    // Turns off response buffering in nginx.
    response.headers.set('x-accel-buffering', 'no');
    // Node sets this itself, according to what the client asked for.
    response.headers.delete('connection');
    return response;
  }

  /** Counts a log that is sent as one response against the caller's limit, until that response has been sent. */
  startRead({ env: { outgoing } }: HubContext, { id }: Caller): void {
    const own = [...this.reads.values()].filter((other) => other === id).length;
    if (own >= LIMITS.logReadsPerCaller) {
      throw new HttpError('RateLimited', `${id} is reading ${own} logs, which is the limit; wait for one to end`);
    }
    if (outgoing.destroyed) return;
    this.reads.set(outgoing, id);
    outgoing.once('close', () => this.reads.delete(outgoing));
  }

  endAll(): void {
    for (const stream of this.open.keys())
      stream.end(new HttpError('Unavailable', 'the hub is stopping; connect again'));
  }

  private track(stream: EventStream, caller: Caller): void {
    const signedOut = (): void =>
      stream.end(new HttpError('Unauthenticated', 'the session or token has ended; sign in again'));
    this.open.set(stream, caller.id);
    caller.ended.addEventListener('abort', signedOut);
    stream.closed.addEventListener('abort', () => {
      this.open.delete(stream);
      caller.ended.removeEventListener('abort', signedOut);
    });
    if (caller.ended.aborted) signedOut();
  }
}
