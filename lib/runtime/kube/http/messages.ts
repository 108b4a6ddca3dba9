// HTTP/1.1 as bytes, with no I/O.

/** By lower-case name. Repeats are joined with commas. */
export type Headers = ReadonlyMap<string, string>;

export interface Receiver {
  head(code: number, headers: Headers): void;
  /** The bytes are overwritten once this returns. */
  body(bytes: Buffer): void;
}

export interface Request {
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string | readonly string[] | undefined>>;
  readonly body?: string | undefined;
}

const LONGEST_HEAD = 256 * 1024;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const PATH = /^\/[!-~]*$/;
const VALUE = /^[\t -~\u0080-\uffff]*$/;
const STATUS_LINE = /^HTTP\/1\.([01]) ([1-9]\d\d)(?: |$)/;
const CHUNK_SIZE = /^([\da-f]{1,12})(?:[ \t;]|$)/i;

/** Throws on text that would end its line, and so could pass for a header or a request of its own. */
export function formatRequest({ method, path, headers, body = '' }: Request): string {
  if (!PATH.test(path)) throw new Error(`the path ${JSON.stringify(path)} has characters that must be escaped`);
  let text = `${method} ${path} HTTP/1.1\r\n`;
  for (const name in headers) {
    const values = headers[name] ?? [];
    for (const value of typeof values === 'string' ? [values] : values) {
      // The value may be a token, and so stays out of the message.
      if (!TOKEN.test(name) || !VALUE.test(value)) throw new Error(`the header ${JSON.stringify(name)} cannot be sent`);
      text += `${name}: ${value}\r\n`;
    }
  }
  return method === 'GET' ? `${text}\r\n` : `${text}content-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

const malformed = (what: string): Error => new Error(`its answer is not HTTP/1.1: ${what}`);

/** Reads one response, however its bytes are cut up. */
export class ResponseReader {
  /** Whether the connection may carry another request, once this response is `complete`. */
  reusable = false;
  /** How long the server says that it keeps an idle connection. The API server does not say; a proxy may. */
  keptSeconds = Infinity;
  private expected: 'head' | 'body' | 'chunk size' | 'chunk end' | 'trailer' | 'nothing' = 'head';
  /** Bytes of the body that come before whatever is expected. Infinite if only a close ends it. */
  private left = 0;
  private held: Buffer | undefined;

  constructor(private readonly receiver: Receiver) {}

  get complete(): boolean {
    return this.expected === 'nothing';
  }

  get endsWithClose(): boolean {
    return this.left === Infinity;
  }

  read(more: Buffer): void {
    const bytes = this.held ? Buffer.concat([this.held, more]) : more;
    this.held = undefined;
    let at = 0;
    while (at < bytes.length && !this.complete) {
      if (this.left > 0) {
        const part = bytes.subarray(at, at + this.left);
        at += part.length;
        this.left -= part.length;
        if (this.left === 0 && this.expected === 'body') this.expected = 'nothing';
        this.receiver.body(part);
        continue;
      }
      const stop = this.expected === 'head' ? '\r\n\r\n' : '\r\n';
      const end = bytes.indexOf(stop, at, 'latin1');
      if (end < 0) {
        if (bytes.length - at > LONGEST_HEAD) throw malformed(`the ${this.expected} does not end`);
        this.held = Buffer.from(bytes.subarray(at));
        return;
      }
      this.take(bytes.toString('utf8', at, end));
      at = end + stop.length;
    }
    // Whatever follows would be taken for the answer to the next request.
    if (at < bytes.length) this.reusable = false;
  }

  private take(text: string): void {
    if (this.expected === 'head') return this.takeHead(text);
    if (this.expected === 'chunk size') {
      this.left = parseInt(CHUNK_SIZE.exec(text)?.[1] ?? '', 16);
      if (Number.isNaN(this.left)) throw malformed('a chunk has no size');
      this.expected = this.left > 0 ? 'chunk end' : 'trailer';
    } else if (this.expected === 'chunk end') {
      if (text) throw malformed('a chunk is longer than its size');
      this.expected = 'chunk size';
    } else if (!text) {
      this.expected = 'nothing';
    }
  }

  private takeHead(text: string): void {
    const lines = text.split('\r\n');
    const status = STATUS_LINE.exec(lines.shift()!);
    if (!status) throw malformed('it has no status line');
    const code = Number(status[2]);
    // The real answer follows.
    if (code < 200) return;

    const headers = new Map<string, string>();
    for (const line of lines) {
      const colon = line.indexOf(':');
      if (colon < 1) throw malformed('a header has no name');
      const name = line.slice(0, colon).toLowerCase();
      const value = line.slice(colon + 1).trim();
      headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
    }
    const coding = headers.get('transfer-encoding');
    const length = headers.get('content-length');
    if (code === 204 || code === 304) {
      this.expected = 'nothing';
    } else if (coding !== undefined) {
      if (coding.toLowerCase() !== 'chunked' || length !== undefined) throw malformed('its length is ambiguous');
      this.expected = 'chunk size';
    } else {
      if (length !== undefined && !/^\d{1,15}$/.test(length)) throw malformed('its length is not a number');
      this.left = Number(length ?? Infinity);
      this.expected = this.left > 0 ? 'body' : 'nothing';
    }
    this.reusable = status[1] === '1' && !this.endsWithClose && !/\bclose\b/i.test(headers.get('connection') ?? '');
    this.keptSeconds = Number(/\btimeout=(\d+)/.exec(headers.get('keep-alive') ?? '')?.[1] ?? Infinity);
    this.receiver.head(code, headers);
  }
}
