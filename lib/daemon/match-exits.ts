import { hasMatchEnded, MATCH_EXIT_ANNOTATION, matchOn } from '../api/allocation/match';
import { isActive } from '../api/kubernetes/pods';
import { Pods } from '../api/kubernetes/resources';
import type { Next } from '../runtime/queue';
import type { NodeContext } from './context';

const POLL: Next = { on: 'timer', afterMs: 200 };

/**
 * Reports on the pod that its game exited cleanly after a match, up to a second before the kubelet would notice. A
 * crash is left to the kubelet, because only the kubelet can read the termination message.
 */
export function registerMatchExits({ manager, nodeName, pods, runtime }: NodeContext): void {
  const podsInMatch = pods.index((pod) =>
    matchOn(pod)?.includes('://') && isActive(pod) && !hasMatchEnded(pod) ? nodeName : undefined,
  );
  manager.control({ name: 'match-exits', reconcile }).watches(pods, () => nodeName, {
    when: (now, before) => now !== undefined && matchOn(now) !== (before && matchOn(before)),
  });

  async function reconcile(): Promise<Next> {
    if (podsInMatch.count(nodeName) === 0) return { on: 'change' };
    // Read the pods before listing containers, so that a container missing from the list has exited and is not just
    // starting.
    const [candidates, running] = [podsInMatch.get(nodeName), await runtime.runningIds()];
    for (const pod of candidates) {
      const containerID = matchOn(pod);
      const name = pod.status?.containerStatuses?.find((status) => status.containerID === containerID)?.name;
      if (!containerID || !name || running.has(containerID.replace(/^.*:\/\//, ''))) continue;
      if ((await runtime.containerOf(pod, name, containerID)).exitCode !== 0) continue;
      const metadata = { uid: pod.metadata.uid, annotations: { [MATCH_EXIT_ANNOTATION]: containerID } };
      await manager.kube.patch(Pods, pod.metadata, { metadata }, { subresource: 'status' });
    }
    return POLL;
  }
}
