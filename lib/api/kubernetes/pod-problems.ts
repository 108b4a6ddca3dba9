import type { ContainerStateTerminated, ContainerStatus, Pod } from 'kubernetes-types/core/v1';
import { hasSdk, SIDECAR } from '../agones-sdk/pod';
import { hasMatchEnded } from '../allocation/match';
import { startGateHolding } from '../stateful-set/start-order';
import { type Cause, findCondition } from './conditions';
import { containerOf } from './pods';

/** Why a pod does not come up. The message follows the pod's name. */
export interface PodProblem extends Cause {
  readonly reason: 'BadImage' | 'CrashLoop' | 'BadContainerConfig' | 'Unschedulable';
  readonly container?: string;
  /** Do not report the problem before this time: a normal start shows the same status for a while. */
  readonly ignoreUntilMs?: number;
}

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];
const CONFIG_FAILURES = ['CreateContainerConfigError', 'CreateContainerError'];
/** Time for a pod that is going away to free its node or port. */
const SCHEDULING_GRACE_MS = 10_000;
const PROVISIONING_GRACE_MS = 60_000;

/** What is wrong with a pod that waiting is unlikely to fix. Empty for a pod that is merely starting. */
export function podProblemsOf(pod: Pod): PodProblem[] {
  const { conditions, initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  if (hasMatchEnded(pod)) return [];
  const scheduled = findCondition(conditions, 'PodScheduled');
  if (scheduled?.status === 'False' && scheduled.reason === 'Unschedulable') {
    const { message = 'no node fits', lastTransitionTime = '' } = scheduled;
    const graceMs = message.includes('unbound immediate') ? PROVISIONING_GRACE_MS : SCHEDULING_GRACE_MS;
    const ignoreUntilMs = (Date.parse(lastTransitionTime) || 0) + graceMs;
    return [{ reason: 'Unschedulable', message: `cannot be scheduled: ${message}`, ignoreUntilMs }];
  }
  // An older API server drops the field, and the sidecar then holds up the pod as an init container.
  if (pod.spec?.initContainers?.some((one) => one.name === SIDECAR.name && hasSdk(pod) && !one.restartPolicy)) {
    const message = 'cannot start its game: agonesSdk needs native sidecars, which Kubernetes has from 1.29';
    return [{ reason: 'BadContainerConfig', container: SIDECAR.name, message }];
  }
  return [...initContainerStatuses, ...containerStatuses].flatMap((status) => containerProblem(pod, status) ?? []);
}

function containerProblem(pod: Pod, status: ContainerStatus): PodProblem | undefined {
  const { name: container, state, lastState, restartCount } = status;
  const { reason = '', message = reason } = state?.waiting ?? {};
  if (PULL_FAILURES.includes(reason)) {
    const { image } = containerOf(pod, container) ?? status;
    const text = `cannot get image ${image} for container ${container}: ${message}`;
    return { reason: 'BadImage', container, message: text };
  }
  if (CONFIG_FAILURES.includes(reason) && !startGateHolding(pod, status)) {
    return { reason: 'BadContainerConfig', container, message: `cannot create container ${container}: ${message}` };
  }
  // Between two back-offs the kubelet shows the container as terminated. One restart may be an update or an accident.
  const failedAgain = state?.terminated && state.terminated.exitCode !== 0 && restartCount > 1;
  if (reason !== 'CrashLoopBackOff' && !failedAgain) return undefined;
  const end = state?.terminated ?? lastState?.terminated;
  return {
    reason: 'CrashLoop',
    container,
    message: `keeps crashing: container ${container} ${describeTermination(end)}; see its log`,
  };
}

/** The message may be the tail of the log, where the cause comes last. */
const MOST_QUOTED = 500;

/** How a container ended, on one line. Its termination message is the only cause on record when its log is empty. */
export function describeTermination(end: ContainerStateTerminated | undefined): string {
  if (!end) return 'ended';
  const printed = (end.message ?? '').replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const quote = printed.length > MOST_QUOTED ? `…${[...printed].slice(-MOST_QUOTED).join('')}` : printed;
  return `ended with exit code ${end.exitCode}${end.reason ? ` (${end.reason})` : ''}${quote && `: "${quote}"`}`;
}
