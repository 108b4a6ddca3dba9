import type { ContainerStateTerminated, Pod } from 'kubernetes-types/core/v1';
import { findCondition } from '../../../api/kubernetes/conditions';
import type { Trouble } from '../../../api/kubernetes/pod-problems';
import { updateStateOf } from './in-place-record';

/** A container that ran for longer than this before it ended has had an accident, which says nothing of its build. */
const LONGEST_FAILED_RUN_MS = 300_000;

export interface Uptime {
  /** From when the pod's containers have shown that they stay up; never, while one is not running. */
  readonly stableAtMs: number;
  /** The last early end of a container. It counts until the container has made up for it. */
  readonly crash?: (Trouble & { readonly untilMs: number }) | undefined;
}

/**
 * A container with no readiness probe is Ready between two crashes, and the kubelet may restart it without ever
 * showing it unready, so this goes by the containers' own times. After a crash, a container has to outlive the run that
 * crashed, which a build that always ends after the same time never does.
 */
export function uptimeOf(pod: Pod, minUptimeMs: number): Uptime {
  if (minUptimeMs === 0) return { stableAtMs: 0 };
  // A busy kubelet reports an exit late, and is as late to report the pod Ready.
  let stableAtMs =
    (Date.parse(findCondition(pod.status?.conditions, 'Ready')?.lastTransitionTime ?? '') || 0) + minUptimeMs;
  let crash: Uptime['crash'];
  for (const { name: container, state, lastState } of pod.status?.containerStatuses ?? []) {
    const end = state?.terminated ?? lastState?.terminated;
    const { startedAt = '', finishedAt = '', exitCode } = end ?? {};
    const ranMs = Date.parse(finishedAt) - Date.parse(startedAt);
    const crashed =
      ranMs < (exitCode === 0 ? 0 : LONGEST_FAILED_RUN_MS) + minUptimeMs && !isReplaced(pod, container, end!);
    const sinceMs = state?.running ? Date.parse(state.running.startedAt ?? '') || 0 : Infinity;
    const untilMs = sinceMs + minUptimeMs + (crashed ? ranMs : 0);
    stableAtMs = Math.max(stableAtMs, untilMs);
    if (!crashed || untilMs < (crash?.untilMs ?? 0)) continue;
    const how = `container ${container} ended with exit code ${exitCode} after ${ranMs / 1000} s`;
    const message = `does not stay up, so the rollout stops: ${how}; see its log`;
    crash = { reason: 'CrashLoop', container, message, untilMs };
  }
  return { stableAtMs, crash };
}

/** Whether a container is from before the last update in place, which may have ended it. */
function isReplaced(pod: Pod, container: string, { containerID, startedAt = '' }: ContainerStateTerminated): boolean {
  const state = updateStateOf(pod);
  if (containerID && containerID === state?.shardkit?.replaces?.[container]?.containerID) return true;
  return Date.parse(startedAt) < Date.parse(state?.containerBatchesRecord?.at(-1)?.timestamp ?? '');
}
