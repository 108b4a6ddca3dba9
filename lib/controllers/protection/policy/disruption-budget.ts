import type { OwnerReference } from 'kubernetes-types/meta/v1';
import type { PodDisruptionBudget } from 'kubernetes-types/policy/v1';
import { type GameServerSet, GameServerSets } from '../../../api/game-server-set';
import { Label } from '../../../api/game-server/keys';
import type { Cause } from '../../../api/kubernetes/conditions';
import type { Ref, Stored } from '../../../api/kubernetes/object';
import { controllerReference, isControlledBy } from '../../../api/kubernetes/ownership';
import { matchesSelector } from '../../../api/kubernetes/selector';
import { BUDGET_LABEL, PROTECTED_LABEL } from '../../../api/protection';
import { MAX_REPLICAS } from '../../../api/stateful-set/id-validation';

export type OwnedBudget = PodDisruptionBudget & { metadata: Ref & { ownerReferences: OwnerReference[] } };

/** AKS refuses to upgrade while `minAvailable` is not below a budget's number of pods, which `0` would not be here. */
export const SELECTS_NOTHING = { maxUnavailable: 1 };

/** The budget that refuses to evict a set's protected pods, and covers no others. */
export function budgetOf(set: Stored<GameServerSet>): OwnedBudget {
  const { name, namespace } = set.metadata;
  return {
    metadata: {
      name: budgetNameOf(name),
      namespace,
      labels: { [BUDGET_LABEL]: name },
      ownerReferences: [controllerReference(GameServerSets, set)],
    },
    spec: {
      selector: { matchLabels: { [Label.ownerSet]: name, [PROTECTED_LABEL]: 'true' } },
      // maxUnavailable: 0 would be taken of the workload's replicas, and so allow evictions after a scale-down.
      minAvailable: MAX_REPLICAS + 1,
    },
  };
}

/**
 * The deletion witness: a PodDisruptionBudget that selects no pod. Only the set owns it, so what the garbage collector
 * does to it shows whether the set was deleted in the foreground or with `--cascade=orphan`.
 */
export function deletionWitnessOf(set: Stored<GameServerSet>): OwnedBudget {
  return {
    metadata: { ...budgetOf(set).metadata, name: deletionWitnessNameOf(set.metadata.name) },
    spec: SELECTS_NOTHING,
  };
}

export function deletionWitnessNameOf(set: string): string {
  return `${set}-deletion-witness`;
}

export function budgetNameOf(set: string): string {
  return `${set}-protected`;
}

/**
 * Reports other budgets that select the set's pods. Kubernetes refuses to evict a pod that two budgets cover, and a
 * second budget also blocks the eviction of idle servers.
 */
export function overlapOf(
  set: Stored<GameServerSet>,
  budgets: readonly Stored<PodDisruptionBudget>[],
): Cause | undefined {
  const labels = { ...set.spec.gameServerTemplate?.metadata?.labels, [Label.ownerSet]: set.metadata.name };
  const names = budgets
    .filter(
      (budget) =>
        !isControlledBy(budget, set) && budget.spec?.selector && matchesSelector(budget.spec.selector, labels),
    )
    .map(({ metadata }) => metadata.name);
  if (names.length === 0) return undefined;
  const message =
    `PodDisruptionBudget ${names.sort().join(', ')} also covers this set's pods, so a drain fails on an occupied ` +
    'server in place of waiting for it, and idle ones are held back; delete it or narrow its selector';
  return { reason: 'OverlappingBudget', message };
}
