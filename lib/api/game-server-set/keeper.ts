// What a set's servers need has the set's workload as a second owner, so that a deletion in the foreground leaves it.
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { StatefulSets } from '../stateful-set/schema';
import { ownerReference } from '../kubernetes/ownership';
import { isAnchored } from '../protection';
import type { KubeObject, Stored } from '../kubernetes/object';

export function keeperOf(workload: Stored<KubeObject> | undefined): OwnerReference | undefined {
  const outlastsSet = workload && isAnchored(workload) && !workload.metadata.deletionTimestamp;
  return outlastsSet ? ownerReference(StatefulSets, workload) : undefined;
}

/** The same list, if it lacks nothing. */
export function withKeeper(owners: OwnerReference[], keeper: OwnerReference | undefined): OwnerReference[] {
  return !keeper || owners.some(({ uid }) => uid === keeper.uid) ? owners : [...owners, keeper];
}
