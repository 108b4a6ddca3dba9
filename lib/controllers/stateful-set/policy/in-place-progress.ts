import type { ContainerStatus, Pod } from 'kubernetes-types/core/v1';
import { Gate } from '../../../api/game-server/keys';
import { findCondition } from '../../../api/kubernetes/conditions';
import type { PodProblem } from '../../../api/kubernetes/pod-problems';
import { containersWithStaleEnv } from '../../../api/stateful-set/env-from-metadata';
import { lifecycleStateOf } from './hooks';
import { containerOf, resized } from './in-place-edit';
import { pendingEditOf, type UpdateState, updateStateOf } from './in-place-state';

/** How long a resize may wait for room on its node before it counts as failed. */
const DEFERRED_RESIZE_TIMEOUT_MS = 300_000;

export function isGateClosed(pod: Pod): boolean {
  return findCondition(pod.status?.conditions, Gate.inPlaceUpdate)?.status === 'False';
}

/** Whether an in-place update has begun and is not complete. The pod need not be ready for it to be complete. */
export function isUpdating(pod: Pod): boolean {
  if (pendingEditOf(pod)) return true;
  // The state annotation stays after the update, so a container that stops later must not make it look unfinished.
  const state = lifecycleStateOf(pod) === 'Updating' || isGateClosed(pod) ? updateStateOf(pod) : undefined;
  if (!state) return false;
  if (state.updateEnvFromMetadata && containersWithStaleEnv(pod).length > 0) return true;
  return containersAwaitingRestart(pod, state).length > 0 || (state.updateResources === true && !isResized(pod));
}

/** The containers that have not yet restarted on their updated image. */
export function containersAwaitingRestart(pod: Pod, state: UpdateState): string[] {
  const replaces = state.shardkit?.replaces ?? {};
  return Object.keys({ ...state.lastContainerStatuses, ...replaces }).filter((name) => {
    const status = statusOfContainer(pod, name);
    const image = containerOf(pod, name)?.image;
    if (image === undefined) return false;
    if (!status?.state?.running) return true;
    const before = replaces[name];
    // The update was rolled back before the kubelet acted, so no restart will come.
    if (before?.image === image) return false;
    const last = state.lastContainerStatuses?.[name];
    if (last && (last.imageID ?? '') !== status.imageID) return false;
    // Two tags of one digest have the same image ID, and the runtime may report either tag for either container.
    if (before?.containerID) return before.containerID === status.containerID;
    return normalised(status.image) !== normalised(image);
  });
}

/** Why the pod cannot be resized, and the time from which that counts as a failure. */
export function resizeFailureOf(pod: Pod): { readonly message: string; readonly fromMs: number } | undefined {
  const state = updateStateOf(pod);
  if (state?.shardkit?.resizeRefused) return { message: state.shardkit.resizeRefused, fromMs: 0 };
  if (!state?.updateResources || pendingEditOf(pod)) return undefined;
  const pending = findCondition(pod.status?.conditions, 'PodResizePending');
  const verdict = pending?.reason ?? pod.status?.resize;
  if (verdict !== 'Infeasible' && verdict !== 'Deferred') return undefined;
  const sinceMs = Date.parse(state.containerBatchesRecord?.at(-1)?.timestamp ?? state.updateTimestamp);
  return {
    message: pending?.message ?? 'its node has no room',
    fromMs: verdict === 'Deferred' ? sinceMs + DEFERRED_RESIZE_TIMEOUT_MS : 0,
  };
}

/** Whether the problem belongs to a container from before the update, which the kubelet still reports. */
export function predatesUpdate({ reason, container }: PodProblem, pod: Pod): boolean {
  if (container === undefined) return false;
  if (pendingEditOf(pod)?.edit.images[container]) return true;
  const before = updateStateOf(pod)?.shardkit?.replaces?.[container];
  const status = statusOfContainer(pod, container);
  if (!before || !status) return false;
  if (reason === 'CrashLoop') return before.containerID === status.containerID;
  if (reason !== 'BadImage') return false;
  // The kubelet's message quotes the image that it failed to pull.
  const image = containerOf(pod, container)?.image ?? '';
  const message = status.state?.waiting?.message ?? '';
  return message.includes('"') && ![image, `${image}:latest`].some((name) => message.includes(`${name}"`));
}

export function statusOfContainer(pod: Pod, container: string): ContainerStatus | undefined {
  return pod.status?.containerStatuses?.find(({ name }) => name === container);
}

function isResized(pod: Pod): boolean {
  return (pod.spec?.containers ?? []).every(
    ({ name, resources }) => resized(statusOfContainer(pod, name), resources).length === 0,
  );
}

function normalised(image: string): string {
  const short = image.replace(/^(index\.)?docker\.io\//, '').replace(/^library\//, '');
  return short.slice(short.lastIndexOf('/') + 1).includes(':') ? short : `${short}:latest`;
}
