import type { Container, ContainerStatus, Pod, PodCondition, PodStatus } from 'kubernetes-types/core/v1';
import { createHash } from 'node:crypto';
import { simulate } from './simulation';

export interface Surroundings {
  readonly now: string;
  readonly hostIP: string;
  readonly nextPodIP: () => string;
}

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** The status that a kubelet would report next. It holds only the conditions that a kubelet owns. */
export function nextPodStatus(pod: Pod, { now, hostIP, nextPodIP }: Surroundings): PodStatus {
  const { spec, status = {}, metadata } = pod;
  const asked = (annotation: string) => metadata?.annotations?.[annotation] === 'true';
  const failed = asked(simulate.failed) || status.phase === 'Failed';
  const healthy = !failed && !asked(simulate.unready);

  const statusOf = (container: Container, reported: ContainerStatus[] = []): ContainerStatus => {
    const before = reported.find(({ name }) => name === container.name);
    const hasExited = !!before?.containerID && metadata?.annotations?.[simulate.exited] === before.containerID;
    const isReplaced = hasExited || (!!before?.containerID && before.image !== container.image);
    const next =
      isReplaced && !canStart(container, pod)
        ? { ...before!, state: { terminated: { exitCode: 0, reason: 'Completed', containerID: before!.containerID } } }
        : containerStatus(container, hasExited ? { ...before, image: '' } : before, metadata?.uid ?? '', now);
    const started = next.state?.running !== undefined;
    return { ...next, started, ready: started && healthy, ...reportedResources(container) };
  };
  const containerStatuses = spec!.containers.map((container) => statusOf(container, status.containerStatuses));
  const initContainerStatuses = spec!.initContainers?.map((container) => {
    const sidecar = container.restartPolicy === 'Always';
    if (sidecar) return statusOf(container, status.initContainerStatuses);
    const before = status.initContainerStatuses?.find(({ name }) => name === container.name);
    const terminated = { exitCode: 0, reason: 'Completed', startedAt: now, finishedAt: now };
    return before ?? { ...statusOf(container), started: false, state: { terminated } };
  });

  const current = (type: string) => status.conditions?.find((condition) => condition.type === type);
  const condition = (type: string, reason?: string): PodCondition => {
    const value = reason ? 'False' : 'True';
    const lastTransitionTime = current(type)?.status === value ? current(type)?.lastTransitionTime : now;
    return { type, status: value, lastTransitionTime, ...(reason && { reason }) };
  };
  const containersReason = containerStatuses.every(({ ready }) => ready) ? undefined : 'ContainersNotReady';
  const gatesOpen = (spec!.readinessGates ?? []).every((gate) => current(gate.conditionType)?.status === 'True');
  const podIP = status.podIP ?? (spec!.hostNetwork ? hostIP : nextPodIP());

  return {
    phase: failed ? 'Failed' : containerStatuses.every(({ containerID }) => containerID) ? 'Running' : 'Pending',
    startTime: status.startTime ?? now,
    hostIP,
    podIP,
    podIPs: [{ ip: podIP }],
    conditions: [
      condition('Initialized'),
      condition('ContainersReady', containersReason),
      condition('Ready', containersReason ?? (gatesOpen ? undefined : 'ReadinessGatesNotReady')),
    ],
    containerStatuses,
    ...(initContainerStatuses && { initContainerStatuses }),
  };
}

/** A kubelet creates no container whose `subPathExpr` names a variable that an annotation leaves empty. */
function canStart({ env = [], volumeMounts = [] }: Container, { metadata }: Pod) {
  return env.every(({ name, valueFrom }) => {
    const [, key] = /annotations\['(.*)'\]/.exec(valueFrom?.fieldRef?.fieldPath ?? '') ?? [];
    return (
      !key || metadata?.annotations?.[key] || !volumeMounts.some(({ subPathExpr }) => subPathExpr === `$(${name})`)
    );
  });
}

function reportedResources({ resources }: Container) {
  return resources?.requests || resources?.limits ? { resources } : {};
}

/** An image whose name holds "missing" cannot be pulled, and one whose name holds "crash" keeps exiting. */
function containerStatus(
  { name, image = '' }: Container,
  before: ContainerStatus | undefined,
  podUid: string,
  now: string,
): ContainerStatus {
  if (image.includes('missing')) {
    const waiting = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}"` };
    // A container that ran keeps its old ids and image until another has started.
    return {
      ...(before?.containerID ? before : { name, image, imageID: '', restartCount: 0 }),
      ready: false,
      state: { waiting },
    };
  }
  if (before?.image === image && before.state?.waiting?.reason !== 'ImagePullBackOff') return before;

  const restartCount = before?.containerID ? before.restartCount + 1 : 0;
  const ids = {
    containerID: `simulated://${sha256(`${podUid}/${name}/${restartCount}`)}`,
    imageID: `${image.replace(/(:[^:/@]+)?(@.*)?$/, '')}@sha256:${sha256(image)}`,
  };
  const exit = (exitCode: number, reason: string, containerID: string) => ({
    terminated: { exitCode, reason, containerID, finishedAt: now },
  });
  const fresh = { name, image, ...ids, ready: false, restartCount };
  if (image.includes('crash')) {
    const waiting = { reason: 'CrashLoopBackOff', message: `back-off 10s restarting failed container=${name}` };
    return {
      ...fresh,
      restartCount: restartCount + 1,
      state: { waiting },
      lastState: exit(1, 'Error', ids.containerID),
    };
  }
  const lastState = before?.containerID ? exit(0, 'Completed', before.containerID) : {};
  return { ...fresh, state: { running: { startedAt: now } }, lastState };
}
