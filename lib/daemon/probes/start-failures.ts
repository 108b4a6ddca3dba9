import { messageOf } from '../../runtime/log';

/** The runtime could not start a command, which says nothing about the game. */
export class ExecStartError extends Error {}

/** A container that is just ending, or a runtime that is restarting, fails a few attempts in the ordinary course. */
const FAILURES_BEFORE_REPORT = 5;

/** Tells when a check has lastingly failed to run. */
export class StartFailures {
  /** The error when it became lasting. It stays as it is, since the runtime words each one differently. */
  cause: string | undefined;
  private inARow = 0;

  constructor(private readonly changed: () => void) {}

  /** True when this failure makes it lasting. */
  failed(error: unknown): boolean {
    if (++this.inARow !== FAILURES_BEFORE_REPORT) return false;
    this.cause = messageOf(error).slice(0, 1024);
    this.changed();
    return true;
  }

  clear(): void {
    const had = this.cause !== undefined;
    [this.cause, this.inARow] = [undefined, 0];
    if (had) this.changed();
  }
}
