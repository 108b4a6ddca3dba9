import * as z from 'zod';
import { failure, FAILURES } from '../../protocol';

/** An agent's failures, and the hub's own. */
export const ERRORS = {
  ...FAILURES,
  Unauthenticated: { status: 401, meaning: 'There is no token or session, or it has ended.' },
  Forbidden: { status: 403, meaning: 'The caller lacks the role, or the agent lacks the right.' },
  WrongMethod: { status: 405, meaning: 'The path takes another method.' },
  TooLarge: { status: 413, meaning: 'The body is over the limit.' },
  NotJson: { status: 415, meaning: 'The body is not marked as application/json.' },
  KeyReused: { status: 422, meaning: 'The Idempotency-Key was first used for another request.' },
  RateLimited: { status: 429, meaning: 'Too many requests or open streams. Retry-After says how long to wait.' },
  Internal: { status: 500, meaning: "A fault of the hub's own. Its log says more." },
} as const;
type Code = keyof typeof ERRORS;

export const apiError = z.object({
  code: z.enum(Object.keys(ERRORS) as [Code, ...Code[]]),
  message: z.string().describe('Where, what, and how to fix it.'),
  warnings: failure.shape.warnings,
  faults: z
    .array(z.object({ path: z.string(), message: z.string() }))
    .optional()
    .describe('With Invalid: each wrong field, such as body.replicas.'),
});
