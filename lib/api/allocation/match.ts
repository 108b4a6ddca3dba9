// A match ends with its game's process. The kubelet would start that again at once, with the match's labels, so the
// game's container cannot be created while its pod is bound to a match. The pod is replaced instead.
import type { ContainerStateTerminated, ContainerStatus, Pod } from 'kubernetes-types/core/v1';

/**
 * A mount of the game's container takes its `subPathExpr` from this variable, and the variable from this annotation. The
 * kubelet reads both each time that it creates the container, and refuses to while the annotation is missing.
 */
export const RESTART_GATE = {
  annotation: 'shardkit.dev/restart-gate',
  variable: 'SHARDKIT_RESTART_OUTSIDE_MATCH',
  open: '.gate',
  mountPath: '/etc/shardkit-gate',
} as const;

/** On a pod: the id of the container that its match runs in, or else a `MatchState`. */
export const MATCH_ANNOTATION = 'shardkit.dev/match';
/** `Released`: the pod's last match is over. `Ended`: the game has exited too, and the pod is to be replaced. */
export type MatchState = 'Released' | 'Ended';

/** On a pod, from the daemon: the id of a container in a match that has exited with code 0. */
export const MATCH_EXIT_ANNOTATION = 'shardkit.dev/match-exit';

export function matchOn({ metadata }: Pod): string | undefined {
  return metadata?.annotations?.[MATCH_ANNOTATION];
}

export function hasRestartGate({ spec }: Pod): boolean {
  return !!spec?.containers.some(({ env }) => env?.some(({ name }) => name === RESTART_GATE.variable));
}

/** Whether the daemon saw this container exit with code 0. The kubelet may still show it as running. */
export function hasFinished({ metadata }: Pod, containerID: string | undefined): boolean {
  return !!containerID && metadata?.annotations?.[MATCH_EXIT_ANNOTATION] === containerID;
}

export function lastExitOf(status: ContainerStatus | undefined): ContainerStateTerminated | undefined {
  return status?.state?.terminated ?? status?.lastState?.terminated;
}

/** Whether the container that the pod's match ran in has gone. A pod from an earlier release may have started another. */
export function hasMatchEnded(pod: Pod): boolean {
  const bound = matchOn(pod);
  if (!bound || bound === 'Released') return false;
  if (bound === 'Ended' || hasFinished(pod, bound)) return true;
  const statuses = pod.status?.containerStatuses ?? [];
  const own = statuses.find(({ containerID }) => containerID === bound);
  return own ? lastExitOf(own)?.containerID === bound : statuses.every(({ containerID }) => containerID);
}
