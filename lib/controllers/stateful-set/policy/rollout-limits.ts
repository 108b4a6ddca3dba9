import { troublesOf } from '../../../api/kubernetes/pod-problems';
import { isCrashing, isUnavailable, type Member } from './replica';
import type { PodIndex } from './pod-index';

/** What limits a rollout at the moment. */
export interface Restraints {
  /** The replicas that count against `maxUnavailable`, lowest ordinal first. */
  readonly out: readonly Member[];
  /** An updated replica that has crashed. The rollout disrupts no available pod until this one stays up. */
  readonly crashed: Member | undefined;
  /** An updated game server has crashed or cannot start, so no working server may move to the new revision. */
  readonly halted: boolean;
}

/** `wanted` holds the unsettled replicas whose ordinals should have a pod, lowest first. */
export function restraintsOf(roster: PodIndex, wanted: readonly Member[], nowMs: number): Restraints {
  const { pending } = roster;
  let hasStablePod: boolean | undefined;
  const usesBudget = (member: Member): boolean => {
    if (member.spared && !runsTheChange(member, roster)) return false;
    if (isUnavailable(member, nowMs) || isStranded(member, roster, nowMs)) return true;
   if (!roster.isOnTrial(member, nowMs)) return false;
    // One stable pod proves the new revision, but proves nothing about the files of other pods.
    if (roster.withStaleFiles > 0) return true;
    hasStablePod ??= roster.hasStablePod(nowMs);
    return !hasStablePod;
  };
  const crashed = pending.size > 0 ? wanted.find((member) => member.updated && isCrashing(member, nowMs)) : undefined;
  const isBroken = ({ updated, ready, pod }: Member): boolean =>
    updated && !ready && troublesOf(pod).some(({ excusedUntilMs = 0 }) => nowMs >= excusedUntilMs);
  const { settings, history } = roster;
  const fails = !!crashed || (settings.rolling && history.current !== history.update && wanted.some(isBroken));
  return { out: wanted.filter(usesBudget), crashed, halted: fails && !!settings.set.spec.shardkit?.coverage };
}

/** Whether the replica is failing on a revision, or on files, that the set no longer uses. */
export function isStranded(member: Member, { history }: PodIndex, nowMs: number): boolean {
  const givenUp = member.revision !== history.current || member.staleFiles.length > 0;
  return member.stranded || (member.outdated && givenUp && isCrashing(member, nowMs));
}

/** Whether the change that is being rolled out may be why this replica is unavailable. */
function runsTheChange(member: Member, { history, pending, queue, settings }: PodIndex): boolean {
  if (!member.updated) return false;
  if (history.current !== history.update || member.updating || pending.has(member.ordinal)) return true;
  const [next] = queue;
  return settings.files.some(({ path, digest }) => digest !== undefined && next?.staleFiles.includes(path));
}
