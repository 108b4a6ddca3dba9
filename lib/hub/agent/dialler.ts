import { readFile } from 'node:fs/promises';
import { WebSocket } from 'ws';
import { decodeText } from '../../support/saved-text';
import { backoffMs, systemClock as clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/log';
import { AGENT_PATH, LARGEST_HUB_MESSAGE_BYTES, SILENCE_MS } from '../protocol';
import { socketLink } from '../protocol/socket-link';
import type { Agent } from './agent';

export interface DialOptions {
  readonly hubUrl: URL;
  /** Both files are read for each attempt, so a rotated Secret needs no restart. */
  readonly tokenFile: string;
  /** @default - Node's own roots */
  readonly caFile?: string | undefined;
  readonly log: Logger;
}

const HANDSHAKE_MS = 10_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;

/** Keeps an agent linked to its hub until the signal aborts. */
export async function stayLinked(agent: Agent, options: DialOptions, signal: AbortSignal): Promise<void> {
  const { log, hubUrl } = options;
  for (let failures = 1; !signal.aborted; failures++) {
    const startedAtMs = clock.monotonic();
    try {
      const reason = await dial(agent, options, signal);
      if (!signal.aborted) log.warn('Lost the hub', { reason });
      // A hub that accepts a link and drops it at once is no better than one that is down.
      if (clock.monotonic() - startedAtMs > SILENCE_MS) failures = 1;
    } catch (error) {
      if (!signal.aborted) log.warn('Cannot reach the hub; retrying', { hub: hubUrl.origin, error });
    }
    await clock.sleep(backoffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS), signal);
  }
}

async function dial(
  agent: Agent,
  { hubUrl, tokenFile, caFile, log }: DialOptions,
  signal: AbortSignal,
): Promise<string> {
  const token = decodeText(await readFile(tokenFile)).trim();
  if (!/^[!-~]+$/.test(token)) throw new Error(`${tokenFile} must hold the token alone, on one line`);
  const ca = caFile ? decodeText(await readFile(caFile)) : undefined;
  const socket = new WebSocket(
    hubUrl.origin.replace(/^http/, 'ws') + hubUrl.pathname.replace(/\/+$/, '') + AGENT_PATH,
    {
      ca,
      headers: { authorization: `Bearer ${token}` },
      handshakeTimeout: HANDSHAKE_MS,
      maxPayload: LARGEST_HUB_MESSAGE_BYTES,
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
