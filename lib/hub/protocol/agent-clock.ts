/** A command may start a write for this long after it was sent. */
export const COMMAND_DEADLINE_MS = 10_000;
/** How long the hub waits for a response before it reports `Unknown`: the deadline, plus time for a last write. */
export const RESPONSE_TIMEOUT_MS = COMMAND_DEADLINE_MS + 10_000;

/**
 * The hub's estimate of an agent's clock, so that deadlines need no synchronised clocks. A reading is already old when
 * it arrives, so the estimate is never ahead, and a slow link can only make a command expire sooner.
 */
export class AgentClock {
  private offsetMs = -Infinity;

  /** `nowMs` is a monotonic clock on the hub. */
  constructor(private readonly nowMs: () => number = () => performance.now()) {}

  /** Call it with the `clockMs` of `hello` and of every heartbeat. */
  observe(clockMs: number): void {
    this.offsetMs = clockMs - this.nowMs();
  }

  /** The `notAfterMs` of a command that is sent now. */
  deadline(lifeMs = COMMAND_DEADLINE_MS): number {
    return Math.max(0, this.nowMs() + this.offsetMs + lifeMs);
  }
}
