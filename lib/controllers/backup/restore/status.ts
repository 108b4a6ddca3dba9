import { BackupAnnotation } from '../../../api/backup';
import { type Cause, timestamp } from '../../../api/kubernetes/conditions';
import { GameServerRestores as Restores, type RestoreStatus } from '../../../api/backup/game-server-restore';
import { halfRestoredAdvice } from '../policy/holds';
import { START_PATIENCE_MS } from '../policy/outcome';
import { advanced } from '../policy/status';
import { type Restore, worldKeyOf } from '../policy/tasks';
import { at } from '../../../runtime/next';
import type { Next } from '../../../runtime/queue';
import type { Claim, Context } from '../caches';
import { checkAfter } from '../checks';

export const DONE: Next = { on: 'change' };

export async function write(
  restore: Restore,
  change: Partial<RestoreStatus> & Pick<RestoreStatus, 'phase'>,
  cause: Cause | string,
  { kube, clock }: Context,
): Promise<Next> {
  await kube.writeStatus(Restores, restore, advanced<RestoreStatus>(restore, change, cause, clock.now()));
  return DONE;
}

/**
 * Waits a limited time for something missing, and then fails. A set may be applied shortly after its restore, but a
 * forgotten restore must not overwrite the world of a set that is created much later.
 */
export async function waitBriefly(restore: Restore, cause: Cause, since: string, context: Context): Promise<Next> {
  const untilMs = Date.parse(since) + START_PATIENCE_MS;
  if (context.clock.now() >= untilMs) return fail(restore, cause, context);
  await write(restore, { phase: restore.status?.phase ?? 'Pending' }, cause, context);
  return at(untilMs, context.clock);
}

function adviceOn(restore: Restore, { caches }: Context): string | undefined {
  if (caches.marksOn(worldKeyOf(restore)).length === 0) return undefined;
  return halfRestoredAdvice(restore.spec.server, restore.metadata.namespace);
}

export async function succeed(restore: Restore, context: Context): Promise<Next> {
  const { snapshot = '', snapshotTime } = restore.status!;
  const message = `restored snapshot ${snapshot.slice(0, 8)} of ${snapshotTime}`;
  const end = { phase: 'Succeeded', job: undefined, completionTime: timestamp(context.clock.now()) } as const;
  await write(restore, end, [message, adviceOn(restore, context)].filter(Boolean).join('. '), context);
  context.events.normal(Restores, restore, 'Restored', message);
  return DONE;
}

export async function fail(restore: Restore, cause: Cause, context: Context): Promise<Next> {
  await checkAfter(cause, restore, context.caches.planFor(restore), context);
  const advice = adviceOn(restore, context);
  const copy = restore.status?.safetyCopy;
  const isOwnMark = ({ metadata }: Claim): boolean =>
    metadata.annotations?.[BackupAnnotation.markedBy] === restore.metadata.uid;
  const undo =
    copy && context.caches.marksOn(worldKeyOf(restore)).some(isOwnMark)
      ? `. The world as it was is backup ${copy}`
      : '';
  const message = `${cause.message}. ${advice ?? 'The world is untouched'}${undo}`;
  const end = { phase: 'Failed', job: undefined, completionTime: timestamp(context.clock.now()) } as const;
  await write(restore, end, { reason: cause.reason, message }, context);
  context.events.warning(Restores, restore, cause.reason, message);
  return DONE;
}
