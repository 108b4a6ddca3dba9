import type { ServerResponse } from 'node:http';
import type { Clock } from '../../../runtime/clock';
import type { Caller } from '../access/access';
import { LIMITS } from '../limits';
import { Rejection } from './rejection';

/** Server-sent events. It ends with its reader, its reader's credentials, or its reader's patience. */
export class EventStream {
  private readonly over = new AbortController();
  readonly closed: AbortSignal = this.over.signal;
  private draining: Promise<void> | undefined;
  private stopHeartbeat = (): void => {};

  constructor(
    private readonly response: ServerResponse,
    private readonly clock: Clock,
  ) {
    response.on('close', () => this.over.abort());
    this.closed.addEventListener('abort', () => this.stopHeartbeat());
    // The second header keeps nginx from holding events back.
    response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'x-accel-buffering': 'no' });
    response.flushHeaders();
    this.beat();
  }

  /** Resolves when the reader can take more. JSON holds no line break, so no text can pass for an event. */
  send(event: string, data: unknown, id?: string): Promise<void> {
    if (this.closed.aborted) return Promise.resolve();
    const text = `event: ${event}\n${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`;
    if (!this.response.write(text)) this.draining ??= this.drain();
    return this.draining ?? Promise.resolve();
  }

  /** Bytes written that the reader has not taken. */
  get backlogBytes(): number {
    return this.response.writableLength;
  }

  end(rejection?: Rejection): void {
    if (this.closed.aborted) return;
    const behind = this.backlogBytes > 2 ** 20;
    void this.send('end', rejection ? { error: rejection } : {});
    this.over.abort();
    if (behind) this.response.destroy();
    else this.response.end();
  }

  private drain(): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.clock.after(LIMITS.stalledMs, () => this.response.destroy());
      const done = (): void => {
        cancel();
        this.response.off('drain', done).off('close', done);
        this.draining = undefined;
        resolve();
      };
      this.response.on('drain', done).on('close', done);
    });
  }

  private beat(): void {
    this.stopHeartbeat = this.clock.after(LIMITS.heartbeatMs, () => {
      void this.send('heartbeat', {});
      this.beat();
    });
  }
}

/** The open streams, within their limits. */
export class Streams {
  private readonly open = new Map<EventStream, string>();
  private readonly reads = new Map<ServerResponse, string>();

  constructor(private readonly clock: Clock) {}

  get size(): number {
    return this.open.size;
  }

  start(response: ServerResponse, caller: Caller): EventStream {
    const own = [...this.open.values()].filter((id) => id === caller.id).length;
    if (own >= LIMITS.streamsPerCaller || this.size >= LIMITS.streams) {
      const whose = own >= LIMITS.streamsPerCaller ? `${caller.id} has ${own}` : `the hub has ${this.size}`;
      throw new Rejection('RateLimited', `${whose} watches and logs open, which is the limit; close one first`);
    }
    const stream = new EventStream(response, this.clock);
    const signedOut = (): void =>
      stream.end(new Rejection('Unauthenticated', 'the session or token has ended; sign in again'));
    this.open.set(stream, caller.id);
    caller.ended.addEventListener('abort', signedOut);
    stream.closed.addEventListener('abort', () => {
      this.open.delete(stream);
      caller.ended.removeEventListener('abort', signedOut);
    });
    if (response.destroyed) stream.end();
    if (caller.ended.aborted) signedOut();
    return stream;
  }

  /** Counts a large answer that is no stream, until it has been taken. */
  startRead(response: ServerResponse, { id }: Caller): void {
    const own = [...this.reads.values()].filter((other) => other === id).length;
    if (own >= LIMITS.logReadsPerCaller) {
      throw new Rejection('RateLimited', `${id} is reading ${own} logs, which is the limit; wait for one to end`);
    }
    if (response.destroyed) return;
    this.reads.set(response, id);
    response.once('close', () => this.reads.delete(response));
  }

  endAll(): void {
    for (const stream of this.open.keys())
      stream.end(new Rejection('Unavailable', 'the hub is stopping; connect again'));
  }
}
