import type { Clock } from '../../runtime/clock';

/** Refused callers are expected to retry. Together they count as one caller for this long. */
const REMEMBERED_MS = 10_000;

/** Counts, for each set, the callers that found no idle server. */
export class Demand {
  private readonly sets = new Map<string, { waiting: number; refusedAtMs: number }>();

  constructor(private readonly clock: Clock) {}

  /** Counts a waiting caller until the returned function is called. */
  add(key: string): (served: boolean) => void {
    const callers = this.sets.get(key) ?? { waiting: 0, refusedAtMs: -Infinity };
    this.sets.set(key, callers);
    callers.waiting++;
    return (served) => {
      callers.waiting--;
      if (!served) callers.refusedAtMs = this.clock.now();
    };
  }

  of(key: string): { count: number; fallsAtMs: number } {
    const { waiting = 0, refusedAtMs = -Infinity } = this.sets.get(key) ?? {};
    const fallsAtMs = refusedAtMs + REMEMBERED_MS;
    return { count: Math.max(waiting, Number(this.clock.now() < fallsAtMs)), fallsAtMs };
  }

  forget(key: string): void {
    this.sets.delete(key);
  }
}
