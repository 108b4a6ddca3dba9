import type { PersistentVolumeClaim, Pod } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { Annotation, Label } from '../../../api/game-server/keys';
import { isTrue } from '../../../api/kubernetes/conditions';
import { serverNameOf } from '../../../api/kubernetes/names';
import type { Ref, Stored } from '../../../api/kubernetes/object';
import { ownerReference } from '../../../api/kubernetes/ownership';
import { modeOfApiVersion } from '../../../api/platform/install-mode';
import { storageOf } from '../../../api/pod-template/claims';
import { StatefulSets } from '../../../api/stateful-set';
import { isLess } from '../../../support/quantity';
import type { WorkloadSettings } from './settings';

export type Claim = Stored<PersistentVolumeClaim>;

/** The name of a claim template, which validation requires. It is also the name of the pod's volume. */
export function claimTemplateName({ metadata }: PersistentVolumeClaim): string {
  return metadata?.name ?? '';
}

export function claimName(template: PersistentVolumeClaim, set: string, ordinal: number): string {
  return `${template.metadata?.name}-${serverNameOf(set, ordinal)}`;
}

/** The owner whose deletion should also delete an ordinal's claims: its pod, the set, or none. */
export function claimOwnerOf(ordinal: number, { set, running, held }: WorkloadSettings): 'pod' | 'set' | undefined {
  const { whenDeleted, whenScaled } = set.spec.persistentVolumeClaimRetentionPolicy ?? {};
  if (whenScaled === 'Delete' && !running.has(ordinal) && !held.has(ordinal)) return 'pod';
  return whenDeleted === 'Delete' ? 'set' : undefined;
}

/** Whether some set has listed the claim in `existingClaims`. */
export function isExistingClaim(claim: Claim | undefined): boolean {
  return claim?.metadata.annotations?.[Annotation.broughtBy] !== undefined;
}

export function newClaim(
  template: PersistentVolumeClaim,
  ordinal: number,
  settings: WorkloadSettings,
): PersistentVolumeClaim & { metadata: Ref } {
  const { name, namespace } = settings.set.metadata;
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: {
      name: claimName(template, name, ordinal),
      namespace,
      labels: { ...template.metadata?.labels, ...settings.set.spec.selector.matchLabels, [Label.workload]: name },
      annotations: template.metadata?.annotations,
      finalizers: template.metadata?.finalizers,
      ownerReferences: claimOwnerOf(ordinal, settings) === 'set' ? [setReference(settings)] : undefined,
    },
    spec: template.spec,
  };
}

/**
 * The owner references that a claim should have, or undefined if it has them already. Other parties' references are
 * kept.
 */
export function correctedOwners(
  claim: Claim,
  { ordinal, pod }: { ordinal: number; pod?: Stored<Pod> | undefined },
  settings: WorkloadSettings,
): OwnerReference[] | undefined {
  const { name, uid } = settings.set.metadata;
  const owner = isExistingClaim(claim) ? undefined : claimOwnerOf(ordinal, settings);
  // Without a pod, nothing shows that a scale-down took place: the claim may predate the policy, or have been created
  // in advance.
  if (claim.metadata.deletionTimestamp || (owner === 'pod' && !pod)) return undefined;
  if (!pod && isDueForDeletion(claim, ordinal, settings)) return undefined;

  const podName = serverNameOf(name, ordinal);
  const wanted =
    owner === 'pod' && pod
      ? [{ apiVersion: 'v1', kind: 'Pod', name: podName, uid: pod.metadata.uid }]
      : owner === 'set'
        ? [setReference(settings)]
        : [];
  const owners = claim.metadata.ownerReferences ?? [];
  const ours = owners.filter((one) => one.uid === uid || (one.kind === 'Pod' && one.name === podName));
  if (ours.length === wanted.length && ours[0]?.uid === wanted[0]?.uid) return undefined;
  return [...owners.filter((one) => !ours.includes(one)), ...wanted];
}

/**
 * For an ordinal without a pod: whether its claim is being deleted or soon will be, so that a new pod must not mount
 * it.
 */
export function isDueForDeletion(claim: Claim, ordinal: number, { set, held }: WorkloadSettings): boolean {
  if (claim.metadata.deletionTimestamp) return true;
  const { name, uid } = set.metadata;
  const owners = claim.metadata.ownerReferences ?? [];
  if (owners.some((one) => modeOfApiVersion(one.apiVersion) && one.name === name && one.uid !== uid)) {
    return true;
  }
  if (set.spec.persistentVolumeClaimRetentionPolicy?.whenScaled !== 'Delete' || held.has(ordinal)) return false;
  return owners.some((one) => one.kind === 'Pod' && one.name === serverNameOf(name, ordinal));
}

export function hasCapacity(claim: Claim): boolean {
  return !isLess(claim.status?.capacity?.storage, storageOf(claim));
}

/**
 * Whether an expansion that we asked for is in progress. A pending file system resize does not count, since it may need
 * the pod's update to finish.
 */
export function isGrowing(claim: Claim): boolean {
  const grown = claim.metadata.annotations?.[Annotation.grownBy] !== undefined;
  return grown && !hasCapacity(claim) && !isTrue(claim.status?.conditions, 'FileSystemResizePending');
}

function setReference({ set }: WorkloadSettings): OwnerReference {
  return ownerReference(StatefulSets, set);
}
