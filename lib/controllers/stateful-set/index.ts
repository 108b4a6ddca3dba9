import { Claims, Pods, Revisions } from '../../api/kubernetes/resources';
import { Label } from '../../api/game-server/keys';
import { type StatefulSet, StatefulSets } from '../../api/stateful-set/schema';
import type { PodMutator } from '../../api/pod-template/mutator';
import { STATEFUL_SET_WEBHOOK } from '../../api/platform/workload-manager';
import type { Objection } from '../../api/protection';
import { keyOf, type KubeObject, type Stored } from '../../api/kubernetes/object';
import type { Manager } from '../../runtime/manager';
import { review } from './admission';
import { type Context, splitName } from './context';
import type { Ledger } from './reconcile-state';
import { reconcile } from './reconcile';
import { Unlabelled } from './unlabelled';

export { registerStartOrder } from './start-order';

export interface StatefulSetOptions {
  /** Applied in order to each pod, just before it is created. */
  readonly steps: readonly PodMutator[];
  /** Asked just before a pod is updated or deleted, in a set that spares protected pods. */
  readonly objects: Objection;
  /** Sets worked on at once. */
  readonly workers: number;
}

/** Changes are gathered for this long, and for longer the more members a pass has to look at. */
const GATHER_MS = 10;
const GATHER_MS_PER_UNSETTLED = 0.25;
const LONGEST_GATHER_MS = 1000;

export function registerStatefulSets(manager: Manager, { steps, objects, workers }: StatefulSetOptions): void {
  const ours = { labelSelector: Label.workload };
  const sets = manager.watch(StatefulSets);
  const pods = manager.watch(Pods, ours);
  const claims = manager.watch(Claims, ours);
  const revisions = manager.watch(Revisions, ours);
  const unlabelled = new Unlabelled(manager.kube, manager.clock);
  const context: Context = {
    kube: manager.kube,
    clock: manager.clock,
    limiter: manager.limiter,
    events: manager.events('statefulset-controller'),
    steps,
    objects,
    unlabelled,
    creating: new Set(),
    sets,
    pods,
    claims,
    bySet: { pods: pods.index(setByName), claims: claims.index(setByLabel), revisions: revisions.index(setByLabel) },
    stateSeconds: manager.metrics.histogram({
      name: 'shardkit_pod_lifecycle_state_seconds',
      help: 'Time that a pod had spent in a lifecycle state when its StatefulSet moved it on.',
      labels: ['state'],
      buckets: [1, 5, 30, 120, 600, 3600, 21_600, 86_400],
    }),
  };
  const ledgers = new Map<string, Ledger>();
  const queue = manager.control({ name: 'statefulset', workers, reconcile: (key) => reconcile(key, ledgers, context) });

  const changed = (key: string | undefined, note: (ledger: Ledger) => void, leftCache?: Stored<KubeObject>): void => {
    if (key === undefined || !sets.get(key)) return;
    const ledger = ledgers.get(key);
    if (ledger) note(ledger);
    // An object that leaves the cache without having been deleted has lost our label.
    if (leftCache && !leftCache.metadata.deletionTimestamp) {
      unlabelled.suspect(key);
      if (ledger) ledger.mustSearch = true;
    }
    const delayMs = GATHER_MS + (ledger?.roster?.unsettled.size ?? 0) * GATHER_MS_PER_UNSETTLED;
    // A set that has begun goes ahead of new ones, or among a thousand its status would wait for the last of them.
    queue.add(key, { delayMs: Math.min(delayMs, LONGEST_GATHER_MS), urgent: ledger !== undefined });
  };
  const slotChanged =
    (setOf: typeof setByName) =>
    (now: Stored<KubeObject> | undefined, before: Stored<KubeObject> | undefined): void => {
      const object = (now ?? before)!;
      const ordinal = splitName(object.metadata.name)?.ordinal;
      if (ordinal === undefined) return;
      const note = (ledger: Ledger): void => {
        ledger.changed.add(ordinal);
        if (!now) ledger.creations.forget(ordinal);
      };
      changed(setOf(object), note, now ? undefined : before);
    };

  sets.onChange((now, before) => {
    const key = keyOf((now ?? before)!.metadata);
    if (now) unlabelled.suspect(key);
    else unlabelled.forget(key);
    queue.add(key, { urgent: ledgers.has(key) });
  });
  pods.onChange(slotChanged(setByName));
  claims.onChange(slotChanged(setByLabel));
  revisions.onChange((now, before) =>
    changed(setByLabel((now ?? before)!), (ledger) => (ledger.revisionsChanged = true)),
  );
  manager.admit<StatefulSet>(STATEFUL_SET_WEBHOOK, (request) => review(request, manager.unfenced));
}

function setByName({ metadata: { name, namespace } }: Stored<KubeObject>): string | undefined {
  const stem = splitName(name)?.stem;
  return stem && keyOf({ namespace, name: stem });
}

function setByLabel({ metadata: { labels, namespace } }: Stored<KubeObject>): string | undefined {
  const name = labels?.[Label.workload];
  return name && keyOf({ namespace, name });
}
