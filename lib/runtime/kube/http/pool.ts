import { setMaxListeners } from 'node:events';
import type { Agent } from 'node:http';
import type { Socket } from 'node:net';
import type { Connection, Credentials } from '../connection';
import { Dialer } from './dialer';
import { type Receiver, ResponseReader } from './messages';

/** One request and its answer. It ends with `end` or with `fail`, unless it is cancelled. */
export interface Exchange extends Receiver {
  /** Called when a connection is ready, and sent in the same turn. What it throws goes to `fail`. */
  request(): string;
  end(): void;
  fail(error: unknown): void;
}

interface Line {
  readonly dialer: Dialer;
  readonly dialling: AbortController;
  socket?: Socket;
  busy?: { readonly exchange: Exchange; readonly reader: ResponseReader } | undefined;
  usableUntilMs: number;
}

/** Under the API server's 90 s, so that it never closes a connection just as we reuse it. */
const IDLE_MS = 60_000;

/**
 * The kept-alive connections to one API server. It reads sockets directly: with Node's own client, the streams and
 * events around each request and each line of a watch were the largest part of a manager's work.
 */
export class Pool {
  private dialer: Dialer | undefined;
  private readonly lines = new Set<Line>();
  /** The most recently used is last. */
  private idle: Line[] = [];
  private readonly closing = new AbortController();

  constructor(private readonly connection: Connection) {
    setMaxListeners(0, this.closing.signal);
  }

  /** Returns the function that cancels the exchange, which does nothing once it has ended. */
  send(credentials: Credentials, exchange: Exchange): () => void {
    const dialer = this.dialerFor(credentials);
    if (performance.now() >= (this.idle.at(-1)?.usableUntilMs ?? Infinity)) this.dropIdle();
    const line = this.idle.pop() ?? { dialer, dialling: new AbortController(), usableUntilMs: 0 };
    const busy = (line.busy = { exchange, reader: new ResponseReader(exchange) });
    if (line.socket) this.write(line, line.socket.ref());
    else void this.connect(line);
    return () => void (line.busy === busy && this.drop(line));
  }

  agentFor(credentials: Credentials): Agent {
    return this.dialerFor(credentials).agent(this.closing.signal);
  }

  /** After one connection has died in silence, those that sat idle beside it are not to be trusted. */
  dropIdle(): void {
    for (const line of this.idle.splice(0)) this.drop(line);
  }

  /** Fails every exchange under way. */
  close(): void {
    this.closing.abort();
    for (const line of this.lines) this.drop(line)?.fail(new Error('the client is closed'));
  }

  /** A client certificate belongs to the connection, so a new one takes new connections. */
  private dialerFor(credentials: Credentials): Dialer {
    if (!this.dialer || this.dialer.cert !== credentials.cert) {
      this.dropIdle();
      this.dialer = new Dialer(this.connection, credentials);
    }
    return this.dialer;
  }

  private async connect(line: Line): Promise<void> {
    const fail = (error: unknown): void => this.drop(line)?.fail(error);
    this.lines.add(line);
    try {
      line.socket = await line.dialer.dial(line.dialling.signal, (bytes) => this.read(line, bytes));
    } catch (error) {
      return fail(error);
    }
    const closed = (): void => {
      if (line.busy?.reader.endsWithClose) this.drop(line)?.end();
      else fail(Object.assign(new Error('the connection was closed'), { code: 'ECONNRESET' }));
    };
    this.write(line, line.socket.on('error', fail).on('end', closed).on('close', closed));
  }

  private write(line: Line, socket: Socket): void {
    try {
      if (line.busy) socket.write(line.busy.exchange.request());
      else socket.destroy();
    } catch (error) {
      this.drop(line)?.fail(error);
    }
  }

  private read(line: Line, bytes: Buffer): void {
    const { busy, socket } = line;
    try {
      if (!busy || !socket) throw new Error('it spoke before it was asked');
      busy.reader.read(bytes);
    } catch (error) {
      return this.drop(line)?.fail(error);
    }
    if (line.busy !== busy || !busy.reader.complete) return;
    if (busy.reader.reusable && socket.writableLength === 0 && line.dialer === this.dialer) {
      line.busy = undefined;
      line.usableUntilMs = performance.now() + Math.min(IDLE_MS, (busy.reader.keptSeconds - 1) * 1000);
      this.idle.push(line);
      socket.unref();
    } else {
      this.drop(line);
    }
    busy.exchange.end();
  }

  /** Closes a connection, and returns the exchange that it leaves unfinished. */
  private drop(line: Line): Exchange | undefined {
    const { busy, socket } = line;
    line.busy = undefined;
    if (socket) socket.destroy();
    else line.dialling.abort();
    this.lines.delete(line);
    this.idle = this.idle.filter((other) => other !== line);
    return busy?.exchange;
  }
}
