import type { Progress } from '../../api/kubernetes/conditions';
import { patienceMsFor } from '../../explain/readiness';
import type { Clock } from '../../runtime/clock';
import { formatDuration } from '../frame/duration';
import { plain } from '../frame/print';
import type { Output } from '../frame/terminal';

/** One thing that is waited for. */
export interface Awaited extends Progress {
  readonly title: string;
  /** Where to look if it fails. */
  readonly hint?: string;
}

/** The wait ended badly. */
export class NotReady extends Error {}

const PAUSE_MS = 250;
/** A set's message changes with every pod, and a log needs only a sign of life. */
const QUIET_MS = 5000;

/** Waits for one thing after another, within one time limit, and says how they are doing. */
export class Waiter {
  private readonly endMs: number;

  constructor(
    readonly output: Output,
    readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {
    this.endMs = clock.monotonic() + timeoutMs;
  }

  /** Looks until all is ready. Throws `NotReady` when time is up, or something has been stalled for good. */
  async until(look: () => Promise<readonly Awaited[]>): Promise<void> {
    const { output, clock } = this;
    const seen = new Map<string, { phase: string; sinceMs: number; said: string; saidAtMs: number }>();
    for (;;) {
      const all = await look();
      const nowMs = clock.monotonic();
      for (const one of all) {
        const { title, state, reason, message } = one;
        const phase = state === 'stalled' ? reason : state;
        const last = seen.get(title);
        const record = last?.phase === phase ? last : { phase, sinceMs: nowMs, said: '', saidAtMs: -Infinity };
        seen.set(title, record);
        if (state === 'stalled' && nowMs - record.sinceMs >= patienceMsFor(reason)) {
          throw new NotReady(`${title} is stalled (${reason}): ${told(one)}`);
        }
        if (message === record.said || nowMs - record.saidAtMs < QUIET_MS) continue;
        Object.assign(record, { said: message, saidAtMs: nowMs });
        const mark = {
          ready: output.paint('green', 'ready'),
          stalled: output.paint('red', 'stalled'),
          reconciling: 'waiting',
        };
        output.line(`${plain(title)} ${mark[state]}: ${plain(message)}`);
      }
      const open = all.filter(({ state }) => state !== 'ready');
      const worst = open.find(({ state }) => state === 'stalled') ?? open[0];
      if (!worst) return;
      if (nowMs >= this.endMs) {
        const others = open.length > 1 ? ` and ${open.length - 1} more` : '';
        throw new NotReady(
          `timed out after ${formatDuration(this.timeoutMs)} waiting for ${worst.title}${others}: ${told(worst)}`,
        );
      }
      await clock.sleep(PAUSE_MS);
    }
  }
}

function told({ message, hint }: Awaited): string {
  return hint ? `${message} (${hint})` : message;
}
