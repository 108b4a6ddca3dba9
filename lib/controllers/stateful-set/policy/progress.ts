import type { Cause, Progress } from '../../../api/kubernetes/conditions';
import { memberName } from '../../../api/kubernetes/names';
import { type Trouble, troublesOf } from '../../../api/kubernetes/pod-problems';
import { startWaitText } from '../../../api/stateful-set/start-order';
import { isCondemned } from './claims';
import type { Plan } from './decide';
import { marksOf, stateOf } from './hooks';
import { isOvertaken, resizeFailureOf } from './in-place-progress';
import { graceEndMs } from './in-place-writes';
import type { Intent } from './lifecycle';
import { isUnavailable, type Member } from './replica';
import type { PodIndex } from './pod-index';
import { currentWaitsOf } from './start-order';

/** The set's progress, naming the pod that it waits for. The set is ready once all that its strategy allows is done. */
export function progressOf(roster: PodIndex, plan: Plan, nowMs: number): Progress {
  const { settings, missing } = roster;
  const [blocked] = plan.blocked;
  if (blocked) return { state: 'stalled', ...about(...blocked) };

  const open = [...plan.intents].filter(
    ([member, intent]) => isOpen(member, intent, nowMs) || roster.isOnTrial(member, nowMs),
  );
  for (const [member, intent] of open) {
    const trouble = troubleOf(member, intent);
    if (trouble && nowMs >= (trouble.excusedUntilMs ?? 0)) return { state: 'stalled', ...about(member, trouble) };
  }
  if (plan.crashed) return { state: 'stalled', ...about(plan.crashed, plan.crashed.crash!) };

  const reconciling = (cause: Cause): Progress => ({ state: 'reconciling', ...cause });
  for (const [member] of open) {
    const hook = hookCause(member, roster);
    if (hook) return reconciling(about(member, hook));
  }
  const growing = plan.grow[0] ?? open.find(([member]) => member.growing)?.[0];
  if (growing) return reconciling(about(growing, { reason: 'GrowingClaim', message: 'waits for a claim to grow' }));

  const next = plan.waiting ? `; ${plan.waiting.pod.metadata.name} is next, when maxUnavailable allows` : '';
  const [first] = open;
  if (first) {
    const { reason, message } = about(first[0], activityOf(...first, nowMs));
    return reconciling({ reason, message: message + next });
  }
  const [ordinal] = missing;
  if (ordinal !== undefined) {
    const pod = `pod ${memberName(settings.set.metadata.name, ordinal)}`;
    const old = roster.slot(ordinal).claims.find((claim) => claim && isCondemned(claim, ordinal, settings));
    if (old) return reconciling({ reason: 'WaitingForClaim', message: `${pod} waits for ${old.metadata.name} to go` });
    return reconciling({ reason: 'Starting', message: `${pod} is about to be created${next}` });
  }
  if (plan.waiting) return reconciling(about(plan.waiting, { reason: 'Updating', message: 'waits for its turn' }));

  const { size } = settings.running;
  const old =
    roster.outdated > 0
      ? `, ${roster.outdated} on an older revision${roster.withStaleFiles > 0 ? ' or file' : ''}`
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
      ...(ready ? [] : troublesOf(pod).map(({ excusedUntilMs }) => excusedUntilMs)),
    ];
    for (const time of times) if (time !== undefined && time > nowMs) next = Math.min(next, time);
  }
  return next === Infinity ? undefined : next;
}

/** Whether the set is still waiting for this replica. */
function isOpen(member: Member, intent: Intent, nowMs: number): boolean {
  if (!member.wanted) return !member.spared;
  // A paused rollout leaves a pod at its hook indefinitely.
  if (intent.to === 'wait') return member.updating;
  return intent.to !== 'keep' || isUnavailable(member, nowMs);
}

/** The problem that keeps a pod unready. It is ignored for a pod that is about to be replaced or updated. */
function troubleOf({ pod, ready, terminating, updating }: Member, intent: Intent): Trouble | undefined {
  if (ready || terminating || intent.to === 'update' || intent.to === 'delete') return undefined;
  return troublesOf(pod).find((trouble) => !(updating && isOvertaken(trouble, pod)));
}

export function hookCause({ pod, terminating }: Member, { settings: { hooks } }: PodIndex): Cause | undefined {
  const waits = (name: keyof typeof hooks, marks: 'present' | 'absent'): Cause | undefined => {
    const list = marksOf(hooks[name], pod)[marks].join(', ');
    const message = `is held by the ${name} hook until it ${marks === 'present' ? 'loses' : 'has'} ${list}`;
    return list && !terminating ? { reason: 'WaitingForHook', message } : undefined;
  };
  switch (stateOf(pod)) {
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

function activityOf(member: Member, intent: Intent, nowMs: number): Cause {
  const { wanted, terminating, updating, ready } = member;
  if (!wanted) return { reason: 'Stopping', message: 'is being removed' };
  if (terminating || intent.to === 'delete') return { reason: 'Replacing', message: 'is being replaced' };
  const [wait] = currentWaitsOf(member.pod);
  const detail = wait ? `: ${startWaitText(wait)}` : '';
  if (updating || intent.to === 'update') return { reason: 'Updating', message: `is being updated in place${detail}` };
  if (!isUnavailable(member, nowMs)) return { reason: 'Updating', message: 'has yet to show that it stays up' };
  return {
    reason: 'Starting',
    message: ready ? 'has not been ready for minReadySeconds yet' : `is not ready yet${detail}`,
  };
}

export function about({ pod }: Member, { reason, message }: Cause): Cause {
  return { reason, message: `pod ${pod.metadata.name} ${message}` };
}


/** The API server's response to a failed write. The code is 0 if there was no response. */
export interface Answer {
  readonly code: number;
  readonly message: string;
}

const LEVEL_LABEL = 'pod-security.kubernetes.io/enforce';

/** Turns a failed write into the set's progress. An example of `what` is "create pod arena-0". */
export function refusalOf(reason: string, what: string, namespace: string, { code, message }: Answer): Progress {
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
  return { state: passing ? 'reconciling' : 'stalled', reason, message: text };
}
