import * as z from 'zod';
import { MAX_MESSAGE_LENGTH, message, shortText } from './fields';
import { owner } from './views';

/** Why a command or a query failed, with the HTTP status. A command may have taken effect only after `Unknown`. */
export const FAILURES = {
  Invalid: { status: 400, meaning: 'The request is wrong; the message says where.' },
  Forbidden: { status: 403, meaning: 'The agent is read-only, was not given the namespace, or lacks the right.' },
  NotFound: { status: 404, meaning: 'There is no such object.' },
  Conflict: { status: 409, meaning: 'The object was replaced, or is in no state for this.' },
  NeedsConfirmation: { status: 409, meaning: 'Git or an autoscaler owns the field. Repeat with confirm to go ahead.' },
  Exhausted: { status: 429, meaning: 'No server is idle, or a limit is reached.' },
  Unavailable: { status: 503, meaning: 'The cluster cannot be reached. Nothing was done, or will be.' },
  Expired: { status: 504, meaning: 'It reached the cluster too late. Nothing was done, or will be.' },
  Unknown: { status: 504, meaning: 'It was sent and no answer came. It may have been done, but is never tried again.' },
} as const;
export type FailureCode = keyof typeof FAILURES;

export const warning = z.object({ field: shortText, owner, message });
export type OwnershipWarning = z.infer<typeof warning>;

export const failure = z.object({
  code: z.enum(Object.keys(FAILURES) as [FailureCode, ...FailureCode[]]),
  message,
  warnings: z.array(warning).max(20).optional().describe('With NeedsConfirmation: who owns what.'),
});
export type AgentFailure = z.infer<typeof failure>;

/** An `AgentFailure` that can be thrown. */
export class AgentError extends Error {
  override readonly name = 'AgentError';

  constructor(
    readonly code: FailureCode,
    message: string,
    readonly warnings?: OwnershipWarning[],
  ) {
    super(message);
  }

  get failure(): AgentFailure {
    return { code: this.code, message: this.message.slice(0, MAX_MESSAGE_LENGTH), warnings: this.warnings };
  }
}
