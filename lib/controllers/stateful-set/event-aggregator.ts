import { StatefulSets } from '../../api/stateful-set';
import type { Recorder } from '../../runtime/events';
import { IdSet } from '../../support/id-set';
import type { LiveSet } from './context';

const EVENT_VERBS = {
  SuccessfulCreate: 'Created',
  SuccessfulDelete: 'Deleted',
  SuccessfulUpdate: 'Adopted',
  SuccessfulUpdatePodInPlace: 'Began an update in place of',
  SuccessfulResize: 'Asked for larger claims for',
} as const;

/** A set that is always busy still records its events this often. */
const MAX_EVENT_DELAY_MS = 30_000;
const RANGES_SHOWN = 20;

/** Merges a set's per-pod events into one for each reason, since an event costs about as much as creating a pod. */
export class EventAggregator {
  private readonly ordinals = new Map<keyof typeof EVENT_VERBS, Set<number>>();
  private dueAtMs: number | undefined;

  record(reason: keyof typeof EVENT_VERBS, ordinal: number): void {
    this.ordinals.set(reason, (this.ordinals.get(reason) ?? new Set<number>()).add(ordinal));
  }

  /** Records the events if the set is idle or they are overdue. Otherwise returns the time when they will be due. */
  flush(set: LiveSet, events: Recorder, { isIdle, nowMs }: { isIdle: boolean; nowMs: number }): number | undefined {
    if (this.ordinals.size === 0) return undefined;
    this.dueAtMs ??= nowMs + MAX_EVENT_DELAY_MS;
    if (!isIdle && nowMs < this.dueAtMs) return this.dueAtMs;
    for (const [reason, ordinals] of this.ordinals) {
      const ranges = IdSet.of(ordinals).toList();
      const shown = [...ranges.slice(0, RANGES_SHOWN), ...(ranges.length > RANGES_SHOWN ? ['…'] : [])].join(', ');
      const pods =
        ordinals.size === 1 ? `pod ${set.metadata.name}-${shown}` : `${ordinals.size} pods: ordinals ${shown}`;
      events.normal(StatefulSets, set, reason, `${EVENT_VERBS[reason]} ${pods}`);
    }
    this.ordinals.clear();
    this.dueAtMs = undefined;
    return undefined;
  }
}
