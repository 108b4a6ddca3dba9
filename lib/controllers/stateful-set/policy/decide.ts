import type { Cause } from '../../../api/kubernetes/conditions';
import type { WantedFor } from '../../../api/protection';
import { type Restraints, restraintsOf } from './rollout-limits';
import { type Intent, KEEP } from './lifecycle';
import { isUnavailable, type Member } from './replica';
import type { Creation } from './new-pod';
import { rollout } from './rollout';
import type { PodIndex } from './pod-index';
import { creations, removals } from './scaling';
import { summonses } from './disruption-requests';

/**
 * What a set should do now. Deciding again after any part of the plan has been carried out leads to the same result.
 */
export interface Plan extends Restraints {
  readonly create: readonly Creation[];
  /** The intent for each unsettled replica, and for each settled one that is due for an update. See `nextWrite`. */
  readonly intents: ReadonlyMap<Member, Intent>;
  /** Replicas whose claims must grow before they are updated. */
  readonly grow: readonly Member[];
  /** Replicas that cannot be updated until somebody acts. Each message completes "pod NAME ...". */
  readonly blocked: ReadonlyMap<Member, Cause>;
  /** The first replica that is due for an update and is held back only by `maxUnavailable`. */
  readonly waiting: Member | undefined;
  /** The disruption that waits for each protected replica. `null` withdraws an earlier request. */
  readonly summonses: ReadonlyMap<Member, WantedFor | null>;
}

export function decide(roster: PodIndex, nowMs: number, maxCreations = Infinity): Plan {
  const { settings } = roster;
  const unsettled = [...roster.unsettled.values()].sort((a, b) => a.ordinal - b.ordinal);
  const wanted = unsettled.filter((member) => member.wanted);
  const surplus = unsettled.filter((member) => !member.wanted);
  const out = wanted.filter((member) => isUnavailable(member, nowMs));
  const unavailable = out.length + roster.missing.size;

  const scalesDownFirst = settings.oneByOne && surplus.some((member) => !member.spared);
  const restraints = restraintsOf(roster, wanted, nowMs);
  const budget = settings.updateBudget - restraints.out.length - roster.missing.size;
  const updates = rollout(roster, wanted, scalesDownFirst || restraints.crashed ? 0 : budget, nowMs, restraints.halted);

  const defaultIntent = (member: Member): Intent => (member.finished ? { to: 'delete', why: 'Finished' } : KEEP);
  const intents = new Map<Member, Intent>([
    ...unsettled
      .filter((member) => member.wanted || member.spared)
      .map((member) => [member, defaultIntent(member)] as const),
    ...removals(roster, surplus, { othersAvailable: unavailable === 0, nowMs }),
    ...updates.intents,
  ]);
  const { grow, blocked, waiting } = updates;
  return {
    ...restraints,
    create: creations(roster, out, maxCreations, restraints.halted),
    intents,
    grow,
    blocked,
    waiting,
    summonses: summonses(roster, restraints.halted && !!updates.waiting),
  };
}
