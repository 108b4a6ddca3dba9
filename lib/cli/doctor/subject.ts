import { DaemonSets, Deployments } from '../../api/kubernetes/resources';
import { DAEMON } from '../../api/platform/daemon';
import { GAME_MANAGER } from '../../api/platform/game-manager';
import { type ClusterFacts, type PlatformShape, shapeOf } from '../../explain/cluster-fit';
import type { ComponentHealth } from '../../explain/platform';
import { systemClock } from '../../runtime/clock';
import { ifAllowed } from '../../runtime/kube/error';
import type { Cluster } from '../common/cluster';
import { UsageError } from '../common/failure';
import type { Manifest } from '../manifests';
import { readClusterFacts } from '../operations/cluster-facts';
import { readHealth } from '../operations/installation';

/** What the checks examine. `namespace` is where games are to run. */
export interface DoctorSubject extends Cluster {
  readonly facts: ClusterFacts;
  /** That of the manifests, or else the installed one. */
  readonly platform: PlatformShape | undefined;
  readonly health: readonly ComponentHealth[];
}

export async function subjectOf(cluster: Cluster, manifests: readonly Manifest[]): Promise<DoctorSubject> {
  const { kube } = cluster;
  const given = shapeOf(manifests.map(({ object }) => object));
  if (manifests.length > 0 && !given) throw new UsageError('the manifests hold no platform; leave them out');
  const [facts, health, ...workloads] = await Promise.all([
    readClusterFacts(kube),
    readHealth(kube, systemClock.now()),
    ifAllowed(kube.get(Deployments, { namespace: GAME_MANAGER.namespace, name: GAME_MANAGER.deployment })),
    ifAllowed(kube.get(DaemonSets, { namespace: kube.mode.workloadNamespace, name: DAEMON.daemonSet })),
  ]);
  return { ...cluster, facts, health, platform: given ?? shapeOf(workloads.flatMap((found) => found ?? [])) };
}
