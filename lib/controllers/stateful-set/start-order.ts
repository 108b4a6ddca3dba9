import { Pods } from '../../api/kubernetes/resources';
import { Label } from '../../api/game-server/keys';
import type { PodMutator } from '../../api/pod-template/mutator';
import { keyOf } from '../../api/kubernetes/object';
import { startGateOpenings, withStartGates } from './policy/start-order';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';

/**
 * Opens the start gates that the returned mutator adds. It reads only the pod, so a pod also starts while its set is
 * invalid or paused, and while a hook waits for its game.
 */
export function registerStartOrder(manager: Manager): PodMutator {
  const pods = manager.watch(Pods, { labelSelector: Label.workload });
  const queue = manager.control({ name: 'start-order', workers: 10, reconcile });
  pods.onChange((now) => now && startGateOpenings(now) && queue.add(keyOf(now.metadata)));

  async function reconcile(key: string): Promise<Next> {
    const pod = pods.get(key);
    const annotations = pod && startGateOpenings(pod);
    if (annotations) await manager.kube.patchIfUnchanged(Pods, pod, { metadata: { annotations } });
    return { on: 'change' };
  }

  return { mutate: withStartGates };
}
