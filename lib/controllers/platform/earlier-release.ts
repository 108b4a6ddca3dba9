import { isEarlierRelease, titleOf } from '../../api/platform/rivals';
import type { Manager } from '../../runtime/manager';
import type { StandDown } from '../../runtime/stand-down';

/**
 * Deletes the workloads that an earlier release ran in this namespace under other names. kubectl never prunes them.
 * Pulumi and Argo CD prune only after waiting for the games, which no manager serves while both releases exist.
 */
export function retireEarlierRelease({ kubeWithoutLease, ownNamespace, log }: Manager, standDown: StandDown): void {
  standDown.runOnEveryReplica('earlier-release', async () => {
    for (const found of standDown.active.filter(isEarlierRelease)) {
      const { metadata } = found.workload;
      if (metadata.namespace !== ownNamespace || metadata.deletionTimestamp) continue;
      const { uid, resourceVersion } = metadata;
      // Foreground deletion keeps the workload until its pods have ended, so we stand down until then.
      await kubeWithoutLease.delete(found.rival.resource, metadata, {
        uid,
        resourceVersion,
        propagationPolicy: 'Foreground',
      });
      log.info('Deleted a workload of an earlier release', { workload: titleOf(found) });
    }
  });
}
