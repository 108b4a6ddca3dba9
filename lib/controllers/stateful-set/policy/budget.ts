import { troublesOf } from '../../../api/kubernetes/pod-problems';
import { isCrashing, isUnavailable, type Member } from './member';
import type { PodIndex } from './pod-index';

/** What holds a rollout back. */
export interface Restraints {
  /** The members that use up `maxUnavailable`, lowest first. */
  readonly out: readonly Member[];
  /** An updated member that has crashed. The rollout takes no available pod until it stays up. */
  readonly crashed: Member | undefined;
  /** An updated game server has crashed or cannot start, so no working server should follow it. */
  readonly halted: boolean;
}

/** `wanted` are the wanted ones among the roster's unsettled members, lowest first. */
export function restraintsOf(roster: PodIndex, wanted: readonly Member[], nowMs: number): Restraints {
  const { pending } = roster;
  let proven: boolean | undefined;
  const usesBudget = (member: Member): boolean => {
    if (member.spared && !runsTheChange(member, roster)) return false;
    if (isUnavailable(member, nowMs) || isStranded(member, roster, nowMs)) return true;
    // One pod that stays up speaks for a build, but not for the files of other pods.
    return roster.isOnTrial(member, nowMs) && (roster.withStaleFiles > 0 || !(proven ??= roster.hasStablePod(nowMs)));
  };
  const crashed = pending.size > 0 ? wanted.find((member) => member.updated && isCrashing(member, nowMs)) : undefined;
  const isBroken = ({ updated, ready, pod }: Member): boolean =>
    updated && !ready && troublesOf(pod).some(({ excusedUntilMs = 0 }) => nowMs >= excusedUntilMs);
  const { settings, history } = roster;
  const fails = !!crashed || (settings.rolling && history.current !== history.update && wanted.some(isBroken));
  return { out: wanted.filter(usesBudget), crashed, halted: fails && !!settings.set.spec.shardkit?.coverage };
}

/** Whether the member is unwell on a revision or a text that the set has given up. */
export function isStranded(member: Member, { history }: PodIndex, nowMs: number): boolean {
  const givenUp = member.revision !== history.current || member.staleFiles.length > 0;
  return member.stranded || (member.outdated && givenUp && isCrashing(member, nowMs));
}

/** Whether what is being rolled out may be the reason why this member is out of service. */
function runsTheChange(member: Member, { history, pending, queue, settings }: PodIndex): boolean {
  if (!member.updated) return false;
  if (history.current !== history.update || member.updating || pending.has(member.ordinal)) return true;
  const [next] = queue;
  return settings.files.some(({ path, digest }) => digest !== undefined && next?.staleFiles.includes(path));
}
