import type { Pod } from 'kubernetes-types/core/v1';
import { GameServerSets } from '../../api/game-server-set';
import { Annotation, Label } from '../../api/game-server/keys';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { Pods } from '../../api/kubernetes/resources';
import type { PodMutator } from '../../api/pod-template/mutator';
import { containersOf } from '../../api/probes/quality-validation';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';

/** Records which container is the game, before any webhook sees the pod. */
export const gameContainerMutator: PodMutator = {
  mutate(pod) {
    const { metadata, spec } = pod;
    if (!setKeyOf(pod) || !spec?.containers[0]) return pod;
    const annotations = { ...metadata?.annotations, [Annotation.gameContainer]: spec.containers[0].name };
    return { ...pod, metadata: { ...metadata, annotations } };
  },
};

/** Adds the game-container annotation to pods from an earlier release, if their first container is not the game. */
export function registerGameContainers(manager: Manager): void {
  const sets = manager.watch(GameServerSets);
  const pods = manager.watch(Pods, { labelSelector: Label.ownerSet });
  manager
    .control({ name: 'game-container', reconcile })
    .for(pods, { when: (now) => !!now && needsGameAnnotation(now) });

  async function reconcile(key: string): Promise<Next> {
    const pod = pods.get(key);
    const set = pod && needsGameAnnotation(pod) && sets.get(setKeyOf(pod) ?? '');
    const game = set && containersOf(set.spec)[0]?.name;
    if (game && (pod.spec?.containers ?? []).findIndex(({ name }) => name === game) > 0) {
      await manager.kube.patchIfUnchanged(Pods, pod, {
        metadata: { annotations: { [Annotation.gameContainer]: game } },
      });
    }
    return { on: 'change' };
  }
}

function needsGameAnnotation({ metadata, spec }: Pod): boolean {
  return !metadata?.annotations?.[Annotation.gameContainer] && (spec?.containers.length ?? 0) > 1;
}
