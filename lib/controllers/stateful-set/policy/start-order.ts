import type { Container, Pod } from 'kubernetes-types/core/v1';
import { closedStartGatesOf, START_GATE, type StartWait, startWaitsOf } from '../../../api/stateful-set/start-order';
import { containersAwaitingRestart, statusOfContainer } from './in-place-progress';
import { pendingEditOf, type UpdateState, updateStateOf } from './in-place-state';

/** A new pod, with a closed gate on each container that has to wait. */
export function withStartGates(pod: Pod): Pod {
  const waiting = startWaitsOf(pod).map(({ container }) => container);
  const { annotationPrefix, variable, volume, mountPath } = START_GATE;
  const { containers, volumes = [] } = pod.spec!;
  // A template that was copied from a pod has its gates already.
  if (waiting.length === 0 || volumes.some(({ name }) => name === volume)) return pod;
  const gated = (container: Container): Container => {
    const fieldPath = `metadata.annotations['${annotationPrefix}${container.name}']`;
    const mount = { name: volume, mountPath, subPathExpr: `$(${variable})`, readOnly: true };
    return {
      ...container,
      env: [...(container.env ?? []), { name: variable, valueFrom: { fieldRef: { fieldPath } } }],
      volumeMounts: [...(container.volumeMounts ?? []), mount],
    };
  };
  return {
    ...pod,
    spec: {
      ...pod.spec,
      containers: containers.map((container) => (waiting.includes(container.name) ? gated(container) : container)),
      // An emptyDir would count as local storage, which stops `kubectl drain` and node autoscalers.
      volumes: [...volumes, { name: volume, downwardAPI: {} }],
    },
  };
}

/** The annotations that open the gates of the containers that may start now, if there are any. */
export function startGateOpenings(pod: Pod): Record<string, string> | undefined {
  const due = closedStartGatesOf(pod).filter(({ after }) => after.length === 0);
  if (due.length === 0 || pod.metadata?.deletionTimestamp) return undefined;
  return Object.fromEntries(due.map(({ container }) => [START_GATE.annotationPrefix + container, START_GATE.open]));
}

/** The start-order dependencies of `containers` on each other and on `others`. */
export function waitsAmong(pod: Pod, containers: readonly string[], others: readonly string[] = []): StartWait[] {
  return startWaitsOf(pod).flatMap(({ container, after: all }) => {
    const after = all.filter((name) => containers.includes(name) || others.includes(name));
    return containers.includes(container) && after.length > 0 ? [{ container, after }] : [];
  });
}

/**
 * The running containers that keep their old image for now, since the same update changes the image of an earlier
 * container that is not ready on it yet.
 */
export function imageWaitsOf(pod: Pod, images: Readonly<Record<string, string>>, state: UpdateState): StartWait[] {
  const unready = Object.keys(state.shardkit?.replaces ?? {}).filter((name) => !statusOfContainer(pod, name)?.ready);
  const waits = waitsAmong(pod, Object.keys(images), [...containersAwaitingRestart(pod, state), ...unready]);
  return waits.filter(({ container }) => statusOfContainer(pod, container)?.state?.running);
}

/** The containers that wait for others now, to start or to be updated. */
export function currentWaitsOf(pod: Pod): StartWait[] {
  const images = pendingEditOf(pod)?.edit.images;
  const state = images && updateStateOf(pod);
  return [
    ...closedStartGatesOf(pod).filter(({ after }) => after.length > 0),
    ...(state ? imageWaitsOf(pod, images, state) : []),
  ];
}
