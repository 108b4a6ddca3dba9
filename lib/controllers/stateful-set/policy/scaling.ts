import { troublesOf } from '../../../api/kubernetes/pod-problems';
import { isCondemned } from './claims';
import type { Intent } from './lifecycle';
import { stateOf } from './hooks';
import { isUnavailable, type Member } from './replica';
import type { Creation } from './new-pod';
import type { PodIndex } from './pod-index';

/**
 * The pods to create now, lowest ordinal first. `out` holds the wanted replicas that are unavailable, in the same
 * order.
 */
export function creations(roster: PodIndex, out: readonly Member[], limit: number, halted: boolean): Creation[] {
  const { settings, history } = roster;
  const result: Creation[] = [];
  const isPlain = settings.set.spec.shardkit?.coverage?.scope === 'Allocations';
  let [below, passed, old] = [0, 0, roster.outdated];
  for (const ordinal of roster.missing) {
    while (below < out.length && out[below]!.ordinal < ordinal) below++;
    if (below + passed++ >= settings.scaleBudget || result.length >= limit) break;
    if (roster.slot(ordinal).claims.some((claim) => claim && isCondemned(claim, ordinal, settings))) continue;
    // A pod that is replaced after its match must not bypass a pause or a halt. A plain OpenKruiseGame set still scales
    // up on the new revision, as it does in OpenKruiseGame.
    const isHeldBack = roster.endedOld.has(ordinal) ? settings.paused || halted : halted && !isPlain;
    const staysOld = isHeldBack || (settings.unordered ? old < settings.partition : ordinal <= settings.lastOldOrdinal);
    if (staysOld) old++;
    result.push({ ordinal, revision: staysOld ? history.current : history.update });
  }
  return result;
}

/** What to do with the pods whose ordinals should have none. `surplus` is lowest first. */
export function removals(
  { settings }: PodIndex,
  surplus: readonly Member[],
  { othersAvailable, nowMs }: { othersAvailable: boolean; nowMs: number },
): Map<Member, Intent> {
  const due = surplus.filter((member) => !member.spared);
  const mayGo = (member: Member): boolean => {
    if (!settings.oneByOne || member.finished) return true;
    if (member !== due.at(-1) || !othersAvailable) return false;
    if (stateOf(member.pod) === 'PreparingDelete' || !isUnavailable(member, nowMs)) return true;
    // Two pods that will never start would otherwise wait for each other for ever.
    return troublesOf(member.pod).length > 0 || member === due.find((one) => isUnavailable(one, nowMs));
  };
  return new Map(
    due.toReversed().map((member): [Member, Intent] => {
      const why = settings.held.has(member.ordinal) ? 'Held' : 'Surplus';
      return [member, mayGo(member) ? { to: 'delete', why } : { to: 'wait' }];
    }),
  );
}
