import type { Service } from 'kubernetes-types/core/v1';
import { Services } from '../../api/kubernetes/resources';
import { memberName } from '../../api/kubernetes/names';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { isStableService, retargetingOf } from '../../network/stable-service';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import type { ClusterView } from './cluster-view';

/** Keeps each dedicated server's Service pointed at the ports of the pod that runs. */
export function registerStableServices(manager: Manager, cluster: ClusterView): void {
  // With no provider that writes Services, the manager has no right to them.
  const services = cluster.cacheOf(Services);
  if (!services) return;
  const stableService = (key: string): Stored<Service> | undefined => {
    const service = services.get(key) as Stored<Service> | undefined;
    return service && isStableService(service) ? service : undefined;
  };
  const queue = manager.control({ name: 'stable-service', reconcile });
  const wake = (key = ''): void => void (stableService(key) && queue.add(key));
  services.onChange((now) => now && wake(keyOf(now.metadata)));
  cluster.sets.onChange((now) => now && wake(keyOf(now.metadata)));
  cluster.pods.onChange((now, before) => wake(setKeyOf((now ?? before)!)));

  async function reconcile(key: string): Promise<Next> {
    const [service, set] = [stableService(key), cluster.sets.get(key)];
    if (!service || !set) return { on: 'change' };
    const pod = cluster.pods.get(memberName(key, 0));
    const patch = retargetingOf(service, set, pod);
    if (patch) await manager.kube.patchIfUnchanged(Services, service, patch);
    return { on: 'change' };
  }
}
