import type { Cause, Progress } from '../../../api/kubernetes/conditions';
import { serverNameOf } from '../../../api/kubernetes/names';
import { isOwnerKindUnknown } from '../../../api/kubernetes/ownership';
import { type PodProblem, podProblemsOf } from '../../../api/kubernetes/pod-problems';
import { startWaitText } from '../../../api/stateful-set/start-order';
import { isDueForDeletion } from './claims';
import type { ReconcilePlan } from './decide';
import { hookHandlersOf, lifecycleStateOf } from './hooks';
import { predatesUpdate, resizeFailureOf } from './in-place-progress';
import { graceEndMs } from './in-place-writes';
import type { PodIntent } from './lifecycle';
import type { PodIndex } from './pod-index';
import { isUnavailable, type Replica } from './replica';
import { currentWaitsOf } from './start-order';

/** The set's progress, naming the pod that it waits for. The set is ready once all that its strategy allows is done. */
export function progressOf(podIndex: PodIndex, plan: ReconcilePlan, nowMs: number): Progress {
  const { settings, missing } = podIndex;
  const [blocked] = plan.blocked;
  if (blocked) return { state: 'stalled', ...withPodName(...blocked) };

  const awaited = [...plan.intents].filter(
    ([replica, intent]) => isAwaited(replica, intent, nowMs) || podIndex.isAwaitingUptime(replica, nowMs),
  );
  for (const [replica, intent] of awaited) {
    const problem = problemOf(replica, intent);
    if (problem && nowMs >= (problem.ignoreUntilMs ?? 0)) return { state: 'stalled', ...withPodName(replica, problem) };
  }
  if (plan.crashed?.crash) return { state: 'stalled', ...withPodName(plan.crashed, plan.crashed.crash) };

  const reconciling = (cause: Cause): Progress => ({ state: 'reconciling', ...cause });
  for (const [replica] of awaited) {
    const hook = hookCause(replica, podIndex);
    if (hook) return reconciling(withPodName(replica, hook));
  }
  const growing = plan.grow[0] ?? awaited.find(([replica]) => replica.growing)?.[0];
  if (growing)
    return reconciling(withPodName(growing, { reason: 'GrowingClaim', message: 'waits for a claim to grow' }));

  const next = plan.waiting ? `; ${plan.waiting.pod.metadata.name} is next, when maxUnavailable allows` : '';
  const [first] = awaited;
  if (first) {
    const { reason, message } = withPodName(first[0], activityOf(...first, nowMs));
    return reconciling({ reason, message: message + next });
  }
  const [ordinal] = missing;
  if (ordinal !== undefined) {
    const pod = `pod ${serverNameOf(settings.set.metadata.name, ordinal)}`;
    const old = podIndex.slot(ordinal).claims.find((claim) => claim && isDueForDeletion(claim, ordinal, settings));
    if (old) return reconciling({ reason: 'WaitingForClaim', message: `${pod} waits for ${old.metadata.name} to go` });
    return reconciling({ reason: 'Starting', message: `${pod} is about to be created${next}` });
  }
  if (plan.waiting)
    return reconciling(withPodName(plan.waiting, { reason: 'Updating', message: 'waits for its turn' }));

  const { size } = settings.running;
  const old =
    podIndex.outdated > 0
      ? `, ${podIndex.outdated} on an older revision${podIndex.withStaleFiles > 0 ? ' or file' : ''}`
      : '';
  return { state: 'ready', reason: 'Available', message: `${size} of ${size} pods are available${old}` };
}

/** The next time at which a decision could change with no change in the cluster. */
export function nextDeadlineMs({ unsettled }: PodIndex, nowMs: number): number | undefined {
  let next = Infinity;
  for (const { pod, availableAtMs, stableAtMs, crash, ready, updating } of unsettled.values()) {
    const times = [
      availableAtMs,
      stableAtMs,
      crash?.untilMs,
      ...(updating ? [graceEndMs(pod), resizeFailureOf(pod)?.fromMs] : []),
      ...(ready ? [] : podProblemsOf(pod).map(({ ignoreUntilMs }) => ignoreUntilMs)),
    ];
    for (const time of times) if (time !== undefined && time > nowMs) next = Math.min(next, time);
  }
  return next === Infinity ? undefined : next;
}

/** Whether the set is still waiting for this replica. */
function isAwaited(replica: Replica, intent: PodIntent, nowMs: number): boolean {
  if (!replica.wanted) return !replica.protected;
  // A paused rollout leaves a pod at its hook indefinitely.
  if (intent.to === 'wait') return replica.updating;
  return intent.to !== 'keep' || isUnavailable(replica, nowMs);
}

/** The problem that keeps a pod unready. It is ignored for a pod that is about to be replaced or updated. */
function problemOf({ pod, ready, terminating, updating }: Replica, intent: PodIntent): PodProblem | undefined {
  if (ready || terminating || intent.to === 'update' || intent.to === 'delete') return undefined;
  return podProblemsOf(pod).find((problem) => !(updating && predatesUpdate(problem, pod)));
}

export function hookCause({ pod, terminating }: Replica, { settings: { hooks } }: PodIndex): Cause | undefined {
  const waits = (name: keyof typeof hooks, handlers: 'present' | 'absent'): Cause | undefined => {
    const list = hookHandlersOf(hooks[name], pod)[handlers].join(', ');
    const message = `is held by the ${name} hook until it ${handlers === 'present' ? 'loses' : 'has'} ${list}`;
    return list && !terminating ? { reason: 'WaitingForHook', message } : undefined;
  };
  switch (lifecycleStateOf(pod)) {
    case 'PreparingNormal':
      return waits('preNormal', 'absent');
    case 'PreparingUpdate':
      return waits('inPlaceUpdate', 'present');
    case 'Updated':
      return waits('inPlaceUpdate', 'absent');
    case 'PreparingDelete':
      return waits('preDelete', 'present');
    default:
      return undefined;
  }
}

function activityOf(replica: Replica, intent: PodIntent, nowMs: number): Cause {
  const { wanted, terminating, updating, ready } = replica;
  if (!wanted) return { reason: 'Stopping', message: 'is being removed' };
  if (terminating || intent.to === 'delete') return { reason: 'Replacing', message: 'is being replaced' };
  const [wait] = currentWaitsOf(replica.pod);
  const detail = wait ? `: ${startWaitText(wait)}` : '';
  if (updating || intent.to === 'update') return { reason: 'Updating', message: `is being updated in place${detail}` };
  if (!isUnavailable(replica, nowMs)) return { reason: 'Updating', message: 'has yet to show that it stays up' };
  return {
    reason: 'Starting',
    message: ready ? 'has not been ready for minReadySeconds yet' : `is not ready yet${detail}`,
  };
}

export function withPodName({ pod }: Replica, { reason, message }: Cause): Cause {
  return { reason, message: `pod ${pod.metadata.name} ${message}` };
}

/** The API server's response to a failed write. The code is 0 if there was no response. */
export interface WriteFailure {
  readonly code: number;
  readonly message: string;
}

const LEVEL_LABEL = 'pod-security.kubernetes.io/enforce';

/** Turns a failed write into the set's progress. An example of `what` is "create pod arena-0". */
export function refusalOf(reason: string, what: string, namespace: string, { code, message }: WriteFailure): Progress {
  const text = `cannot ${what}: ${message}`;
  if (message.includes('violates PodSecurity')) {
    // Even the baseline level forbids host ports, so no change to the pod helps with those.
    const remedy = message.includes('hostPort')
      ? `host ports need the label ${LEVEL_LABEL}=privileged on namespace ${namespace}`
      : `change the template, or the label ${LEVEL_LABEL} on namespace ${namespace}`;
    return { state: 'stalled', reason: 'PodSecurity', message: `${text}; ${remedy}` };
  }
  // A new namespace gets its default service account a moment after it is created.
  const passing = code === 0 || code === 429 || code >= 500 || message.includes('serviceaccount "default" not found');
  return { state: passing || isOwnerKindUnknown(message) ? 'reconciling' : 'stalled', reason, message: text };
}
