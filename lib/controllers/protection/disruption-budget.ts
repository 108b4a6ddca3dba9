import type { GameServerSet } from '../../api/game-server-set';
import { withWorkloadOwner, workloadOwnerOf } from '../../api/game-server-set/workload-owner';
import type { Cause } from '../../api/kubernetes/conditions';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { isControlledBy } from '../../api/kubernetes/ownership';
import { DisruptionBudgets } from '../../api/kubernetes/resources';
import { EVICTION_EXEMPT } from '../../api/platform/game-manager';
import { BUDGET_LABEL, PROTECTION_FINALIZER } from '../../api/protection';
import { hasCode } from '../../runtime/kube/error';
import { sameJson } from '../../support/equality';
import type { ProtectionContext } from './context';
import { budgetOf, deletionWitnessOf, overlapOf, type OwnedBudget, SELECTS_NOTHING } from './policy/disruption-budget';
import { isSetLive } from './set-deletion';

type StoredSet = Stored<GameServerSet>;

/**
 * Keeps a PodDisruptionBudget for a set that has the protection finalizer. Returns any problem that affects node
 * drains.
 */
export async function syncBudget(set: StoredSet, context: ProtectionContext): Promise<Cause | undefined> {
  const { caches } = context;
  const isGuarded =
    context.evictionWebhook.values().includes(true) && !EVICTION_EXEMPT.includes(set.metadata.namespace ?? '');
  const selectsPods = !isGuarded && (set.spec.shardkit?.protection?.evictions ?? 'Wait') === 'Wait';
  const { metadata, spec } = { ...budgetOf(set), ...(!selectsPods && { spec: SELECTS_NOTHING }) };
  const ownerReferences = withWorkloadOwner(
    metadata.ownerReferences,
    workloadOwnerOf(caches.workloads.get(keyOf(set.metadata))),
  );
  const problem = await sync(set, { metadata: { ...metadata, ownerReferences }, spec }, context);
  return (
    problem ??
    (isWanted(set) && selectsPods ? overlapOf(set, caches.budgetsIn(set.metadata.namespace ?? '')) : undefined)
  );
}

/** Keeps the deletion witness, from which `releaseIfOrphaned` learns how the set was deleted. */
export function syncDeletionWitness(set: StoredSet, context: ProtectionContext): Promise<Cause | undefined> {
  return sync(set, deletionWitnessOf(set), context);
}

function isWanted({ metadata }: StoredSet): boolean {
  return !!metadata.finalizers?.includes(PROTECTION_FINALIZER);
}

async function sync(
  set: StoredSet,
  wanted: OwnedBudget,
  { caches, kube }: ProtectionContext,
): Promise<Cause | undefined> {
  const found = caches.budgets.get(keyOf(wanted.metadata));
  const isOurs = found && isControlledBy(found, set);
  if (!isWanted(set)) {
    if (isOurs) await kube.delete(DisruptionBudgets, found.metadata, found.metadata);
    return undefined;
  }

  // A budget with our label may be taken back. It is left by a set that was deleted with --cascade=orphan, or is yet to
  // be garbage-collected.
  if (found && !isOurs && found.metadata.labels?.[BUDGET_LABEL] !== set.metadata.name) {
    const message = `PodDisruptionBudget ${found.metadata.name} is not this set's, so nothing stops evictions; rename it`;
    return { reason: 'BudgetNameTaken', message };
  }
  try {
    const hasOwners = sameJson(found?.metadata.ownerReferences, wanted.metadata.ownerReferences);
    if (!found) await kube.create(DisruptionBudgets, wanted);
    else if (!hasOwners || !sameJson(found.spec, wanted.spec)) {
      // The cache of sets may be stale, and a deleted set must not adopt what the garbage collector has orphaned.
      if (!isOurs && !(await isSetLive(set, { kube }))) return undefined;
      await kube.replace(DisruptionBudgets, { metadata: { ...found.metadata, ...wanted.metadata }, spec: wanted.spec });
    }
  } catch (error) {
    if (!hasCode(error, 400, 403, 422)) throw error;
    return { reason: 'BudgetRefused', message: `nothing stops evictions: ${error.message}` };
  }
  return undefined;
}
