import { isOpen } from '../../../api/backup';
import { volumesOf } from '../../../api/backup/scope';
import { formatFieldError } from '../../../support/field-error';
import { GameServerRestores } from '../../../api/backup/game-server-restore';
import { storedErrorsOf } from '../../../api/schema/validate';
import type { Next } from '../../../runtime/queue';
import type { Context } from '../caches';
import { removeJobs } from '../jobs';
import { locate } from './locating';
import { DONE, fail, waitBriefly, write } from './status';
import { save, stop } from './stopping';
import { awaitWriting, startWriting } from './writing';

/** Each reconcile takes one step. Its status write triggers the next reconcile. */
export async function reconcileRestore(key: string, context: Context): Promise<Next> {
  const restore = context.caches.restores.get(key);
  if (!restore) return DONE;
  const { metadata, status } = restore;
  if (!isOpen(restore)) return removeJobs(metadata.uid, context).then(() => DONE);
  if (metadata.deletionTimestamp) return fail(restore, { reason: 'Deleted', message: 'it was deleted' }, context);
  if (status?.phase === 'Restoring' && status.job) {
    return awaitWriting(restore, { namespace: metadata.namespace, name: status.job }, context);
  }

  const [error] = storedErrorsOf(GameServerRestores, restore);
  if (error) return fail(restore, { reason: 'InvalidSpec', message: formatFieldError(error) }, context);
  const plan = context.caches.planFor(restore);
  if (!status || status.phase === 'Pending') {
    if (!('reason' in plan)) return write(restore, { phase: 'Pending' }, 'waiting for its turn', context);
    return waitBriefly(restore, plan, metadata.creationTimestamp, context);
  }
  if ('reason' in plan) return fail(restore, plan, context);
  if (status.phase === 'Locating') return locate(restore, plan, context);
  // The safety copy uses the current settings, and must include every volume that is replaced.
  const dropped = status.volumes?.find((volume) => !volumesOf(plan.set.spec).includes(volume));
  if (dropped) {
    const message = `volume ${dropped} was taken out of the set's backups meanwhile; restore again`;
    return fail(restore, { reason: 'SettingsChanged', message }, context);
  }
  if (status.phase === 'Stopping') return stop(restore, plan, context);
  if (status.phase === 'Saving') return save(restore, context);
  return status.phase === 'Queued' ? DONE : startWriting(restore, plan, context);
}
