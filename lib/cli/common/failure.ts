/** The command was called wrongly: exit code 2. Any other error is a failure: exit code 1. */
export class UsageError extends Error {}

/** The command has already printed its findings: exit code 1, with no further message. */
export class ReportedFailure extends Error {}

/** An error's message on one line, without control characters, because it may quote a file or a server. */
export function oneLine(error: unknown): string {
  // Node reports a refused connection to a host with several addresses as an error with no message of its own.
  const cause: unknown = error instanceof AggregateError && !error.message ? error.errors[0] : error;
  const message = cause instanceof Error ? cause.message : String(cause);
  return message.replace(/\s*\p{Cc}+\s*/gu, ' ').trim();
}
