import type { Event } from 'kubernetes-types/core/v1';
import { randomBytes } from 'node:crypto';
import { apiVersionOf, type Ref, type Resource } from '../api/kubernetes/object';
import { Events } from '../api/kubernetes/resources';
import { BoundedMap } from '../support/bounded-map';
import type { Clock } from './clock';
import type { Kube } from './kube/client';
import { hasCode } from './kube/error';
import type { Logger } from './log';
import { type Rate, TokenBucket } from './token-bucket';

export type InvolvedObject = { readonly metadata: Ref & { readonly uid?: string } };

/** Records Kubernetes events in the background. It never throws, and drops events rather than slow a controller down. */
export interface Recorder {
  normal(resource: Resource, object: InvolvedObject, reason: string, message: string): void;
  warning(resource: Resource, object: InvolvedObject, reason: string, message: string): void;
}

export interface EventContext {
  readonly kube: Pick<Kube, 'create' | 'patch' | 'served'>;
  readonly log: Logger;
  readonly clock: Clock;
  readonly observe?: (outcome: 'written' | 'dropped' | 'failed') => void;
}

/** One event and its repeats. */
interface EventSeries {
  readonly ref: Ref;
  readonly event: Event & { count: number };
  stored: boolean;
  writtenAt: number;
  /** Set while a write of the repeats is scheduled. */
  due?: { readonly cancel: () => void };
}

const REPEAT_MS = 30_000;
const PER_OBJECT_AND_REASON: Rate = { perSecond: 1 / 30, burst: 25 };
/** For each type, so that a flood of Normal events leaves room for warnings. */
const OVERALL: Rate = { perSecond: 10, burst: 200 };
const REMEMBERED = 2048;
const LONGEST_MESSAGE = 1024;

/** Writes an event at once, and aggregates its repeats into one write every 30 seconds. */
export class EventSink {
  private readonly series = new BoundedMap<EventSeries>(REMEMBERED);
  private readonly limits = new BoundedMap<TokenBucket>(REMEMBERED);
  private readonly overall: Record<'Normal' | 'Warning', TokenBucket>;
  /** One write at a time: events keep their order, and leave the connections to the controllers. */
  private writing = Promise.resolve();
  private readonly due = new Set<EventSeries>();

  constructor(private readonly context: EventContext) {
    const bucket = (): TokenBucket => new TokenBucket(OVERALL, context.clock);
    this.overall = { Normal: bucket(), Warning: bucket() };
  }

  recorder(source: string): Recorder {
    return {
      normal: (...args) => this.record(source, 'Normal', ...args),
      warning: (...args) => this.record(source, 'Warning', ...args),
    };
  }

  /** Writes the pending repeats, and resolves when nothing is left to write. */
  flush(): Promise<void> {
    for (const series of this.due) this.write(series);
    return this.writing;
  }

  private record(source: string, type: 'Normal' | 'Warning', ...args: Parameters<Recorder['normal']>): void {
    const [resource, { metadata }, reason, text] = args;
    const { clock, observe } = this.context;
    const { namespace, name, uid } = metadata;
    const message = text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE - 1)}…` : text;
    const topic = [source, type, resource.kind, namespace, name, uid, reason].join('/');
    const now = new Date(clock.now()).toISOString();

    const repeated = this.series.get(`${topic}/${message}`);
    if (repeated) {
      repeated.event.count++;
      repeated.event.lastTimestamp = now;
      const waitMs = repeated.writtenAt + REPEAT_MS - clock.monotonic();
      repeated.due ??= { cancel: clock.after(waitMs, () => this.writeRepeats(repeated, type)) };
      return void this.due.add(repeated);
    }

    const limit = this.limits.obtain(topic, () => new TokenBucket(PER_OBJECT_AND_REASON, clock));
    if (!limit.take() || !this.overall[type].take()) return observe?.('dropped');
    const stem = name.slice(0, 200).replace(/[.-]+$/, '');
    const suffix = clock.now().toString(16) + randomBytes(3).toString('hex');
    const ref = { namespace: namespace ?? 'default', name: `${stem}.${suffix}` };
    const event = {
      metadata: ref,
      involvedObject: {
        apiVersion: apiVersionOf(this.context.kube.served(resource)),
        kind: resource.kind,
        namespace,
        name,
        uid,
      },
      type,
      reason,
      message,
      source: { component: source },
      reportingComponent: source,
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    const series = { ref, event, stored: false, writtenAt: 0 };
    this.series.set(`${topic}/${message}`, series);
    this.write(series);
  }

  private writeRepeats(series: EventSeries, type: 'Normal' | 'Warning'): void {
    if (this.overall[type].take()) return this.write(series);
    this.resetRepeatTimer(series);
    this.context.observe?.('dropped');
  }

  private resetRepeatTimer(series: EventSeries): void {
    series.due?.cancel();
    series.due = undefined;
    series.writtenAt = this.context.clock.monotonic();
    this.due.delete(series);
  }

  private write(series: EventSeries): void {
    const { log, observe } = this.context;
    this.resetRepeatTimer(series);
    this.writing = this.writing
      .then(() => this.store(series))
      .then(
        () => observe?.('written'),
        (error: unknown) => {
          observe?.('failed');
          // A namespace that is being deleted rejects new events.
          log[hasCode(error, 403, 404) ? 'debug' : 'warn']('Cannot record an event', { ...series.ref, error });
        },
      );
  }

  private async store(series: EventSeries): Promise<void> {
    const { kube } = this.context;
    const { count, lastTimestamp } = series.event;
    try {
      if (series.stored) return void (await kube.patch(Events, series.ref, { count, lastTimestamp }));
    } catch (error) {
      // Events expire, by default after an hour.
      if (!hasCode(error, 404)) throw error;
    }
    await kube.create(Events, { ...series.event });
    series.stored = true;
  }
}
