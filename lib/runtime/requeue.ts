import type { Clock } from './clock';
import type { Next } from './queue';

/** Requeues at a time in milliseconds since the epoch. With `Infinity`, only a change requeues. */
export function requeueAt(timeMs: number, clock: Clock): Next {
  return Number.isFinite(timeMs) ? { on: 'timer', afterMs: timeMs - clock.now() } : { on: 'change' };
}
