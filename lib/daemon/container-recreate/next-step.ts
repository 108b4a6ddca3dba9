import type { ContainerStatus, Pod } from 'kubernetes-types/core/v1';
import type {
  ContainerRecreateRequest,
  RecreateState,
  RecreateStatus,
  Replacement,
} from '../../api/container-recreate';
import { completed, GRACE_CONDITION, nodeLabelOf, RecreateLabel } from '../../api/container-recreate/keys';
import { findCondition, timestamp } from '../../api/kubernetes/conditions';
import type { Stored } from '../../api/kubernetes/object';
import { containerStatusOf, isActive } from '../../api/kubernetes/pods';

export interface RecreateStep {
  /** The caller must write this status before it stops a container. */
  readonly status: RecreateStatus;
  readonly stop?: Replacement | undefined;
  /** When to reconcile again even if nothing changes. */
  readonly nextMs: number;
}

/** A request without a deadline would otherwise block its pod's other requests for ever. */
const READY_LIMIT_MS = 600_000;

/** Whether this is the same pod that the manager validated the request against. */
export function isTargetOf({ metadata, spec }: ContainerRecreateRequest, pod: Stored<Pod>): boolean {
  return (
    metadata?.namespace === pod.metadata.namespace &&
    spec.podName === pod.metadata.name &&
    metadata?.labels?.[RecreateLabel.podUid] === pod.metadata.uid &&
    metadata.labels[RecreateLabel.nodeName] === nodeLabelOf(pod.spec?.nodeName ?? '') &&
    spec.containers.every(({ statusContext }) => statusContext) &&
    isActive(pod)
  );
}

/** Sorts the request in progress first, and the others from oldest to newest. */
export function byQueueOrder(a: Stored<ContainerRecreateRequest>, b: Stored<ContainerRecreateRequest>): number {
  const rank = ({ metadata, status }: typeof a): string =>
    `${status?.phase === 'Recreating' ? 0 : 1} ${metadata.creationTimestamp} ${metadata.name}`;
  return rank(a) < rank(b) ? -1 : 1;
}

/** Decides the next step of the request at the head of a pod's queue. */
export function nextStep({ spec, status: before }: ContainerRecreateRequest, pod: Pod, nowMs: number): RecreateStep {
  const { strategy = {} } = spec;
  const stateOf = (name: string): RecreateState =>
    before?.containerRecreateStates?.find((state) => state.name === name) ?? { name, phase: 'Pending' };
  const states = spec.containers.map(({ name }) => stateOf(name));
  const replacing = [...(before?.shardkit?.replacing ?? [])];
  const status: RecreateStatus = {
    ...before,
    phase: 'Recreating',
    containerRecreateStates: states,
    shardkit: { replacing },
  };

  if (strategy.unreadyGracePeriodSeconds !== undefined) {
    const since = findCondition(before?.conditions, GRACE_CONDITION)?.lastTransitionTime;
    // Add a second, because Kubernetes rounds the timestamp down.
    const dueMs = since ? Date.parse(since) + (strategy.unreadyGracePeriodSeconds + 1) * 1000 : Infinity;
    if (nowMs < dueMs) return { status, nextMs: dueMs };
  }

  let nextMs = Infinity;
  for (const [index, { name, statusContext }] of spec.containers.entries()) {
    let state = stateOf(name);
    if (state.phase === 'Pending' || state.phase === 'Recreating') {
      const container = containerStatusOf(pod, name);
      let replacement = replacing.find((entry) => entry.name === name);
      if (!replacement) {
        const containerID =
          (strategy.forceRecreate ? container?.containerID : undefined) ?? statusContext?.containerID ?? '';
        replacement = { name, containerID, since: timestamp(nowMs) };
        replacing.push(replacement);
      }
      state = { ...state, phase: 'Recreating' };
      states[index] = state;
      if (container?.containerID === replacement.containerID && container.state?.running && !state.isKilled) {
        return { status, stop: replacement, nextMs };
      }
      const minStartedMs = (strategy.minStartedSeconds ?? 0) * 1000;
      const succeededAtMs = readySinceMs(container, replacement) + (minStartedMs && minStartedMs + 1000);
      const limitMs = Date.parse(replacement.since) + (spec.activeDeadlineSeconds ? Infinity : READY_LIMIT_MS);
      if (nowMs >= succeededAtMs) state = { ...state, phase: 'Succeeded' };
      else if (succeededAtMs < Infinity || nowMs < limitMs)
        nextMs = Math.min(nextMs, succeededAtMs < Infinity ? succeededAtMs : limitMs);
      else state = { ...state, phase: 'Failed', message: 'not ready 10 minutes after it was stopped' };
      states[index] = state;
    }
    if (state.phase === 'Failed' && strategy.failurePolicy !== 'Ignore') {
      return { status: completed(status, nowMs), nextMs: Infinity };
    }
    if (state.phase === 'Recreating' && strategy.orderedRecreate) break;
  }
  const unfinished = states.some(({ phase }) => phase === 'Pending' || phase === 'Recreating');
  return { status: unfinished ? status : completed(status, nowMs), nextMs };
}

function readySinceMs(container: ContainerStatus | undefined, replacement: Replacement): number {
  const startedAt = container?.state?.running?.startedAt;
  return startedAt && container.ready && container.containerID !== replacement.containerID
    ? Date.parse(startedAt)
    : Infinity;
}

/** Returns the status after an attempt to stop a container. `error` is the runtime's message if the attempt failed. */
export function afterStop(status: RecreateStatus, name: string, nowMs: number, error?: string): RecreateStatus {
  const result = error === undefined ? { isKilled: true } : { phase: 'Failed' as const, message: error };
  return {
    ...status,
    containerRecreateStates: status.containerRecreateStates?.map((state) =>
      state.name === name ? { ...state, ...result } : state,
    ),
    shardkit: {
      replacing: status.shardkit?.replacing?.map((entry) =>
        entry.name === name ? { ...entry, since: timestamp(nowMs) } : entry,
      ),
    },
  };
}
