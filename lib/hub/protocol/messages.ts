import * as z from 'zod';
import { command } from './commands';
import { failure } from './failures';
import { count, message, name } from './fields';
import { LONGEST_LOG_LINE, MOST_LOG_LINES, query } from './queries';
import { changes } from './views';

// An agent opens a WebSocket at AGENT_PATH, with `Authorization: Bearer <token>`, which names its
// cluster. It sends `hello`, all that it has as `changes`, `synced`, and from then on `changes` as they happen.
// Until `synced` the hub keeps its old view. Nothing outlives a link: no message is ever sent again on the next one.

export const PROTOCOL_VERSION = 1;
export const AGENT_PATH = '/agent/v1';

/** Both ends send a heartbeat this often, and close a link that has been silent for `SILENCE_MS`. */
export const HEARTBEAT_MS = 3000;
export const SILENCE_MS = 15_000;

export const LARGEST_AGENT_MESSAGE_BYTES = 4 * 1024 * 1024;
export const LARGEST_HUB_MESSAGE_BYTES = 256 * 1024;

/** Of commands and queries together. It rises with each on a link, and the agent ignores one that does not. */
const id = count;
/** The agent's own monotonic clock. */
const clockMs = z.number().min(0);

export const agentMessage = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('hello'),
    protocol: count,
    clockMs,
    namespaces: z.array(name).max(1000).optional().describe('Absent when it sees all.'),
    readOnly: z.boolean(),
  }),
  z.object({ type: z.literal('changes'), ...changes.shape }),
  z.object({ type: z.literal('synced') }),
  z.object({
    type: z.literal('heartbeat'),
    clockMs,
    trouble: message
      .optional()
      .describe('Set while the agent cannot reach its own cluster, so that its view is stale.'),
  }),
  z.object({ type: z.literal('lines'), id, lines: z.array(z.string().max(LONGEST_LOG_LINE)).max(MOST_LOG_LINES) }),
  /** `value` is parsed by `COMMAND_RESULTS` or `QUERY_RESULTS`. */
  z.object({ type: z.literal('result'), id, value: z.unknown() }),
  z.object({ type: z.literal('failure'), id, error: failure }),
]);
export type AgentMessage = z.infer<typeof agentMessage>;

export const LONGEST_ACTOR = 256;

export const hubMessage = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('heartbeat') }),
  z.strictObject({
    type: z.literal('command'),
    id,
    actor: z.string().min(1).max(LONGEST_ACTOR).describe('Who asked, for the event.'),
    notAfterMs: clockMs.describe('No write starts after this. See `AgentClock`.'),
    command,
  }),
  z.strictObject({ type: z.literal('query'), id, query }),
  /** Ends a query, which then needs no answer. */
  z.strictObject({ type: z.literal('cancel'), id }),
]);
export type HubMessage = z.infer<typeof hubMessage>;
