import type { Cause } from '../../api/conditions';
import { DisruptionBudgets } from '../../api/core';
import { sameJson } from '../../api/equality';
import type { GameServerSet } from '../../api/kinds/game-server-set';
import { isControlledBy } from '../../api/ownership';
import { PROTECTION_FINALIZER } from '../../api/protection';
import { keyOf, type Stored } from '../../api/resource';
import { budgetNameOf, budgetOf, overlapOf } from '../../policy/game/disruption-budget';
import { hasCode } from '../../runtime/kube/error';
import type { Context } from './context';

/** Keeps a set's disruption budget for as long as it is guarded. Answers with what stands in the way of drains. */
export async function syncBudget(set: Stored<GameServerSet>, { caches, kube }: Context): Promise<Cause | undefined> {
  const { namespace = '', name } = set.metadata;
  const found = caches.budgets.get(keyOf({ namespace, name: budgetNameOf(name) }));
  const isOurs = found && isControlledBy(found, set);
  if (!set.metadata.finalizers?.includes(PROTECTION_FINALIZER)) {
    if (isOurs) await kube.delete(DisruptionBudgets, found.metadata, found.metadata);
    return undefined;
  }

  const wanted = budgetOf(set);
  // One that was ours stays behind when its set is deleted with --cascade=orphan, or until it is collected.
  const wasOurs = found && sameJson(found.spec?.selector, wanted.spec?.selector);
  if (found && !isOurs && !wasOurs) {
    const message = `PodDisruptionBudget ${found.metadata.name} is not this set's, so nothing stops evictions; rename it`;
    return { reason: 'BudgetNameTaken', message };
  }
  try {
    if (!found) await kube.create(DisruptionBudgets, wanted);
    else if (!isOurs || !sameJson(found.spec, wanted.spec)) {
      await kube.replace(DisruptionBudgets, { metadata: { ...found.metadata, ...wanted.metadata }, spec: wanted.spec });
    }
  } catch (error) {
    if (!hasCode(error, 400, 403, 422)) throw error;
    return { reason: 'BudgetRefused', message: `nothing stops evictions: ${error.message}` };
  }
  return overlapOf(set, caches.budgetsIn(namespace));
}
