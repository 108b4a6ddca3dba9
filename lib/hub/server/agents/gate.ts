import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Clock } from '../../../runtime/clock';
import { bearerTokenOf } from '../../../runtime/http/app';
import type { Logger } from '../../../runtime/log';
import { AGENT_PATH, LARGEST_AGENT_MESSAGE_BYTES } from '../../protocol';
import { socketLink } from '../../protocol/socket-link';
import type { Key, Keyring } from '../access/keyring';
import { Rejection } from '../http/rejection';
import type { HubServer } from '../hub-server';
import { LIMITS } from '../limits';

/** What even an empty message counts as, since it too takes time. */
const SMALLEST_COST_BYTES = 1024;

/** Lets agents in. The token alone says which cluster one speaks for. */
export class AgentGate {
  private readonly sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: LARGEST_AGENT_MESSAGE_BYTES,
  });

  constructor(
    private readonly hub: HubServer,
    private readonly keyring: Keyring,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    let key: Key;
    try {
      key = this.keyOf(request);
    } catch (error) {
      const { status } = error as Rejection;
      const body = JSON.stringify(error);
      const headers = `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
      return void socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`, () =>
        socket.destroy(),
      );
    }
    this.sockets.handleUpgrade(request, socket, head, (webSocket) => {
      const drop = this.hub.attach(key.name, socketLink(webSocket));
      const withdrawn = (): void => drop("its agent's token was withdrawn");
      key.ended.addEventListener('abort', withdrawn);
      webSocket.on('close', () => key.ended.removeEventListener('abort', withdrawn));
      this.pace(webSocket);
    });
  }

  private keyOf(request: IncomingMessage): Key {
    const { pipeline } = this.hub;
    pipeline.checkOrigin(request);
    if (request.url !== AGENT_PATH) throw new Rejection('NotFound', `only agents may upgrade, at ${AGENT_PATH}`);
    const key = this.keyring.find('cluster', bearerTokenOf(request) ?? '');
    pipeline.signInAttempts.take(key ? `cluster:${key.name}` : pipeline.clientAddress(request));
    if (key) return key;
    this.log.warn('Refused an agent', { address: pipeline.clientAddress(request) });
    throw new Rejection(
      'Unauthenticated',
      "the token is no cluster's; give the agent the one in its cluster's Secret at the hub",
    );
  }

  /** Keeps one agent from taking the time of all. */
  private pace(socket: WebSocket): void {
    let busyUntilMs = 0;
    socket.on('message', (data: Buffer) => {
      const now = this.clock.monotonic();
      const costMs = (1000 * Math.max(data.length, SMALLEST_COST_BYTES)) / LIMITS.agentBytesPerSecond;
      busyUntilMs = Math.max(busyUntilMs, now) + costMs;
      if (busyUntilMs - now <= 1000 || socket.isPaused) return;
      socket.pause();
      this.clock.after(busyUntilMs - now - 500, () => socket.resume());
    });
  }
}
