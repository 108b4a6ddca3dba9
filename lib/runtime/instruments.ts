import type { WatchContext } from './cache/watcher';
import type { EventContext } from './events';
import type { TransportOptions } from './kube/transport';
import type { Metrics } from './metrics';
import type { QueueContext, WorkQueue } from './queue';
import type { Tracer } from './telemetry/tracer';

/** The hooks that the client, caches, queues and event sink call, so that they do not depend on Prometheus. */
export interface Instruments {
  readonly request: NonNullable<TransportOptions['observe']>;
  readonly watchRestart: NonNullable<WatchContext['onRestart']>;
  readonly event: NonNullable<EventContext['observe']>;
  reconcile(controller: string): NonNullable<QueueContext['observe']>;
}

export interface MetricSources {
  readonly queues: readonly WorkQueue[];
  readonly caches: Iterable<{ readonly resource: { readonly plural: string }; readonly size: number }>;
}

export function instrument(metrics: Metrics, { queues, caches }: MetricSources, tracer?: Tracer): Instruments {
  const perQueue = (name: string, help: string, read: (queue: WorkQueue) => number): void =>
    metrics.collect({ name, help, labels: ['controller'] }, () =>
      queues.map((queue) => ({ labels: { controller: queue.controller.name }, value: read(queue) })),
    );
  perQueue('shardkit_queue_depth', 'Keys that wait for a worker.', (queue) => queue.depth);
  perQueue('shardkit_queue_active_workers', 'Keys being reconciled.', (queue) => queue.active);
  perQueue('shardkit_queue_failing_keys', 'Keys whose last reconcile failed.', (queue) => queue.failing);
  metrics.collect(
    { name: 'shardkit_cache_objects', help: 'Objects held in watch caches.', labels: ['resource'], everyReplica: true },
    () => [...caches].map(({ resource, size }) => ({ labels: { resource: resource.plural }, value: size })),
  );

  const reconciles = metrics.counter({
    name: 'shardkit_reconciles_total',
    help: 'Reconciles, by result: success, conflict or error.',
    labels: ['controller', 'result'],
  });
  const ran = metrics.histogram({
    name: 'shardkit_reconcile_duration_seconds',
    help: 'Time that a reconcile took.',
    labels: ['controller'],
  });
  const waited = metrics.histogram({
    name: 'shardkit_queue_wait_seconds',
    help: 'Time that a key waited for a worker.',
    labels: ['controller'],
  });
  const requests = metrics.counter({
    name: 'shardkit_api_requests_total',
    help: 'Requests to the API server, watches aside. The code is 0 when there was no answer.',
    labels: ['method', 'code'],
  });
  const writes = metrics.counter({
    name: 'shardkit_api_writes_total',
    help: 'Writes sent to the API server, refused ones included.',
    labels: ['method', 'resource'],
  });
  const latency = metrics.histogram({
    name: 'shardkit_api_request_duration_seconds',
    help: 'Time that the API server took to answer.',
    labels: ['method'],
  });
  const restarts = metrics.counter({
    name: 'shardkit_watch_restarts_total',
    help: 'Watches started again, by cause: expired, silent or failed.',
    labels: ['resource', 'cause'],
  });
  const events = metrics.counter({
    name: 'shardkit_events_total',
    help: 'Kubernetes events, by result: written, dropped or failed.',
    labels: ['result'],
  });

  return {
    request: (call, code, durationMs) => {
      const { method, resource = 'other' } = call;
      tracer?.request(call, code, durationMs);
      requests.inc({ method, code });
      latency.observe({ method }, durationMs / 1000);
      if (method !== 'GET') writes.inc({ method, resource });
    },
    watchRestart: ({ plural }, cause) => restarts.inc({ resource: plural, cause }),
    event: (result) => events.inc({ result }),
    reconcile: (controller) => {
      // A series that first appears at 1 is invisible to rate().
      for (const result of ['success', 'conflict', 'error']) reconciles.inc({ controller, result }, 0);
      return ({ outcome, waitedMs, ranMs }) => {
        reconciles.inc({ controller, result: outcome });
        ran.observe({ controller }, ranMs / 1000);
        waited.observe({ controller }, waitedMs / 1000);
      };
    },
  };
}
