import type { Pod } from 'kubernetes-types/core/v1';
import type { GameServerSet } from '../api/game-server-set';
import { Annotation, Label } from '../api/game-server/keys';
import { isTrue } from '../api/kubernetes/conditions';
import { mirrored, type PodDefaults } from '../api/platform/pod-defaults';

// `AllowNotReadyContainers`: the blocker label delays an in-place update until the server's Services publish endpoints
// that are not Ready.

export function isPreparingUpdate(pod: Pod): boolean {
  return pod.metadata?.labels?.[Label.lifecycleState] === 'PreparingUpdate';
}

/** Whether one of these containers does not have the set's image yet. Images that the server overrides are ignored. */
export function hasOutdatedImage(
  pod: Pod,
  set: GameServerSet,
  containers: readonly string[],
  defaults: PodDefaults = {},
): boolean {
  const imageIn = (spec: Pod['spec'], name: string): string | undefined =>
    spec?.containers.find((container) => container.name === name)?.image;
  const next = set.spec.gameServerTemplate?.spec;
  const pinned = pod.metadata?.annotations?.[Annotation.pinnedImages]?.split(',');
  return containers.some((name) => {
    const wanted = imageIn(next, name);
    return !pinned?.includes(name) && ![wanted, wanted && mirrored(wanted, defaults)].includes(imageIn(pod.spec, name));
  });
}

/** Whether the update that the pod is about to get restarts one of these containers. */
export function needsNotReadyAddresses(
  pod: Pod,
  set: GameServerSet,
  containers: readonly string[],
  defaults?: PodDefaults,
): boolean {
  return isPreparingUpdate(pod) && hasOutdatedImage(pod, set, containers, defaults);
}

/** A pod is still Ready just after its update is unblocked, so only its lifecycle state shows that the update ended. */
export function isPastUpdate(pod: Pod): boolean {
  const state = pod.metadata?.labels?.[Label.lifecycleState] ?? '';
  return !['PreparingUpdate', 'Updating', 'Updated'].includes(state) && isTrue(pod.status?.conditions, 'Ready');
}
