import { setMaxListeners } from 'node:events';
import type { KubeObject, Resource, Stored } from '../api/kubernetes/object';
import type { Webhook } from '../api/platform/process';
import { AdaptiveLimiter } from './adaptive-limiter';
import { ControllerBuilder } from './builder';
import { type Cache, Watcher, type WatchOptions } from './cache/watcher';
import { type Clock, systemClock } from './clock';
import { EventSink, type Recorder } from './events';
import { instrument, type Instruments } from './instruments';
import { Kube } from './kube/client';
import type { Connection } from './kube/connection';
import { type ElectionOptions, LeaderElection } from './lease';
import type { Logger } from './log';
import { Metrics } from './metrics';
import { type Controller, WorkQueue } from './queue';
import type { Tracer } from './telemetry/tracer';
import type { Rate } from './token-bucket';
import type { AdmissionHandler } from './webhook/admission';

export interface ManagerOptions {
  readonly connection: Connection;
  readonly fieldManager: string;
  readonly log: Logger;
  readonly clock?: Clock;
  /** Limits namespaced watches to one namespace. @default - all namespaces */
  readonly namespace?: string | undefined;
  /** Where the process itself is installed. @default - the connection's namespace */
  readonly ownNamespace?: string;
  /** @default - no election: this process is the only one, as a node daemon is */
  readonly election?: Pick<ElectionOptions, 'lease' | 'identity' | 'timing'> | undefined;
  readonly rate?: Rate | undefined;
  /** How often the handlers are called again for every cached object. @default - never */
  readonly resyncMs?: number;
  readonly tracer?: Tracer | undefined;
}

export interface ManagerWatchOptions<T extends KubeObject, U> extends WatchOptions<T, U> {
  /** Watches every namespace, even if the manager is limited to one. */
  readonly allNamespaces?: boolean;
  /** Stops the watch and releases its cache. Such a cache is never shared, and start-up does not wait for it. */
  readonly signal?: AbortSignal;
}

/** Runs until the signal aborts. If it rejects, the process ends. */
export type Task = (signal: AbortSignal) => Promise<void>;

type AnyWatcher = Pick<Watcher<KubeObject, unknown>, 'resource' | 'size' | 'synced' | 'run' | 'replay'>;

/** How long running reconciles may take to finish at shutdown. */
const DRAIN_MS = 5000;

/** What controllers are built on: one client, shared caches, and queues that run only on the leader. */
export class Manager {
  /** Its writes fail unless this replica leads and is not paused. */
  readonly kube: Kube;
  /** A client with no lease check and its own connections, for what every replica may write, such as the lease. */
  readonly kubeWithoutLease: Kube;
  readonly log: Logger;
  readonly clock: Clock;
  readonly metrics = new Metrics();
  readonly limiter: AdaptiveLimiter;
  /** The namespace that watches are limited to, if any. */
  readonly namespace: string | undefined;
  readonly ownNamespace: string;
  readonly reviewers = new Map<Webhook, AdmissionHandler>();

  private readonly caches = new Set<AnyWatcher>();
  private readonly shared: { id: string; transform: unknown; cache: AnyWatcher }[] = [];
  private readonly queues: WorkQueue[] = [];
  private readonly tasks = { leader: [] as Task[], replica: [] as Task[] };
  private readonly instruments: Instruments;
  private readonly eventSink: EventSink;
  private readonly election: LeaderElection | undefined;
  /** Stops the watches and the lease renewals, which must outlast the reconciles. */
  private readonly finished = new AbortController();
  private phase: 'new' | 'syncing' | 'standby' | 'leading' | 'stopped' = 'new';
  private paused = false;
  /** Starts or pauses the controllers, once this replica has the lease. */
  private applyPause = (): void => {};

  constructor(private readonly options: ManagerOptions) {
    const { connection, fieldManager, log, clock = systemClock, rate, election } = options;
    this.log = log;
    this.clock = clock;
    this.namespace = options.namespace;
    this.ownNamespace = options.ownNamespace ?? connection.namespace ?? 'default';
    this.instruments = instrument(this.metrics, { queues: this.queues, caches: this.caches }, options.tracer);
    this.limiter = new AdaptiveLimiter(clock);
    const observe: Instruments['request'] = (call, code, durationMs) => {
      this.instruments.request(call, code, durationMs);
      const isWritten = call.method !== 'GET' && code >= 200 && code < 300;
      if (isWritten) this.limiter.observe(`${call.method} ${call.resource}`, durationMs);
    };
    const client = { fieldManager, clock, observe };
    this.kube = new Kube(connection, {
      ...client,
      rate,
      mayWrite: () => !this.paused && (this.election?.leading ?? true),
    });
    const timeoutMs = election && election.timing.renewDeadlineMs / 2;
    this.kubeWithoutLease = new Kube(connection, { ...client, timeoutMs });
    this.election = election && new LeaderElection({ ...election, kube: this.kubeWithoutLease, log, clock });
    this.eventSink = new EventSink({ kube: this.kube, log, clock, observe: this.instruments.event });
    this.metrics.collect(
      { name: 'shardkit_leader', help: '1 on the replica that holds the lease.', everyReplica: true },
      () => [{ value: Number(this.elected) }],
    );
    setMaxListeners(0, this.finished.signal);
  }

  /** The caches are synced. A standby is ready too. */
  get ready(): boolean {
    return this.phase === 'standby' || this.phase === 'leading';
  }

  get leading(): boolean {
    return this.elected && !this.paused;
  }

  private get elected(): boolean {
    return this.phase === 'leading' && (this.election?.leading ?? true);
  }

  /** While paused, no controller runs and `kube` writes nothing. The caches, the lease and readiness go on. */
  pause(paused: boolean): void {
    if (paused === this.paused) return;
    this.paused = paused;
    if (this.phase === 'leading') this.applyPause();
  }

  /** Returns the same cache for the same arguments. After start-up, a new cache fills in the background: see `synced`. */
  watch<T extends KubeObject, U = Stored<T>>(resource: Resource<T>, options: ManagerWatchOptions<T, U> = {}): Cache<U> {
    const { labelSelector, fieldSelector, transform, optional = false, allNamespaces, signal } = options;
    const confinedTo = allNamespaces ? undefined : this.namespace;
    const namespace = resource.namespaced ? (options.namespace ?? confinedTo) : undefined;
    const { group, version, plural } = resource;
    const id = JSON.stringify([group, version, plural, namespace, labelSelector, fieldSelector, optional]);
    const known = !signal && this.shared.find((other) => other.id === id && other.transform === transform);
    if (known) return known.cache as Watcher<T, U>;

    const { kube, log, clock } = this;
    const context = { kube, log, clock, onRestart: this.instruments.watchRestart };
    const cache = new Watcher(resource, { ...options, namespace }, context);
    this.caches.add(cache);
    if (signal) {
      void cache.run(AbortSignal.any([signal, this.finished.signal])).then(() => this.caches.delete(cache));
    } else {
      this.shared.push({ id, transform, cache });
      if (this.phase !== 'new') void cache.run(this.finished.signal);
    }
    return cache;
  }

  /** Keys collect in the queue from now on, and are reconciled once the caches are synced and the lease is held. */
  control(controller: Controller): ControllerBuilder {
    const { log, clock } = this;
    const { tracer } = this.options;
    const observe = this.instruments.reconcile(controller.name);
    const queue = new WorkQueue(controller, { log, clock, observe, around: tracer?.reconcile.bind(tracer) });
    this.queues.push(queue);
    if (this.phase === 'leading' && !this.paused) queue.start();
    return new ControllerBuilder(queue);
  }

  /** `source` shows in the From column of `kubectl describe`. */
  events(source: string): Recorder {
    return this.eventSink.recorder(source);
  }

  /** Registers an admission webhook's handler, which runs on every replica. */
  admit<T extends KubeObject = KubeObject>(webhook: Webhook, reviewer: AdmissionHandler<T>): void {
    this.reviewers.set(webhook, reviewer as AdmissionHandler);
  }

  /** Starts a task just before the controllers start. */
  whileLeading(task: Task): void {
    this.tasks.leader.push(task);
  }

  /** Starts a task on every replica, once the caches are synced. */
  whileRunning(task: Task): void {
    this.tasks.replica.push(task);
  }

  /** Runs until the signal aborts, then shuts down in order. Rejects if the lease is lost or a task fails. */
  async run(signal: AbortSignal): Promise<void> {
    const failed = new AbortController();
    const stopping = AbortSignal.any([signal, failed.signal]);
    setMaxListeners(0, stopping);
    const stopped = aborted(stopping);
    const started: Promise<void>[] = [];
    const start = (task: Task): number => started.push(task(stopping).catch((error: unknown) => failed.abort(error)));
    let renewing: Promise<void> | undefined;

    this.phase = 'syncing';
    for (const { cache } of this.shared) void cache.run(this.finished.signal);
    await Promise.race([Promise.all(this.shared.map(({ cache }) => cache.synced)), stopped]);
    if (!stopping.aborted) {
      this.phase = 'standby';
      this.log.info('Caches are synced');
      this.tasks.replica.forEach(start);
      if ((await this.election?.acquire(stopping)) ?? true) {
        renewing = this.election?.renewUntilLost(this.finished.signal).then((end) => {
          if (end === 'lost') failed.abort(new Error('lost the lease; another replica may be leading'));
        });
        this.phase = 'leading';
        const unstarted = [...this.tasks.leader, (signal: AbortSignal) => this.resync(signal)];
        this.applyPause = () => {
          this.metrics.leading = !this.paused;
          if (this.paused) return this.queues.forEach((queue) => queue.pause());
          this.log.info('Leading; starting the controllers');
          unstarted.splice(0).forEach(start);
          for (const queue of this.queues) queue.start();
        };
        this.applyPause();
      }
    }
    await stopped;

    this.phase = 'stopped';
    this.metrics.leading = false;
    const drained = Promise.all([...started, ...this.queues.map((queue) => queue.stop())]).then(() =>
      this.eventSink.flush(),
    );
    const clean = await Promise.race([drained.then(() => true), this.clock.sleep(DRAIN_MS, this.finished.signal)]);
    this.finished.abort();
    this.kube.close();
    await renewing;
    // The API server may still apply a write that we aborted, so the next leader must then wait for the lease to expire.
    if (clean) await this.election?.release();
    this.kubeWithoutLease.close();
    if (failed.signal.aborted) throw failed.signal.reason;
  }

  private async resync(signal: AbortSignal): Promise<void> {
    const { resyncMs } = this.options;
    while (resyncMs) {
      await this.clock.sleep(resyncMs, signal);
      if (signal.aborted) return;
      for (const cache of this.caches) cache.replay();
    }
  }
}

/** Resolves when the signal aborts. */
export function aborted(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener('abort', () => resolve(), { once: true }));
}
