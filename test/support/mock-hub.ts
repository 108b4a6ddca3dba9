import { type WebSocket, WebSocketServer } from 'ws';
import { eventually } from './eventually';

/** One agent's connection to a `MockHub`. */
export class MockLink {
  readonly messages: any[] = [];
  private nextId = 1;

  constructor(readonly socket: WebSocket) {
    socket.on('error', () => {});
    socket.on('message', (data) => {
      const message = JSON.parse(String(data));
      this.messages.push(message);
      if (message.type === 'heartbeat') this.send({ type: 'heartbeat' });
    });
  }

  send(message: unknown) {
    this.socket.send(JSON.stringify(message));
  }

  /** The current views of one kind, by name. */
  views(kind: 'sets' | 'servers' | 'templates'): Record<string, any> {
    const views = new Map<string, any>();
    for (const { put = [], gone = [] } of this.messages.map((message) => message[kind] ?? {})) {
      for (const view of put) views.set(view.name, view);
      for (const key of gone) views.delete(key.split('/')[1]);
    }
    return Object.fromEntries(views);
  }

  envelope(command: unknown, more: object = {}) {
    return { type: 'command', id: this.nextId++, actor: 'mock', notAfterMs: Number.MAX_SAFE_INTEGER, command, ...more };
  }

  /** The result's value, or the failure's error. */
  async exchange(message: { id: number }) {
    this.send(message);
    const answer = await eventually(() => this.answersTo(message.id)[0] ?? false);
    return answer.error ?? answer.value;
  }

  answersTo = (id: number) => this.messages.filter((message) => message.id === id && message.type !== 'lines');
  command = (command: unknown, more?: object) => this.exchange(this.envelope(command, more));
  query = (query: unknown) => this.exchange({ type: 'query', id: this.nextId++, query } as { id: number });
}

/** A hub on loopback that sends whatever a test tells it to, as a compromised hub could. */
export class MockHub {
  readonly links: MockLink[] = [];
  /** The only token that it accepts. */
  token = 'first-token';
  private readonly server: WebSocketServer;

  constructor(readonly port: number) {
    const verifyClient = ({ req }: any) => req.headers.authorization === `Bearer ${this.token}`;
    this.server = new WebSocketServer({ host: '127.0.0.1', port, verifyClient });
    this.server.on('connection', (socket) => this.links.push(new MockLink(socket)));
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** The open link, once its agent has sent `synced`. */
  linked() {
    return eventually(() => {
      const link = this.links.at(-1);
      const isOpen = link?.socket.readyState === link?.socket.OPEN;
      return isOpen && link?.messages.some(({ type }) => type === 'synced') ? link : false;
    }) as Promise<MockLink>;
  }

  close() {
    for (const { socket } of this.links) socket.terminate();
    this.server.close();
  }
}
