import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { type Batch, type BatchResult, HEARTBEAT_MS, type ServerView } from '../api/agones-sdk/protocol';

export interface ManagerAddress {
  /** The URL of this pod's server. */
  readonly url: string;
  /** The folder with `token` and `ca.crt`. Both are renewed, so they are read for each request. */
  readonly credentials: string;
  /** The name in the manager's certificate. @default - the URL's host */
  readonly servername?: string | undefined;
}

/** A connection to a deleted pod's address is not refused. It hangs. */
const RESPONSE_TIMEOUT_MS = 5000;

/** The two requests that a sidecar makes. */
export class ManagerClient {
  private readonly agent = new Agent({ keepAlive: true, timeout: 60_000 });

  constructor(private readonly address: ManagerAddress) {}

  /** Ends or throws when the connection is lost. */
  async *watch(): AsyncGenerator<ServerView> {
    const response = await this.send('GET');
    response.setTimeout(2.5 * HEARTBEAT_MS);
    try {
      for await (const line of createInterface({ input: response })) if (line) yield JSON.parse(line) as ServerView;
    } finally {
      response.destroy();
    }
  }

  async apply(batch: Batch): Promise<BatchResult> {
    return JSON.parse(await text(await this.send('POST', JSON.stringify(batch)))) as BatchResult;
  }

  private async send(method: string, body?: string): Promise<IncomingMessage> {
    const { url, credentials, servername } = this.address;
    const read = (file: string): string => readFileSync(join(credentials, file), 'utf8');
    const headers = { authorization: `Bearer ${read('token').trim()}` };
    const options = { method, headers, servername, ca: read('ca.crt'), agent: this.agent };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const call = request(url, { ...options, timeout: RESPONSE_TIMEOUT_MS }, resolve);
      call.on('timeout', () => call.destroy(new Error('the game manager did not answer')));
      call.on('error', reject).end(body);
    });
    if (response.statusCode === 200) return response;
    throw new Error(`the game manager answered ${response.statusCode}: ${await text(response)}`);
  }
}
