import { Pods } from '../api/kubernetes/resources';
import { PROBER } from '../api/platform/prober';
import { NodePodProbes } from '../api/probes/node-pod-probe';
import type { Manager } from '../runtime/manager';
import { watchDaemons } from '../runtime/node-caches';
import { trimPod } from './context';
import { registerProbes } from './probes';
import { commandsThroughApi } from './probes/commands-through-api';

/** Runs the daemon's probes and player queries for every node that has no daemon, with no access to any host. */
export function registerProber(manager: Manager): void {
  registerProbes({
    manager,
    pods: manager.watch(Pods, { transform: trimPod }),
    lists: manager.watch(NodePodProbes),
    events: manager.events(PROBER.deployment),
    commandsIn: commandsThroughApi(manager),
    // Both run while a platform changes from one to the other, and a probe may have side effects.
    leftTo: watchDaemons(manager),
  });
}
