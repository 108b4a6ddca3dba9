import type { Cause } from '../../../api/kubernetes/conditions';
import { formatPath } from '../../../support/field-error';
import { troublesOf } from '../../../api/kubernetes/pod-problems';
import { NEEDS_NEW_PODS } from '../../../api/pod-template/update-validation';
import { obstaclesOf } from '../../../api/pod-template/diff';
import { isTooSmall, mismatchOf } from '../../../api/pod-template/claims';
import { isStranded } from './rollout-limits';
import { editOf } from './in-place-edit';
import { resizeFailureOf } from './in-place-progress';
import type { Intent } from './lifecycle';
import { byRank, isCrashing, isUnavailable, type Member } from './replica';
import type { PodIndex } from './pod-index';

export interface Rollout {
  readonly intents: Map<Member, Intent>;
  /** Replicas whose claims must grow before they are updated. */
  readonly grow: Member[];
  /** Replicas that cannot be updated until somebody acts. Each message completes "pod NAME ...". */
  readonly blocked: Map<Member, Cause>;
  /** The first replica that is due for an update and is held back only by `maxUnavailable`. */
  waiting?: Member;
}

/**
 * Which pods to update or replace now. `unsettled` holds the unsettled replicas that are wanted, lowest ordinal first.
 */
export function rollout(
  roster: PodIndex,
  unsettled: readonly Member[],
  budget: number,
  nowMs: number,
  halted: boolean,
): Rollout {
  const { settings, history, queue } = roster;
  const result: Rollout = { intents: new Map(), grow: [], blocked: new Map() };
  if (!settings.rolling) return result;
  const live = unsettled.filter((member) => !member.terminating && !member.finished && !member.spared);

  const isCandidate = (member: Member): boolean =>
    settings.unordered
      ? queue.indexOf(member) < roster.outdated - settings.partition
      : member.ordinal > settings.lastOldOrdinal;

  /** Takes one from the budget, if any is left. An unavailable pod needs none. */
  const afford = (member: Member, free = isUnavailable(member, nowMs)): boolean => {
    if (free || budget-- > 0) return true;
    result.waiting ??= member;
    return false;
  };

  for (const member of live.filter(({ requested }) => requested).reverse()) {
    const free = isUnavailable(member, nowMs) || isCrashing(member, nowMs);
    if (afford(member, free)) result.intents.set(member, { to: 'delete', why: 'Requested' });
  }

  const lowestOut = unsettled.find((member) => isUnavailable(member, nowMs));
  for (const member of live.filter(({ outdated }) => outdated).sort(byRank)) {
    const candidate = isCandidate(member);
    if (settings.paused) {
      if (candidate && member.underWay) result.intents.set(member, { to: 'wait' });
    } else if (isStranded(member, roster, nowMs)) {
      // The partition never keeps a pod on an abandoned revision. It only decides which revision the pod moves to.
      move(member, candidate ? history.update : history.current, roster, result);
    } else if (candidate && isUnavailable(member, nowMs)) {
      if (halted && !member.underWay && troublesOf(member.pod).length === 0) continue;
      // Under OrderedReady, wait for a pod that is merely starting. A pod that can never start must not block its own
      // fix.
      const stuck = member === lowestOut && troublesOf(member.pod).length > 0;
      if (afford(member, !settings.oneByOne || member.underWay || stuck)) move(member, history.update, roster, result);
    }
  }

  for (const member of settings.paused ? [] : queue) {
    if (isUnavailable(member, nowMs) || isStranded(member, roster, nowMs)) continue;
    if (!isCandidate(member) && member.underWay) continue;
    if (!isCandidate(member) || !afford(member)) break;
    move(member, history.update, roster, result);
  }

  for (const member of live) {
    const failure = member.updating && !result.intents.has(member) ? resizeFailureOf(member.pod) : undefined;
    if (!failure || nowMs < failure.fromMs) continue;
    if (settings.podUpdatePolicy !== 'InPlaceOnly') result.intents.set(member, { to: 'delete', why: 'ResizeFailed' });
    else result.blocked.set(member, resizeFailed(failure.message));
  }
  return result;
}

function move(member: Member, revision: string, roster: PodIndex, result: Rollout): void {
  const { claimTemplates, growsClaims } = roster.settings;
  const way = wayOf(member, revision, roster);
  if ('reason' in way) return void result.blocked.set(member, way);

  const claims = (growsClaims ? claimTemplates : []).flatMap((template, index) => {
    const claim = member.claims[index];
    return claim ? [{ claim, small: isTooSmall(claim, template), field: mismatchOf(claim, template) }] : [];
  });
  const unfit = claims.find(({ field }) => field);
  if (unfit) {
    const message =
      `has claim ${unfit.claim.metadata.name}, whose ${unfit.field} is not that of its template and cannot change; ` +
      'match the template to it, or set volumeClaimUpdateStrategy.type to OnDelete';
    result.blocked.set(member, { reason: 'FailedUpdatePVC', message });
  } else if (claims.some(({ small }) => small)) result.grow.push(member);
  else if (!member.growing) result.intents.set(member, way);
}

/** How a pod gets to a revision: in place, by recreation, or not at all. */
export function wayOf(
  { pod, revision: from, staleFiles }: Member,
  revision: string,
  { settings, history }: PodIndex,
): Intent | Cause {
  const differences = history.between(from, revision);
  const obstacles = obstaclesOf(differences ?? []);
  // A subPath mount is not refreshed in a running container, so only a new pod is sure to read the new file.
  const possible = differences && obstacles.length === 0 && staleFiles.length === 0;
  const inPlace = possible ? ({ to: 'update', revision, differences } as const) : undefined;
  switch (settings.podUpdatePolicy) {
    case 'ReCreate':
      return { to: 'delete', why: 'Outdated', fields: (differences ?? []).map(({ path }) => path) };
    case 'InPlaceIfPossible': {
      // Recreating an unscheduled pod disrupts nothing, and its old size may be why it cannot be scheduled.
      const unplaced = !pod.spec?.nodeName && Object.keys(editOf(pod, differences ?? []).resources).length > 0;
      if (inPlace && !unplaced) return inPlace;
      const resizes = (differences ?? []).filter(({ kind }) => kind === 'resource').map(({ path }) => path);
      return { to: 'delete', why: 'Outdated', fields: inPlace ? resizes : obstacles };
    }
    case 'InPlaceOnly': {
      const message = obstacles[0]
        ? `is not updated: ${formatPath(['template', ...obstacles[0]])} ${NEEDS_NEW_PODS}`
        : staleFiles[0]
          ? `is not updated: the new text of ${staleFiles[0]} needs a new pod; delete the pod or use InPlaceIfPossible`
          : `is on revision "${from}", which no longer exists; delete the pod or use InPlaceIfPossible`;
      return inPlace ?? { reason: 'CannotUpdateInPlace', message };
    }
  }
}

function resizeFailed(detail: string): Cause {
  return { reason: 'ResizeFailed', message: `cannot be resized: ${detail}; undo the change or use InPlaceIfPossible` };
}
