import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Agent, request } from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Allocation,
  type AllocationAction,
  AllocationError,
  type AllocationRequest,
  ALLOCATOR,
  type RefusalReason,
} from './index';

export { type Allocation, AllocationError, type AllocationRequest, type RefusalReason };

/** A value, or a way to read its latest version. */
type Source = string | (() => string | Promise<string>);

/** Where the allocator is, and who to be there. */
export interface AllocatorClientOptions {
  /** The namespace of the sets. */
  readonly namespace: string;
  /** The PEM in `ca.crt` of the ConfigMap `shardkit-allocator`. A function is called for each request, and so follows a renewal. */
  readonly ca: Source;
  /** A service account token. @default - that of this pod */
  readonly token?: Source;
  /** Where to connect. @default 'https://kruise-game-allocator.kruise-game-system.svc:8443' */
  readonly url?: string;
  /** The name that the certificate must have. @default 'kruise-game-allocator.kruise-game-system.svc' */
  readonly servername?: string;
  /** How long to go on trying while no manager answers, as during a failover. @default 30000 */
  readonly retryForMs?: number;
}

const HOST = `${ALLOCATOR.service}.kruise-game-system.svc`;
const POD_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';
const RESPONSE_TIMEOUT_MS = 15_000;

/** Calls the game manager's allocation endpoint. Every failure is an `AllocationError`. */
export class AllocatorClient {
  private readonly agent = new Agent({ keepAlive: true, timeout: 60_000 });

  constructor(private readonly options: AllocatorClientOptions) {}

  /** Takes one Ready, idle server, or seats on one that is in use. A request with no key is given one, so that a retry cannot take a second. */
  async allocate(request: AllocationRequest): Promise<Allocation> {
    const key = request.key ?? randomUUID();
    return (await this.post('', { ...request, key }, request.waitSeconds)) as Allocation;
  }

  /** Says that the match has begun, so that the allocation no longer expires. */
  confirm(allocation: Pick<Allocation, 'name' | 'id'>): Promise<void> {
    return this.act('confirm', allocation);
  }

  /** Makes the server idle again, or frees a party's seats. An allocation that is already over is left alone. */
  release(allocation: Pick<Allocation, 'name' | 'id'>): Promise<void> {
    return this.act('release', allocation);
  }

  /** Sets the server to Kill. An allocation that is already over is left alone. */
  end(allocation: Pick<Allocation, 'name' | 'id'>): Promise<void> {
    return this.act('end', allocation);
  }

  /** Closes the kept connections. */
  close(): void {
    this.agent.destroy();
  }

  private async act(action: AllocationAction, { name, id }: Pick<Allocation, 'name' | 'id'>): Promise<void> {
    try {
      await this.post(`/${encodeURIComponent(name)}/${action}`, { id });
    } catch (error) {
      if (action === 'confirm' || (error as AllocationError).reason !== 'NotFound') throw error;
    }
  }

  private async post(path: string, body: object, waitSeconds = 0): Promise<unknown> {
    let giveUpAtMs: number | undefined;
    for (let pauseMs = 50; ; pauseMs = Math.min(2 * pauseMs, 1000)) {
      try {
        return await this.send(path, body, waitSeconds * 1000 + RESPONSE_TIMEOUT_MS);
      } catch (cause) {
        const error =
          cause instanceof AllocationError ? cause : new AllocationError('Unavailable', (cause as Error).message);
        // From the first failure, since a request may have waited minutes for a server by then.
        giveUpAtMs ??= performance.now() + (this.options.retryForMs ?? 30_000);
        if (error.reason !== 'Unavailable' || performance.now() + pauseMs > giveUpAtMs) throw error;
        await sleep(pauseMs);
      }
    }
  }

  private async send(path: string, body: object, timeout: number): Promise<unknown> {
    const { namespace, url = `https://${HOST}:${ALLOCATOR.port}`, servername = HOST } = this.options;
    const read = async (source: Source): Promise<string> => (typeof source === 'string' ? source : source());
    const [ca, token] = [
      await read(this.options.ca),
      await read(this.options.token ?? (() => readFile(POD_TOKEN, 'utf8'))),
    ];
    const headers = { authorization: `Bearer ${token.trim()}`, 'content-type': 'application/json' };
    const target = new URL(`/v1/namespaces/${encodeURIComponent(namespace)}/allocations${path}`, url);
    const [status, text] = await new Promise<[number | undefined, string]>((resolve, reject) => {
      const call = request(
        target,
        { method: 'POST', headers, agent: this.agent, ca, servername, timeout },
        (answer) => {
          readText(answer).then((text) => resolve([answer.statusCode, text]), reject);
        },
      );
      call.on('timeout', () => call.destroy(new Error(`${target.origin} did not answer`))).on('error', reject);
      call.end(JSON.stringify(body));
    });
    const answer = JSON.parse(text) as { reason: RefusalReason; message: string };
    if (status === 200) return answer;
    throw new AllocationError(answer.reason, answer.message);
  }
}
