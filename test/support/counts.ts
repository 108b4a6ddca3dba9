import { Pods } from '../../lib/api/kubernetes/resources';
import type { TestNamespace } from './namespace';

const [PLAYERS, REQUEST, ANSWER] = ['players', 'count-request', 'count-answer'].map((key) => `shardkit.dev/${key}`);

/** The patch with which a daemon would confirm a pod's count, if one has been asked for and is known. */
export function confirmationFor({ metadata: { annotations = {}, resourceVersion } }: any) {
  const isDue =
    annotations[REQUEST] !== annotations[ANSWER] && JSON.parse(annotations[PLAYERS] ?? '{}').count !== undefined;
  return isDue ? { metadata: { resourceVersion, annotations: { [ANSWER]: annotations[REQUEST] } } } : undefined;
}

/** Stands in for the daemon, where a test writes the counts itself. A lost write is made again on the pod's next change. */
export const confirmCounts = (scope: TestNamespace, set: string) =>
  scope.watch(
    Pods,
    (pod, gone) => {
      const patch = !gone && confirmationFor(pod);
      if (patch) scope.patch(Pods, pod.metadata.name, patch).catch(() => {});
    },
    `game.kruise.io/owner-gss=${set}`,
  );
