// Rules for `existingClaims`: only one pod at a time may write to such a claim, and it is never deleted with one of our
// objects.
import type { Pod } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { BackupLabel } from '../../../api/backup';
import { Label } from '../../../api/game-server/keys';
import type { Progress } from '../../../api/kubernetes/conditions';
import { allContainersOf } from '../../../api/kubernetes/pods';
import { modeOfApiVersion } from '../../../api/platform/install-mode';
import type { StatefulSet } from '../../../api/stateful-set';
import type { Claim } from './claims';

export function existingClaimNamesOf(set: StatefulSet | undefined): readonly string[] {
  return set?.spec.shardkit?.existingClaims ?? [];
}

/** The claim's owner references, without those that the retention policy of any set added. */
export function foreignOwnersOf({ metadata }: Claim): OwnerReference[] {
  const isOurs = ({ apiVersion, kind, name }: OwnerReference): boolean =>
    !!modeOfApiVersion(apiVersion) ||
    (kind === 'Pod' && metadata.labels?.[Label.workload] !== undefined && metadata.name.endsWith(`-${name}`));
  return (metadata.ownerReferences ?? []).filter((owner) => !isOurs(owner));
}

/** Why a set may not use the claim of this name. `rival` is another set that has reserved it. */
export function claimObstacle(name: string, claim: Claim | undefined, rival: string | undefined): Progress | undefined {
  if (!claim || claim.metadata.deletionTimestamp) {
    const state = claim ? 'is being deleted' : 'does not exist';
    return {
      state: 'stalled',
      reason: 'ClaimMissing',
      message: `its existing claim ${name} ${state}; create it, or correct the name`,
    };
  }
  if (rival) return inUse(`claim ${name} is the existing claim of set ${rival}; take it out of one of the two sets`);
  const restored = claim.metadata.labels?.[BackupLabel.halfRestored];
  return restored ? inUse(`a restore of ${restored} has not finished writing claim ${name}`) : undefined;
}

/**
 * Names a pod that can write to the claim. A read-only mount, such as a backup's, does not count. A terminating pod
 * does, since it may still be saving.
 */
export function writerObstacle(claimName: string, pods: readonly Pod[]): Progress | undefined {
  const writer = pods.find((pod) => writesTo(claimName, pod))?.metadata;
  if (!writer) return undefined;
  const text = `pod ${writer.name} can write to claim ${claimName}`;
  const endsByItself = writer.deletionTimestamp ?? writer.labels?.[BackupLabel.task];
  if (endsByItself) return { ...inUse(`${text}, and has yet to end`), state: 'reconciling' };
  return inUse(`${text}; stop that pod, or have it mount the claim read-only`);
}

function writesTo(claimName: string, { spec, status }: Pod): boolean {
  if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return false;
  const volumes = (spec?.volumes ?? [])
    .filter(({ persistentVolumeClaim: source }) => source?.claimName === claimName && !source.readOnly)
    .map(({ name }) => name);
  return allContainersOf(spec)
    .flatMap(({ volumeMounts, volumeDevices }) => [
      ...(volumeMounts ?? []).filter(({ readOnly }) => !readOnly),
      ...(volumeDevices ?? []),
    ])
    .some(({ name }) => volumes.includes(name));
}

function inUse(message: string): Progress {
  return { state: 'stalled', reason: 'ClaimInUse', message };
}
