import * as z from 'zod';
import { LONGEST_MESSAGE, message, word } from './fields';
import { owner } from './views';

/** Why a command or a query failed, and its HTTP status. Only after `Unknown` may a command have taken effect. */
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

export const warning = z.object({ field: word, owner, message });
export type Warning = z.infer<typeof warning>;

export const failure = z.object({
  code: z.enum(Object.keys(FAILURES) as [FailureCode, ...FailureCode[]]),
  message,
  warnings: z.array(warning).max(20).optional().describe('With NeedsConfirmation: who owns what.'),
});
export type Failure = z.infer<typeof failure>;

/** A `Failure` that can be thrown. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: FailureCode,
    message: string,
    readonly warnings?: Warning[],
  ) {
    super(message);
  }

  get failure(): Failure {
    return { code: this.code, message: this.message.slice(0, LONGEST_MESSAGE), warnings: this.warnings };
  }
}
