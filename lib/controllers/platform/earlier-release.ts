import { isEarlierRelease, titleOf } from '../../api/platform/rivals';
import type { Manager } from '../../runtime/manager';
import type { StandDown } from '../../runtime/stand-down';

/**
 * Deletes the workloads that an earlier release ran in this namespace under other names. kubectl never prunes them, and
 * Pulumi and Argo CD do so only after they have waited for games, which nobody serves until then.
 */
export function retireEarlierRelease({ unfenced, ownNamespace, log }: Manager, standDown: StandDown): void {
  standDown.keep('earlier-release', async () => {
    for (const found of standDown.active.filter(isEarlierRelease)) {
      const { metadata } = found.workload;
      if (metadata.namespace !== ownNamespace || metadata.deletionTimestamp) continue;
      const { uid, resourceVersion } = metadata;
      // In the foreground, the workload stays until its pods have ended, and we stand down for as long.
      await unfenced.delete(found.rival.resource, metadata, { uid, resourceVersion, propagationPolicy: 'Foreground' });
      log.info('Deleted a workload of an earlier release', { workload: titleOf(found) });
    }
  });
}
