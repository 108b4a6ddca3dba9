import { BackupAnnotation } from '../../../api/backup';
import { GameServerRestores as Restores, type RestoreStatus } from '../../../api/backup/game-server-restore';
import { type Cause, timestamp } from '../../../api/kubernetes/conditions';
import type { Next } from '../../../runtime/queue';
import { requeueAt } from '../../../runtime/requeue';
import type { BackupContext, Claim } from '../caches';
import { checkIfDamaged } from '../checks';
import { halfRestoredAdvice } from '../policy/holds';
import { START_TIMEOUT_MS } from '../policy/job-state';
import { nextStatus } from '../policy/status';
import { type Restore, serverKeyOf } from '../policy/tasks';

export const DONE: Next = { on: 'change' };

export async function writeStatus(
  restore: Restore,
  change: Partial<RestoreStatus> & Pick<RestoreStatus, 'phase'>,
  cause: Cause | string,
  { kube, clock }: BackupContext,
): Promise<Next> {
  await kube.writeStatus(Restores, restore, nextStatus<RestoreStatus>(restore, change, cause, clock.now()));
  return DONE;
}

/**
 * Waits a limited time for something missing, and then fails. A set may be applied shortly after its restore, but a
 * forgotten restore must not overwrite the world of a set that is created much later.
 */
export async function waitOrFail(restore: Restore, cause: Cause, since: string, context: BackupContext): Promise<Next> {
  const untilMs = Date.parse(since) + START_TIMEOUT_MS;
  if (context.clock.now() >= untilMs) return fail(restore, cause, context);
  await writeStatus(restore, { phase: restore.status?.phase ?? 'Pending' }, cause, context);
  return requeueAt(untilMs, context.clock);
}

function halfRestoredAdviceFor(restore: Restore, { caches }: BackupContext): string | undefined {
  if (caches.halfRestoredClaimsOf(serverKeyOf(restore)).length === 0) return undefined;
  return halfRestoredAdvice(restore.spec.server, restore.metadata.namespace);
}

export async function succeed(restore: Restore, context: BackupContext): Promise<Next> {
  const { snapshot = '', snapshotTime } = restore.status ?? {};
  const message = `restored snapshot ${snapshot.slice(0, 8)} of ${snapshotTime}`;
  const end = { phase: 'Succeeded', job: undefined, completionTime: timestamp(context.clock.now()) } as const;
  await writeStatus(
    restore,
    end,
    [message, halfRestoredAdviceFor(restore, context)].filter(Boolean).join('. '),
    context,
  );
  context.events.normal(Restores, restore, 'Restored', message);
  return DONE;
}

export async function fail(restore: Restore, cause: Cause, context: BackupContext): Promise<Next> {
  await checkIfDamaged(cause, restore, context.caches.configFor(restore), context);
  const advice = halfRestoredAdviceFor(restore, context);
  const copy = restore.status?.safetyCopy;
  const isOwnMark = ({ metadata }: Claim): boolean =>
    metadata.annotations?.[BackupAnnotation.markedBy] === restore.metadata.uid;
  const undo =
    copy && context.caches.halfRestoredClaimsOf(serverKeyOf(restore)).some(isOwnMark)
      ? `. The world as it was is backup ${copy}`
      : '';
  const message = `${cause.message}. ${advice ?? 'The world is untouched'}${undo}`;
  const end = { phase: 'Failed', job: undefined, completionTime: timestamp(context.clock.now()) } as const;
  await writeStatus(restore, end, { reason: cause.reason, message }, context);
  context.events.warning(Restores, restore, cause.reason, message);
  return DONE;
}
