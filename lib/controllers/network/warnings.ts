import type { Pod } from 'kubernetes-types/core/v1';
import { GameServers } from '../../api/game-server';
import { Annotation, Label } from '../../api/game-server/keys';
import type { Stored } from '../../api/kubernetes/object';
import { providerOf } from '../../network/providers';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';

/** The pod's network type, if `networkDisabled` is set and that type cannot cut traffic. */
function typeIgnoringDisable(pod: Stored<Pod> | undefined): string | undefined {
  if (pod?.metadata.labels?.[Label.networkDisabled] !== 'true') return undefined;
  const provider = providerOf(pod.metadata.annotations?.[Annotation.networkType] ?? '');
  return provider?.disabling ? undefined : provider?.type;
}

/** Records one warning event when `networkDisabled` has no effect on a server. */
export function registerWarnings(manager: Manager, pods: Cache<Stored<Pod>>): void {
  const servers = manager.watch(GameServers);
  const events = manager.events('network-controller');
  // The event goes through a queue, so that only the leader records it.
  const queue = manager.control({
    name: 'network-warnings',
    reconcile(key) {
      const [type, server] = [typeIgnoringDisable(pods.get(key)), servers.get(key)];
      const message = `${type} cannot cut traffic, so networkDisabled has no effect`;
      if (type && server) events.warning(GameServers, server, 'NetworkNotDisabled', message);
      return Promise.resolve({ on: 'change' });
    },
  });
  queue.for(pods, { when: (now, before) => !!typeIgnoringDisable(now) && !typeIgnoringDisable(before) });
}
