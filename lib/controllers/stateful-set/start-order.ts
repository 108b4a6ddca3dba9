import { Label } from '../../api/game-server/keys';
import { Pods } from '../../api/kubernetes/resources';
import type { PodMutator } from '../../api/pod-template/mutator';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { startGateOpenings, withStartGates } from './policy/start-order';

/**
 * Opens the start gates that the returned mutator adds. It reads only the pod, so containers still start while their
 * set is invalid or paused, and while a hook waits for the game.
 */
export function registerStartOrder(manager: Manager): PodMutator {
  const pods = manager.watch(Pods, { labelSelector: Label.workload });
  manager
    .control({ name: 'start-order', workers: 10, reconcile })
    .for(pods, { when: (now) => !!now && !!startGateOpenings(now) });

  async function reconcile(key: string): Promise<Next> {
    const pod = pods.get(key);
    const annotations = pod && startGateOpenings(pod);
    if (annotations) await manager.kube.patchIfUnchanged(Pods, pod, { metadata: { annotations } });
    return { on: 'change' };
  }

  return { mutate: withStartGates };
}
