import type { Cause } from '../../../api/kubernetes/conditions';
import type { DisruptionReason } from '../../../api/protection';
import { disruptionRequests } from './disruption-requests';
import { KEEP, type PodIntent } from './lifecycle';
import type { PodCreation } from './new-pod';
import type { PodIndex } from './pod-index';
import { isUnavailable, type Replica } from './replica';
import { rollout } from './rollout';
import { type RolloutLimits, rolloutLimitsOf } from './rollout-limits';
import { creations, removals } from './scaling';

/**
 * What a set should do now. Deciding again after any part of the plan has been carried out leads to the same result.
 */
export interface ReconcilePlan extends RolloutLimits {
  readonly create: readonly PodCreation[];
  /** The intent for each unsettled replica, and for each settled one that is due for an update. See `nextWrite`. */
  readonly intents: ReadonlyMap<Replica, PodIntent>;
  /** Replicas whose claims must grow before they are updated. */
  readonly grow: readonly Replica[];
  /** Replicas that cannot be updated until somebody acts. Each message completes "pod NAME ...". */
  readonly blocked: ReadonlyMap<Replica, Cause>;
  /** The first replica that is due for an update and is held back only by `maxUnavailable`. */
  readonly waiting: Replica | undefined;
  /** The disruption that waits for each protected replica. `null` withdraws an earlier request. */
  readonly disruptionRequests: ReadonlyMap<Replica, DisruptionReason | null>;
}

export function decide(podIndex: PodIndex, nowMs: number, maxCreations = Infinity): ReconcilePlan {
  const { settings } = podIndex;
  const unsettled = [...podIndex.unsettled.values()].sort((a, b) => a.ordinal - b.ordinal);
  const wanted = unsettled.filter((replica) => replica.wanted);
  const surplus = unsettled.filter((replica) => !replica.wanted);
  const unavailableReplicas = wanted.filter((replica) => isUnavailable(replica, nowMs));
  const unavailable = unavailableReplicas.length + podIndex.missing.size;

  const scalesDownFirst = settings.orderedReady && surplus.some((replica) => !replica.protected);
  const limits = rolloutLimitsOf(podIndex, wanted, nowMs);
  const budget = settings.updateBudget - limits.usingBudget.length - podIndex.missing.size;
  const updates = rollout(podIndex, wanted, scalesDownFirst || limits.crashed ? 0 : budget, nowMs, limits.halted);

  const defaultIntent = (replica: Replica): PodIntent => (replica.finished ? { to: 'delete', why: 'Finished' } : KEEP);
  const intents = new Map<Replica, PodIntent>([
    ...unsettled
      .filter((replica) => replica.wanted || replica.protected)
      .map((replica) => [replica, defaultIntent(replica)] as const),
    ...removals(podIndex, surplus, { othersAvailable: unavailable === 0, nowMs }),
    ...updates.intents,
  ]);
  const { grow, blocked, waiting } = updates;
  return {
    ...limits,
    create: creations(podIndex, unavailableReplicas, maxCreations, limits.halted),
    intents,
    grow,
    blocked,
    waiting,
    disruptionRequests: disruptionRequests(podIndex, limits.halted && !!updates.waiting),
  };
}
