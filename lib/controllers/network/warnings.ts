import type { Pod } from 'kubernetes-types/core/v1';
import { Annotation, Label } from '../../api/game-server/keys';
import { GameServers } from '../../api/game-server/schema';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { providerOf } from '../../network/providers';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';

/** The pod's network type, if the pod is disabled and the type cannot act on that. */
function unheededBy(pod: Stored<Pod> | undefined): string | undefined {
  if (pod?.metadata.labels?.[Label.networkDisabled] !== 'true') return undefined;
  const provider = providerOf(pod.metadata.annotations?.[Annotation.networkType] ?? '');
  return provider?.disabling ? undefined : provider?.type;
}

/** Warns, once, that `networkDisabled` has no effect on a server. */
export function registerWarnings(manager: Manager, pods: Cache<Stored<Pod>>): void {
  const servers = manager.watch(GameServers);
  const events = manager.events('network-controller');
  // Through a queue, so that only the leader warns.
  const queue = manager.control({
    name: 'network-warnings',
    reconcile(key) {
      const [type, server] = [unheededBy(pods.get(key)), servers.get(key)];
      const message = `${type} cannot cut traffic, so networkDisabled has no effect`;
      if (type && server) events.warning(GameServers, server, 'NetworkNotDisabled', message);
      return Promise.resolve({ on: 'change' });
    },
  });
  pods.onChange((now, before) => {
    if (now && unheededBy(now) && !unheededBy(before)) queue.add(keyOf(now.metadata));
  });
}
