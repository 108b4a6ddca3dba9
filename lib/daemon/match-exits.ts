import { Pods } from '../api/kubernetes/resources';
import { hasMatchEnded, MATCH_EXIT_ANNOTATION, matchOn } from '../api/allocation/match';
import { isActive } from '../api/kubernetes/pods';
import type { Next } from '../runtime/queue';
import type { NodeContext } from './context';

const POLL: Next = { on: 'timer', afterMs: 200 };

/**
 * Tells of a game that has finished its match, which the kubelet would notice up to a second later. A crash is left to the
 * kubelet, which alone can read the termination message.
 */
export function registerMatchExits({ manager, nodeName, pods, runtime }: NodeContext): void {
  const playing = pods.index((pod) =>
    matchOn(pod)?.includes('://') && isActive(pod) && !hasMatchEnded(pod) ? nodeName : undefined,
  );
  const queue = manager.control({ name: 'match-exits', reconcile });
  pods.onChange((now, before) => now && matchOn(now) !== (before && matchOn(before)) && queue.add(nodeName));

  async function reconcile(): Promise<Next> {
    if (playing.count(nodeName) === 0) return { on: 'change' };
    // Listed after the pods were read, so that each of their containers had started by then.
    const [hosts, running] = [playing.get(nodeName), await runtime.runningIds()];
    for (const pod of hosts) {
      const containerID = matchOn(pod)!;
      const name = pod.status?.containerStatuses?.find((status) => status.containerID === containerID)?.name;
      if (!name || running.has(containerID.replace(/^.*:\/\//, ''))) continue;
      if ((await runtime.containerOf(pod, name, containerID)).exitCode !== 0) continue;
      const metadata = { uid: pod.metadata.uid, annotations: { [MATCH_EXIT_ANNOTATION]: containerID } };
      await manager.kube.patch(Pods, pod.metadata, { metadata }, { subresource: 'status' });
    }
    return POLL;
  }
}
