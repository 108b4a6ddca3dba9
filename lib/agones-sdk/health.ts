import type { ServerView } from '../api/agones-sdk/protocol';

/** Counts the periods in which a game sent no ping. Periods are counted, not timed, so a frozen node fails no game. */
export class HealthCheck {
  private lastPingMs = -Infinity;
  private missed = 0;
  /** The start of the game that is not judged: it was reported, or its ping stream broke when this process restarted. */
  private exempt: { readonly gameStart: string | undefined; readonly untilPing: boolean };

  constructor({ gameStart }: ServerView) {
    this.exempt = { gameStart, untilPing: true };
  }

  ping(nowMs: number): void {
    this.lastPingMs = nowMs;
    this.missed = 0;
    if (this.exempt.untilPing) this.exempt = { gameStart: undefined, untilPing: false };
  }

  /** Call it once in each period. Returns the game's start if that game has just turned unhealthy. */
  check({ health, state, gameStart }: ServerView, nowMs: number): string | undefined {
    const graceSeconds = Math.max(health.initialDelaySeconds, state === 'Scheduled' ? health.startupSeconds : 0);
    const isDue =
      !health.disabled &&
      gameStart !== this.exempt.gameStart &&
      nowMs >= Date.parse(gameStart ?? '') + graceSeconds * 1000;
    this.missed = isDue && nowMs - this.lastPingMs > health.periodSeconds * 1000 ? this.missed + 1 : 0;
    if (this.missed < health.failureThreshold) return undefined;
    this.exempt = { gameStart, untilPing: false };
    return gameStart;
  }
}
