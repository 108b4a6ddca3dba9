import { readFile } from 'node:fs/promises';
import { WebSocket } from 'ws';
import { backoffMs, systemClock as clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/log';
import { decodeText } from '../../support/saved-text';
import { AGENT_PATH, IDLE_TIMEOUT_MS, MAX_HUB_MESSAGE_BYTES } from '../protocol';
import { socketLink } from '../protocol/socket-link';
import type { Agent } from './agent';

export interface DialOptions {
  readonly hubUrl: URL;
  /** Both files are read for each attempt, so a rotated Secret needs no restart. */
  readonly tokenFile: string;
  /** @default - Node's built-in root certificates */
  readonly caFile?: string | undefined;
  readonly log: Logger;
}

const HANDSHAKE_TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 10_000;

/** Keeps an agent connected to its hub until the signal aborts. */
export async function stayConnected(agent: Agent, options: DialOptions, signal: AbortSignal): Promise<void> {
  const { log, hubUrl } = options;
  for (let failures = 1; !signal.aborted; failures++) {
    const startedAtMs = clock.monotonic();
    try {
      const reason = await dial(agent, options, signal);
      if (!signal.aborted) log.warn('Lost the hub', { reason });
      // Reset the backoff only after a lasting connection, since a hub may accept each one and drop it at once.
      if (clock.monotonic() - startedAtMs > IDLE_TIMEOUT_MS) failures = 1;
    } catch (error) {
      if (!signal.aborted) log.warn('Cannot reach the hub; retrying', { hub: hubUrl.origin, error });
    }
    await clock.sleep(backoffMs(failures, FIRST_RETRY_MS, MAX_RETRY_MS), signal);
  }
}

async function dial(
  agent: Agent,
  { hubUrl, tokenFile, caFile, log }: DialOptions,
  signal: AbortSignal,
): Promise<string> {
  const token = decodeText(await readFile(tokenFile)).trim();
  if (!/^[!-~]+$/.test(token)) throw new Error(`${tokenFile} must hold the token alone, on one line`);
  const trust = { ca: caFile ? decodeText(await readFile(caFile)) : undefined, allowPartialTrustChain: true };
  const socket = new WebSocket(
    hubUrl.origin.replace(/^http/, 'ws') + hubUrl.pathname.replace(/\/+$/, '') + AGENT_PATH,
    {
      ...trust,
      headers: { authorization: `Bearer ${token}` },
      handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
      maxPayload: MAX_HUB_MESSAGE_BYTES,
      perMessageDeflate: false,
    },
  );
  const giveUp = (): void => socket.terminate();
  signal.addEventListener('abort', giveUp);
  return new Promise<string>((resolve, reject) => {
    socket.on('error', reject);
    socket.on('unexpected-response', (_request, { statusCode }) => {
      const hint = statusCode === 401 ? "; it does not know this agent's token" : '';
      reject(new Error(`the hub answered with status ${statusCode}${hint}`));
      giveUp();
    });
    socket.on('open', () => {
      signal.removeEventListener('abort', giveUp);
      log.info('Linked to the hub', { hub: hubUrl.origin });
      resolve(agent.serve(socketLink(socket), signal));
    });
  }).finally(() => signal.removeEventListener('abort', giveUp));
}
