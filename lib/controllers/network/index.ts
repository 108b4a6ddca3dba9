import type { Pod } from 'kubernetes-types/core/v1';
import { sameJson } from '../../support/equality';
import type { GameServerSet } from '../../api/game-server-set/schema';
import type { Networks } from '../../api/network/view';
import { controllerOf, setKeyOf } from '../../api/kubernetes/ownership';
import { isAnchored } from '../../api/protection';
import { keyOf, type KubeObject, type Stored } from '../../api/kubernetes/object';
import type { ProviderConfig } from '../../network/config';
import type { ServerPlan } from '../../network/server-plan';
import { viewFrom } from '../../network/view';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';
import { ClusterView } from './cluster-view';
import { ServerNetworks } from './servers';
import { registerServiceHolds } from './service-holds';
import { SetNetworks } from './sets';
import { registerStableServices } from './stable-services';
import { registerWarnings } from './warnings';

export { registerNetworkShaping } from './shaping';

export interface NetworkControllerOptions {
  /** Pods of game servers. */
  readonly pods: Cache<Stored<Pod>>;
  readonly config: ProviderConfig;
  /** The delay before a write that the API server refused is retried. @default 5000 */
  readonly retryMs?: number | undefined;
}

/** Reconciles the objects and port claims of every network type, and computes each pod's network metadata. */
export function registerNetworks(manager: Manager, options: NetworkControllerOptions): Networks {
  const { pods, config, retryMs = 5000 } = options;
  const listeners: ((podKey: string) => void)[] = [];
  const changed = (podKey: string): void => listeners.forEach((listener) => listener(podKey));

  const cluster = new ClusterView(manager, pods, config);
  const servers = new ServerNetworks(manager, cluster, { retryMs, changed });
  const revisitSet = (key: string): void => cluster.podsOfSet.get(key).forEach((pod) => servers.revisit(pod));
  const sets = new SetNetworks(manager, cluster, { retryMs, changed: revisitSet });
  registerStableServices(manager, cluster);
  registerServiceHolds(manager, cluster);

  // These do not use the builder: a pod without network objects has no reconcile, and only the listeners are told.
  cluster.sets.onChange((now, before, key) => {
    const networked = now?.spec.network ?? before?.spec.network;
    if (networked && !sameJson(bearingOf(now), bearingOf(before))) revisitSet(key);
  });
  cluster.workloads.onChange((now, before) => {
    if (now && lineageOf(now) !== (before && lineageOf(before))) revisitSet(keyOf(now.metadata));
  });
  cluster.nodes.onChange((now, before) => {
    if (!now || sameJson(now, before)) return;
    for (const pod of cluster.podsOnNode.get(now.metadata?.name ?? '')) changed(keyOf(pod.metadata));
  });

  const standing = (pod: Stored<Pod>): ServerPlan => {
    const plan = servers.standing(pod);
    const waits = plan.outcome && 'reason' in plan.outcome && !plan.outcome.stuck;
    return waits ? { ...plan, outcome: sets.problemOf(setKeyOf(pod) ?? '') ?? plan.outcome } : plan;
  };
  registerWarnings(manager, pods);
  manager.metrics.collect(
    { name: 'shardkit_network_servers_without_port', help: 'Servers that wait for a free load-balancer port.' },
    () => [{ value: servers.starved.size }],
  );
  return { viewOf: (pod) => viewFrom(pod, standing(pod)), onChange: (listener) => void listeners.push(listener) };
}

/** The fields of a set that the networks of its servers depend on. */
function bearingOf(set: Stored<GameServerSet> | undefined): unknown {
  const containers: unknown = set?.spec.gameServerTemplate?.spec?.containers;
  const images =
    Array.isArray(containers) && containers.map((container: { image?: string } | null) => container?.image);
  return set && [set.metadata.uid, set.metadata.deletionTimestamp, set.spec.network, images];
}

function lineageOf(workload: Stored<KubeObject>): string {
  return `${workload.metadata.uid} ${controllerOf(workload)?.uid} ${isAnchored(workload)}`;
}
