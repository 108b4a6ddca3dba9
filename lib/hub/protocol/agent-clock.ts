/** How long after it is sent a command may still start a write. */
export const COMMAND_LIFE_MS = 10_000;
/** How long a hub waits for the answer before it says `Unknown`: the command's life, and time for a last write to end. */
export const ANSWER_PATIENCE_MS = COMMAND_LIFE_MS + 10_000;

/**
 * An agent's clock as its hub knows it, so that a deadline needs no synchronised clocks. A reading is already old when
 * it arrives, so the estimate is never ahead, and a slow link can only make a command expire sooner.
 */
export class AgentClock {
  private offsetMs = -Infinity;

  /** `nowMs` is any monotonic clock of the hub's. */
  constructor(private readonly nowMs: () => number = () => performance.now()) {}

  /** Call it with the `clockMs` of `hello` and of every heartbeat. */
  heard(clockMs: number): void {
    this.offsetMs = clockMs - this.nowMs();
  }

  /** The `notAfterMs` of a command that is sent now. */
  deadline(lifeMs = COMMAND_LIFE_MS): number {
    return Math.max(0, this.nowMs() + this.offsetMs + lifeMs);
  }
}
