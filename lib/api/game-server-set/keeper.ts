// Objects that a set's servers need get the set's workload as a second owner, so that they survive a foreground deletion
// of the set for as long as the servers do.
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import type { KubeObject, Stored } from '../kubernetes/object';
import { ownerReference } from '../kubernetes/ownership';
import { isAnchored } from '../protection';
import { StatefulSets } from '../stateful-set/schema';

export function keeperOf(workload: Stored<KubeObject> | undefined): OwnerReference | undefined {
  const outlastsSet = workload && isAnchored(workload) && !workload.metadata.deletionTimestamp;
  return outlastsSet ? ownerReference(StatefulSets, workload) : undefined;
}

/** Returns the same array if the owner is already in it. */
export function withKeeper(owners: OwnerReference[], keeper: OwnerReference | undefined): OwnerReference[] {
  return !keeper || owners.some(({ uid }) => uid === keeper.uid) ? owners : [...owners, keeper];
}
