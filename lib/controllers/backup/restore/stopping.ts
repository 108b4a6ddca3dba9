import { isUnfinished, splitServerName } from '../../../api/backup';
import { GameServerBackups } from '../../../api/backup/game-server-backup';
import { claimNamesOf, volumesOf } from '../../../api/backup/scope';
import { keyOf, type Ref } from '../../../api/kubernetes/object';
import { Claims, Pods } from '../../../api/kubernetes/resources';
import type { Next } from '../../../runtime/queue';
import { newClaim } from '../../stateful-set/policy/claims';
import { settingsOf } from '../../stateful-set/policy/settings';
import type { BackupConfig, BackupContext } from '../caches';
import { isHeld, obstacleToWriting } from '../policy/holds';
import { scheduledName } from '../policy/schedule';
import type { Restore } from '../policy/tasks';
import { DONE, fail, writeStatus } from './status';

/** Polls, because any pod may mount a claim and no cache holds all pods. */
export const POLL: Next = { on: 'timer', afterMs: 5000 };

export async function stopServer(restore: Restore, config: BackupConfig, context: BackupContext): Promise<Next> {
  const { caches, kube, clock } = context;
  const obstacle = await readObstacleToWriting(restore, config, context);
  if (obstacle) return writeStatus(restore, { phase: 'Stopping' }, obstacle, context).then(() => POLL);

  // A held id that has never run has no claims yet, so create them.
  const { server, skipSafetyCopy } = restore.spec;
  const workload = caches.workloads.get(keyOf(config.set.metadata));
  const volumes = volumesOf(config.set.spec);
  for (const template of workload?.spec.volumeClaimTemplates ?? []) {
    if (!workload || !volumes.includes(template.metadata?.name ?? '')) continue;
    const claim = newClaim(template, splitServerName(server).id, settingsOf(workload));
    if (!(await kube.get(Claims, claim.metadata as Ref))) await kube.createIfAbsent(Claims, claim);
  }

  const name = `${scheduledName(server, clock.now())}-safety-${restore.metadata.uid.slice(0, 5)}`;
  // Copy even a half-restored world: it may in fact be intact, and have no other copy.
  const safetyCopy = skipSafetyCopy ? undefined : name;
  return writeStatus(restore, { phase: 'Queued', safetyCopy }, 'waiting for a place among the Jobs', context);
}

export async function makeSafetyCopy(restore: Restore, context: BackupContext): Promise<Next> {
  const metadata = { namespace: restore.metadata.namespace, name: restore.status!.safetyCopy! };
  const copy = context.caches.backups.get(keyOf(metadata));
  if (!copy) {
    const spec = { server: restore.spec.server, safetyCopy: true };
    return context.kube.createIfAbsent(GameServerBackups, { metadata, spec }).then(() => DONE);
  }
  if (isUnfinished(copy)) return DONE;
  if (copy.status?.snapshot) return writeStatus(restore, { phase: 'Restoring' }, 'replacing the world', context);
  const message = `the safety copy failed: ${copy.status?.failure?.message}; mend that, or skip the safety copy`;
  return fail(restore, { reason: 'SafetyCopyFailed', message }, context);
}

/**
 * Why the volumes cannot be written yet. The hold is read before the pods: once the workload manager has observed the
 * hold, it creates no pod that the later read could miss.
 */
export async function readObstacleToWriting(
  restore: Restore,
  { set }: BackupConfig,
  context: BackupContext,
): Promise<string | undefined> {
  const { caches, kube } = context;
  const { namespace } = restore.metadata;
  const { server } = restore.spec;
  const held = isHeld(caches.workloads.get(keyOf(set.metadata)), splitServerName(server).id);
  const own = await kube.get(Pods, { namespace, name: server });
  if (own || !held) return obstacleToWriting(server, held, own ? [own] : []);

  const claims = claimNamesOf(set.spec, server, restore.status?.volumes);
  for await (const { items } of kube.pages(Pods, { namespace })) {
    const users = items.filter(({ spec }) =>
      spec?.volumes?.some(({ persistentVolumeClaim }) => claims.includes(persistentVolumeClaim?.claimName ?? '')),
    );
    const obstacle = obstacleToWriting(server, held, users);
    if (obstacle) return obstacle;
  }
  return undefined;
}
