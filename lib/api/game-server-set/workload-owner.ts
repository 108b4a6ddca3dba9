// Objects that a set's servers need get the set's workload as a second owner, so that they survive a foreground deletion
// of the set for as long as the servers do.
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import type { KubeObject, Stored } from '../kubernetes/object';
import { ownerReference } from '../kubernetes/ownership';
import { isOwnedByNamespace } from '../protection';
import { StatefulSets } from '../stateful-set';

export function workloadOwnerOf(workload: Stored<KubeObject> | undefined): OwnerReference | undefined {
  const outlastsSet = workload && isOwnedByNamespace(workload) && !workload.metadata.deletionTimestamp;
  return outlastsSet ? ownerReference(StatefulSets, workload) : undefined;
}

/** Returns the same array if the owner is already in it. */
export function withWorkloadOwner(
  owners: OwnerReference[],
  workloadOwner: OwnerReference | undefined,
): OwnerReference[] {
  return !workloadOwner || owners.some(({ uid }) => uid === workloadOwner.uid) ? owners : [...owners, workloadOwner];
}
