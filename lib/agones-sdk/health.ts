import type { ServerView } from '../api/agones-sdk/protocol';

/** Counts the periods in which a game sent no ping. Periods are counted, not timed, so a frozen node fails no game. */
export class HealthCheck {
  private lastPingMs = -Infinity;
  private missed = 0;
  /** This process restarted during a match. Most clients do not reopen their ping stream, and the match must go on. */
  private isSpared: boolean;

  constructor(first: ServerView) {
    this.isSpared = !!first.gameStart && isInMatch(first);
  }

  ping(nowMs: number): void {
    this.lastPingMs = nowMs;
    this.missed = 0;
    this.isSpared = false;
  }

  /** Call it once in each period. Returns the game's start if that game is unhealthy. */
  check(view: ServerView, nowMs: number): string | undefined {
    const { health, state, gameStart } = view;
    this.isSpared &&= isInMatch(view);
    const graceSeconds = Math.max(health.initialDelaySeconds, state === 'Scheduled' ? health.startupSeconds : 0);
    const isDue = !health.disabled && !this.isSpared && nowMs >= Date.parse(gameStart ?? '') + graceSeconds * 1000;
    this.missed = isDue && nowMs - this.lastPingMs > health.periodSeconds * 1000 ? this.missed + 1 : 0;
    if (this.missed < health.failureThreshold) return undefined;
    this.missed = 0;
    return gameStart;
  }
}

function isInMatch({ state }: ServerView): boolean {
  return state === 'Allocated' || state === 'Reserved';
}
