import type { Service } from 'kubernetes-types/core/v1';
import { serverNameOf } from '../../api/kubernetes/names';
import type { Stored } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { Services } from '../../api/kubernetes/resources';
import { isStableService, retargetingOf } from '../../network/stable-service';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import type { ClusterView } from './cluster-view';

/** Keeps the target ports of each dedicated server's Service in line with its running pod. */
export function registerStableServices(manager: Manager, cluster: ClusterView): void {
  // If no enabled provider writes Services, the manager has no RBAC permission for them.
  const services = cluster.cacheOf(Services);
  if (!services) return;
  const stableService = (key: string): Stored<Service> | undefined => {
    const service = services.get(key) as Stored<Service> | undefined;
    return service && isStableService(service) ? service : undefined;
  };
  const ifStable = (key = ''): string | undefined => stableService(key) && key;
  manager
    .control({ name: 'stable-service', reconcile })
    .watches(services, (_, key) => ifStable(key))
    .watches(cluster.sets, (_, key) => ifStable(key), { when: (now) => !!now })
    .watches(cluster.pods, (pod) => ifStable(setKeyOf(pod)));

  async function reconcile(key: string): Promise<Next> {
    const [service, set] = [stableService(key), cluster.sets.get(key)];
    if (!service || !set) return { on: 'change' };
    const pod = cluster.pods.get(serverNameOf(key, 0));
    const patch = retargetingOf(service, set, pod);
    if (patch) await manager.kube.patchIfUnchanged(Services, service, patch);
    return { on: 'change' };
  }
}
