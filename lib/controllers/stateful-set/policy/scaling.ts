import { podProblemsOf } from '../../../api/kubernetes/pod-problems';
import { isDueForDeletion } from './claims';
import { lifecycleStateOf } from './hooks';
import type { PodIntent } from './lifecycle';
import type { PodCreation } from './new-pod';
import type { PodIndex } from './pod-index';
import { isUnavailable, type Replica } from './replica';

/**
 * The pods to create now, lowest ordinal first. `out` holds the wanted replicas that are unavailable, in the same
 * order.
 */
export function creations(
  podIndex: PodIndex,
  unavailableReplicas: readonly Replica[],
  limit: number,
  halted: boolean,
): PodCreation[] {
  const { settings, history } = podIndex;
  const result: PodCreation[] = [];
  const isPlain = settings.set.spec.shardkit?.coverage?.scope === 'Allocations';
  let [below, passed, old] = [0, 0, podIndex.outdated];
  for (const ordinal of podIndex.missing) {
    while ((unavailableReplicas[below]?.ordinal ?? Infinity) < ordinal) below++;
    if (below + passed++ >= settings.scaleBudget || result.length >= limit) break;
    if (podIndex.slot(ordinal).claims.some((claim) => claim && isDueForDeletion(claim, ordinal, settings))) continue;
    // A pod that is replaced after its match must not bypass a pause or a halt. A plain OpenKruiseGame set still scales
    // up on the new revision, as it does in OpenKruiseGame.
    const isHeldBack = podIndex.endedOnOldRevision.has(ordinal) ? settings.paused || halted : halted && !isPlain;
    const staysOld = isHeldBack || (settings.unordered ? old < settings.partition : ordinal <= settings.lastOldOrdinal);
    if (staysOld) old++;
    result.push({ ordinal, revision: staysOld ? history.current : history.update });
  }
  return result;
}

/** What to do with the pods whose ordinals should have none. `surplus` is lowest first. */
export function removals(
  { settings }: PodIndex,
  surplus: readonly Replica[],
  { othersAvailable, nowMs }: { othersAvailable: boolean; nowMs: number },
): Map<Replica, PodIntent> {
  const due = surplus.filter((replica) => !replica.protected);
  const mayGo = (replica: Replica): boolean => {
    if (!settings.orderedReady || replica.finished) return true;
    if (replica !== due.at(-1) || !othersAvailable) return false;
    if (lifecycleStateOf(replica.pod) === 'PreparingDelete' || !isUnavailable(replica, nowMs)) return true;
    // Two pods that will never start would otherwise wait for each other for ever.
    return podProblemsOf(replica.pod).length > 0 || replica === due.find((one) => isUnavailable(one, nowMs));
  };
  return new Map(
    due.toReversed().map((replica): [Replica, PodIntent] => {
      const why = settings.held.has(replica.ordinal) ? 'Held' : 'Surplus';
      return [replica, mayGo(replica) ? { to: 'delete', why } : { to: 'wait' }];
    }),
  );
}
