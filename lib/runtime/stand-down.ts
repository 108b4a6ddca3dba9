import { MutatingWebhooks, Pods } from '../api/kubernetes/resources';
import {
  activeRivals,
  type FoundRival,
  isForeign,
  isInstalledIn,
  type Rival,
  standDownReason,
} from '../api/platform/rivals';
import { EventSink, type InvolvedObject } from './events';
import { aborted, type Manager } from './manager';
import { type Next, WorkQueue } from './queue';

/**
 * A stand-down is rechecked periodically: its event expires after an hour, and an earlier release counts only for a
 * while.
 */
const REPEAT_MS = 15_000;
const EVENT_MS = 600_000;

/** Watches the rivals' workloads. Returns a function that lists those that exist. */
export function watchRivals(manager: Manager, rivals: readonly Rival[], onChange: () => void): () => FoundRival[] {
  const watched = rivals.map((rival) => ({
    rival,
    cache: manager.watch(rival.resource, { allNamespaces: true, fieldSelector: `metadata.name=${rival.name}` }),
    webhooks: manager.watch(MutatingWebhooks, { fieldSelector: `metadata.name=${rival.webhooks}` }),
  }));
  for (const { cache, webhooks } of watched) for (const one of [cache, webhooks]) one.onChange(onChange);
  return () =>
    watched.flatMap(({ rival, cache, webhooks }) =>
      cache
        .values()
        .filter(({ metadata }) => isInstalledIn(rival, metadata.namespace, webhooks.get(rival.webhooks)))
        .map((workload) => ({ rival, workload })),
    );
}

/**
 * Pauses a manager while a rival controller for the same kinds exists, and reports that in logs, events and a metric.
 */
export class StandDown {
  /** The rivals that the manager is paused for. */
  active: readonly FoundRival[] = [];
  private readonly tasks: (() => void)[] = [];

  constructor(
    private readonly manager: Manager,
    rivals: readonly Rival[],
    /** The process's own pod, which gets the event. */
    pod: InvolvedObject | undefined,
  ) {
    if (rivals.length === 0) return;
    const { clock, log, metrics, kubeWithoutLease } = manager;
    const events = new EventSink({ kube: kubeWithoutLease, log, clock }).recorder('shardkit');
    let reported = { reason: undefined as string | undefined, atMs: 0 };

    const recheck = (): void => {
      this.active = activeRivals(found(), clock.now());
      const reason = standDownReason(this.active);
      manager.pause(reason !== undefined);
      for (const wake of this.tasks) wake();
      if (reason === reported.reason && !(reason && clock.monotonic() - reported.atMs >= EVENT_MS)) return;
      reported = { reason, atMs: clock.monotonic() };
      if (!reason) return log.info('No longer standing down');
      log.warn('Standing down', { reason });
      if (pod) events.warning(Pods, pod, 'StandingDown', reason);
    };
    const found = watchRivals(manager, rivals, recheck);
    manager.whileRunning(async (signal) => {
      for (; !signal.aborted; await clock.sleep(REPEAT_MS, signal)) if (this.active.length > 0) recheck();
    });
    metrics.collect(
      { name: 'shardkit_standing_down', help: '1 while another controller serves the same kinds.', everyReplica: true },
      () => [{ value: Number(this.active.length > 0) }],
    );
  }

  /** Whether the objects of our kinds belong to another product, so that we must leave them alone. */
  get isForeign(): boolean {
    return this.active.some(isForeign);
  }

  /**
   * Runs a task on every replica, even a paused one: at the start, when the rivals change, and when the returned
   * function is called. The task must write through `manager.kubeWithoutLease`, and is retried if it throws.
   */
  runOnEveryReplica(name: string, task: () => Promise<unknown>): () => void {
    const reconcile = (): Promise<Next> => task().then(() => ({ on: 'change' }));
    const queue = new WorkQueue({ name, reconcile }, this.manager);
    const wake = (): void => queue.add(name);
    this.tasks.push(wake);
    this.manager.whileRunning(async (signal) => {
      wake();
      queue.start();
      await aborted(signal);
      await queue.stop();
    });
    return wake;
  }
}
