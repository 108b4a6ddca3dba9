import type { Progress } from '../../api/kubernetes/conditions';
import { patienceMsFor } from '../../explain/readiness';
import type { Clock } from '../../runtime/clock';
import { formatDuration } from '../../support/duration';
import { plain } from '../frame/print';
import type { Output } from '../frame/terminal';

/** The progress of one object that a command waits for. */
export interface Awaited extends Progress {
  readonly title: string;
  /** Where to look if it fails. */
  readonly hint?: string;
}

/** The wait timed out, or an object stalled. */
export class NotReady extends Error {}

const PAUSE_MS = 250;
/** The minimum time between progress lines, because a set's message changes with every pod. */
const QUIET_MS = 5000;

/** Runs consecutive waits under one shared timeout, and prints their progress. */
export class Waiter {
  private readonly endMs: number;

  constructor(
    readonly output: Output,
    readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {
    this.endMs = clock.monotonic() + timeoutMs;
  }

  /** Polls until everything is ready. Throws `NotReadyError` on a timeout, or when an object stays stalled. */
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
