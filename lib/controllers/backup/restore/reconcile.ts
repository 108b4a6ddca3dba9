import { isUnfinished } from '../../../api/backup';
import { GameServerRestores } from '../../../api/backup/game-server-restore';
import { volumesOf } from '../../../api/backup/scope';
import { storedErrorsOf } from '../../../api/schema/validate';
import type { Next } from '../../../runtime/queue';
import { formatFieldError } from '../../../support/field-error';
import type { BackupContext } from '../caches';
import { deleteJobs } from '../jobs';
import { locate } from './locating';
import { DONE, fail, waitOrFail, writeStatus } from './status';
import { makeSafetyCopy, stopServer } from './stopping';
import { awaitWriting, startWriting } from './writing';

/** Each reconcile takes one step. Its status write triggers the next reconcile. */
export async function reconcileRestore(key: string, context: BackupContext): Promise<Next> {
  const restore = context.caches.restores.get(key);
  if (!restore) return DONE;
  const { metadata, status } = restore;
  if (!isUnfinished(restore)) return deleteJobs(metadata.uid, context).then(() => DONE);
  if (metadata.deletionTimestamp) return fail(restore, { reason: 'Deleted', message: 'it was deleted' }, context);
  if (status?.phase === 'Restoring' && status.job) {
    return awaitWriting(restore, { namespace: metadata.namespace, name: status.job }, context);
  }

  const [error] = storedErrorsOf(GameServerRestores, restore);
  if (error) return fail(restore, { reason: 'InvalidSpec', message: formatFieldError(error) }, context);
  const config = context.caches.configFor(restore);
  if (!status || status.phase === 'Pending') {
    if (!('reason' in config)) return writeStatus(restore, { phase: 'Pending' }, 'waiting for its turn', context);
    return waitOrFail(restore, config, metadata.creationTimestamp, context);
  }
  if ('reason' in config) return fail(restore, config, context);
  if (status.phase === 'Locating') return locate(restore, config, context);
  // The safety copy uses the current settings, and must include every volume that is replaced.
  const dropped = status.volumes?.find((volume) => !volumesOf(config.set.spec).includes(volume));
  if (dropped) {
    const message = `volume ${dropped} was taken out of the set's backups meanwhile; restore again`;
    return fail(restore, { reason: 'SettingsChanged', message }, context);
  }
  if (status.phase === 'Stopping') return stopServer(restore, config, context);
  if (status.phase === 'Saving') return makeSafetyCopy(restore, context);
  return status.phase === 'Queued' ? DONE : startWriting(restore, config, context);
}
