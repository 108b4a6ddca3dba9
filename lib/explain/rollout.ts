import { findCondition, timestamp } from '../api/kubernetes/conditions';
import { Label } from '../api/game-server/keys';
import { memberName } from '../api/kubernetes/names';
import { troublesOf } from '../api/kubernetes/pod-problems';
import { few } from '../support/wording';
import { unwantedReason } from './absence';
import { isUpdating, resizeFailureOf } from '../controllers/stateful-set/policy/in-place-progress';
import { graceEndMs } from '../controllers/stateful-set/policy/in-place-writes';
import { isCrashing, type Member } from '../controllers/stateful-set/policy/replica';
import { hookCause } from '../controllers/stateful-set/policy/progress';
import { type Facts, intended, type Reason, stuck, waiting } from './facts';
import type { Standing } from './workload-view';
import { worded } from './start';

/** What the workload wants of a server that has a pod, and why that has not happened. */
export function turnReasons(member: Member, standing: Standing, facts: Facts): Reason[] {
  if (member.terminating) return member.wanted ? [] : [unwantedReason(facts, standing)];
  const hook = hookReasons(member, standing);
  const failure = failedWrite(facts);
  if (!member.wanted) {
    const held = member.spared || hook.length + failure.length > 0;
    return [unwantedReason(facts, standing), ...hook, ...failure, ...(held ? [] : [removal(member, standing)])];
  }
  const blocked = standing.plan.blocked.get(member);
  if (blocked) return [stuck(blocked.reason, `it ${blocked.message}`)];
  const update = failure.length > 0 ? failure : updateReasons(member, standing, facts);
  // If a hook holds the pod, do not also report that its update is about to begin.
  const rest = hook.length > 0 ? update.filter(({ reason }) => reason !== 'Updating') : update;
  return [...hook, ...rest, ...warmUp(member, standing, facts)];
}

function hookReasons(member: Member, { roster }: Standing): Reason[] {
  const cause = hookCause(member, roster);
  if (!cause) return [];
  const remedy = cause.message.includes(Label.inPlaceBlocker)
    ? `its network changes the label ${Label.inPlaceBlocker} once traffic has stopped or resumed`
    : 'your game or its controller makes that change to the pod; nothing times out';
  return [waiting(cause.reason, `its pod ${cause.message}`, remedy)];
}

function failedWrite({ workload, name }: Facts): Reason[] {
  const { reason = '', message = '' } = findCondition(workload?.status?.conditions, 'FailedUpdatePod') ?? {};
  const isOwn = message.startsWith('cannot') && message.split(/[ :]/).includes(name);
  return isOwn ? [stuck(reason, `the set ${message}`)] : [];
}

function removal(member: Member, { plan }: Standing): Reason {
  return plan.intents.get(member)?.to === 'wait'
    ? waiting('RemovalOrder', 'OrderedReady removes one pod at a time, highest first, while all others are available')
    : waiting('Stopping', 'its pod is about to be deleted');
}

function updateReasons(member: Member, standing: Standing, facts: Facts): Reason[] {
  const { roster, plan } = standing;
  const { settings } = roster;
  const { pod } = member;
  if (isUpdating(pod)) return [underWay(member, facts)];
  if (member.growing || plan.grow.includes(member)) {
    return [waiting('GrowingClaim', 'its volume has to grow before it is updated')];
  }
  if (!member.outdated && !member.requested) return [];

  const outdated = [
    ...(member.revision === roster.history.update ? [] : ['runs an older template']),
    ...(member.staleFiles.length > 0 ? [`has an older text of ${few(member.staleFiles)}`] : []),
  ];
  const old = member.requested ? 'a new pod was asked for' : `it ${outdated.join(' and ')}`;
  const field = 'spec.updateStrategy.rollingUpdate';
  if (!settings.rolling) {
    const remedy = `kubectl -n ${facts.namespace} delete pod ${facts.name}`;
    return [intended('OnDelete', `${old}, and under OnDelete only a new pod gets the new one`, remedy)];
  }
  if (settings.paused) return [intended('Paused', `${old}, and the rollout is paused`, `set ${field}.paused to false`)];
  const intent = plan.intents.get(member)?.to;
  if (intent === 'update') return [waiting('Updating', `${old}, and is about to be updated in place`)];
  if (intent === 'delete') return [waiting('Updating', `${old}, and its pod is about to be replaced`)];
  if (member.spared && plan.summonses.get(member)) {
    return member.staleFiles.length > 0
      ? [waiting('OlderFiles', `${old}, and gets the new one with its next pod`)]
      : [];
  }
  if (member.spared || (!member.requested && isPartitioned(member, standing))) {
    const message = `${old}, and the partition keeps ${settings.partition} of the set on it`;
    return [intended('Partitioned', message, `lower ${field}.partition`)];
  }

  if (plan.crashed) {
    const { name } = plan.crashed.pod.metadata;
    const message = `${old}, and the rollout has stopped because ${name} does not stay up`;
    return [stuck('RolloutHalted', message, `shardkit why ${name} -n ${facts.namespace}`)];
  }

  const ahead = [...plan.intents].flatMap(([other, { to }]) => (to === 'update' || to === 'delete' ? [other] : []));
  const ids = new Set([...roster.missing, ...[...plan.out, ...ahead].map(({ ordinal }) => ordinal)]);
  const names = [...ids].filter((id) => id !== member.ordinal).map((id) => memberName(settings.set.metadata.name, id));
  const busy = names.length > 0 ? `; it waits for ${few(names)}` : '';
  const message = `${old}, and maxUnavailable lets ${settings.updateBudget} be out of service at a time${busy}`;
  return [waiting('UpdateBudget', message, names[0] && `shardkit why ${names[0]} -n ${facts.namespace}`)];
}

function isPartitioned(member: Member, { roster: { settings, queue, outdated } }: Standing): boolean {
  if (!settings.unordered) return member.ordinal <= settings.lastOldOrdinal;
  return queue.indexOf(member) >= outdated - settings.partition;
}

function underWay({ pod }: Member, { nowMs }: Facts): Reason {
  const graceMs = graceEndMs(pod);
  if (graceMs !== undefined && graceMs > nowMs) {
    const message = 'it is out of service for gracePeriodSeconds, and is then updated in place';
    return { ...waiting('UpdateGrace', message), until: timestamp(graceMs) };
  }
  const resize = resizeFailureOf(pod);
  return resize
    ? waiting('Resizing', `its pod cannot be resized for now: ${resize.message}`)
    : waiting('UpdatingInPlace', 'it is being updated in place, and its node has not finished');
}

function warmUp(member: Member, { roster }: Standing, facts: Facts): Reason[] {
  const { availableAtMs, stableAtMs, pod } = member;
  const { nowMs } = facts;
  if (member.updated && roster.pending.size > 0 && isCrashing(member, nowMs)) {
    return troublesOf(pod).length > 0 ? [] : [worded(member.crash!, pod, facts)];
  }
  if (availableAtMs === Infinity) return [];
  if (roster.isOnTrial(member, nowMs) && stableAtMs > Math.max(nowMs, availableAtMs) && stableAtMs < Infinity) {
    const message = 'it has been updated, and has yet to show that it stays up';
    return [{ ...waiting('MinUptime', message), until: timestamp(stableAtMs) }];
  }
  if (availableAtMs <= nowMs) return [];
  return [{ ...waiting('MinReady', 'it has not been Ready for minReadySeconds'), until: timestamp(availableAtMs) }];
}
