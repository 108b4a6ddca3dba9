import { type IncomingHttpHeaders, type IncomingMessage, request as plainRequest } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { eventually } from '../eventually';

export interface HubResponse {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  /** The parsed body, if it is JSON. */
  body: any;
}

type Headers = Record<string, string>;

/** Calls a hub as a program or a browser would. It keeps cookies by name, as a browser does for all ports of a host. */
export class HubClient {
  readonly cookies = new Map<string, string>();

  constructor(
    readonly url: string,
    private readonly ca?: string,
    readonly headers: Headers = {},
  ) {}

  /** A path that starts with a letter is below /api/v1. A Buffer is sent as it is, and any other body as JSON. */
  async send(method: string, path: string, body?: unknown, headers?: Headers): Promise<HubResponse> {
    const response = await this.open(method, path, body, headers);
    const all = await text(response);
    const isJson = response.headers['content-type'] === 'application/json' && all;
    return { status: response.statusCode!, headers: response.headers, text: all, body: isJson && JSON.parse(all) };
  }

  get = (path: string, headers?: Headers) => this.send('GET', path, undefined, headers);
  post = (path: string, body?: unknown, headers?: Headers) => this.send('POST', path, body, headers);
  patch = (path: string, body: unknown, headers?: Headers) => this.send('PATCH', path, body, headers);

  /** Reads server-sent events. */
  async stream(path: string, headers?: Headers) {
    const response = await this.open('GET', path, undefined, headers);
    if (response.statusCode !== 200) throw new Error(`${response.statusCode}: ${await text(response)}`);
    const events: { event: string; id?: string; data: any }[] = [];
    let rest = '';
    response.setEncoding('utf8').on('data', (chunk) => {
      const blocks = (rest + chunk).split('\n\n');
      rest = blocks.pop()!;
      for (const block of blocks) {
        const { event, id, data } = Object.fromEntries(block.split('\n').map((line) => line.split(/: (.*)/s, 2)));
        events.push({ event, id, data: JSON.parse(data) });
      }
    });
    const ended = new Promise<void>((resolve) => response.on('error', () => {}).on('close', resolve));
    const of = (name: string) => events.filter(({ event }) => event === name).map(({ data }) => data);
    const first = (name: string) => eventually(() => of(name)[0] ?? false, { timeoutMs: 10_000 });
    return { events, of, first, ended, response, close: () => void response.destroy() };
  }

  /** Logs in at the provider. Returns the hub's callback URL that the provider redirects to. */
  async visitProvider(login: string, returnTo = '', onTheWay = (_url: URL) => {}): Promise<string> {
    let at = new URL(`/auth/login?${new URLSearchParams({ returnTo })}`, this.url);
    while (at.pathname !== '/auth/callback') {
      const form = at.pathname.startsWith('/interaction/') ? Buffer.from(`login=${login}`) : undefined;
      const answer = await this.send(form ? 'POST' : 'GET', at.href, form);
      if (!answer.headers.location) throw new Error(`${at} gave ${answer.status}: ${answer.text}`);
      at = new URL(answer.headers.location, at);
      onTheWay(at);
    }
    return at.href;
  }

  /** Signs in through the provider, and from then on sends the CSRF token. */
  async signIn(login: string): Promise<this> {
    const answer = await this.get(await this.visitProvider(login));
    if (answer.status !== 303) throw new Error(`${login} is not signed in: ${answer.text}`);
    this.headers['x-csrf-token'] = (await this.get('session')).body.csrfToken;
    return this;
  }

  private open(method: string, path: string, body: unknown, own: Headers = {}): Promise<IncomingMessage> {
    const url = new URL(path, `${this.url}/api/v1/`);
    const headers = {
      cookie: [...this.cookies].map((pair) => pair.join('=')).join('; '),
      ...(body === undefined ? {} : { 'content-type': 'application/json' }),
      ...this.headers,
      ...own,
    };
    return new Promise((resolve, reject) => {
      const request = url.protocol === 'https:' ? tlsRequest : plainRequest;
      const call = request(url, { method, headers, ca: this.ca, servername: 'localhost' }, (response) => {
        for (const cookie of response.headers['set-cookie'] ?? []) {
          const [, name, value] = /^([^=]+)=([^;]*)/.exec(cookie)!;
          if (value) this.cookies.set(name, value);
          else this.cookies.delete(name);
        }
        resolve(response);
      });
      call.on('error', reject).end(body === undefined || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    });
  }
}
