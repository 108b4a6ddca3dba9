import type { Cause } from '../../../api/kubernetes/conditions';
import type { WantedFor } from '../../../api/protection';
import { type Restraints, restraintsOf } from './budget';
import { type Intent, KEEP } from './lifecycle';
import { isUnavailable, type Member } from './member';
import type { Creation } from './new-pod';
import { rollout } from './rollout';
import type { PodIndex } from './pod-index';
import { creations, removals } from './scaling';
import { summonses } from './disruption-requests';

/** What a set should do now. Deciding again after any part of it has been done leads to the same end. */
export interface Plan extends Restraints {
  readonly create: readonly Creation[];
  /** What is wanted of each unsettled member, and of the settled ones whose turn has come. See `nextWrite`. */
  readonly intents: ReadonlyMap<Member, Intent>;
  /** Members whose claims are to grow before they are updated. */
  readonly grow: readonly Member[];
  /** Members that cannot be updated until somebody acts. The messages follow the pod's name. */
  readonly blocked: ReadonlyMap<Member, Cause>;
  /** The first member that is due for an update and that only the budget holds back. */
  readonly waiting: Member | undefined;
  /** Spared members, with what would be done to them now; `null` for those that are wanted for nothing any more. */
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

  const standing = (member: Member): Intent => (member.finished ? { to: 'delete', why: 'Finished' } : KEEP);
  const intents = new Map<Member, Intent>([
    ...unsettled
      .filter((member) => member.wanted || member.spared)
      .map((member) => [member, standing(member)] as const),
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
