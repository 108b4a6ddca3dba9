import { BackupAnnotation } from '../../../api/backup';
import type { BackupStatus } from '../../../api/backup/game-server-backup';
import type { Cause } from '../../../api/kubernetes/conditions';
import { counted } from '../../../support/wording';
import { formatSize } from './status';
import type { Backup } from './tasks';

type Size = Pick<BackupStatus, 'sizeBytes' | 'volumes'>;

/** A fall in size over several backups counts as one fall if they lie within this time. */
const WINDOW_MS = 86_400_000;

export function hasShrunk(now: number, before: number): boolean {
  return now < before / 2;
}

export function isAccepted({ metadata }: Backup): boolean {
  return metadata.annotations?.[BackupAnnotation.sizeAccepted] === 'true';
}

/** Whether the backup is empty or has shrunk sharply, and nobody has accepted its size. */
export function isSuspect(backup: Backup): boolean {
  return !!backup.status?.shrunk && !isAccepted(backup);
}

/** The backups, none of them suspect, to compare a new size with. Both `backups` and the result are newest first. */
export function sizeBaselines(backups: readonly Backup[], withinMs: number): Backup[] {
  // A record of format version 1 has no world id, and its size was never checked, so ignore an empty one.
  const trusted = backups.filter((one) => !isSuspect(one) && (one.status?.sizeBytes || one.status?.world));
  const timeOf = (one: Backup | undefined): number => Date.parse(one?.status?.startTime ?? '');
  const sinceAccepted = trusted.slice(0, trusted.findIndex(isAccepted) + 1 || undefined);
  return sinceAccepted.filter((one) => timeOf(trusted[0]) - timeOf(one) <= withinMs);
}

/**
 * Describes a sharp fall in size, as text to follow the word "holds". A game's own files can outweigh its world, so
 * each volume's bytes and number of files are compared too.
 */
function describeShrinkage(now: Size, before: Size): string | undefined {
  const inBytes = (is = 0, was = 0, where = ''): string | undefined =>
    hasShrunk(is, was) ? `${formatSize(is)}${where}, down from ${formatSize(was)}` : undefined;
  const ofVolumes = (before.volumes ?? []).map((was) => {
    const [is, where] = [now.volumes?.find(({ name }) => name === was.name), ` on volume ${was.name}`];
    if (!is) return undefined;
    const inFiles = hasShrunk(is.files, was.files)
      ? `${counted(is.files, 'file')}${where}, down from ${was.files}`
      : undefined;
    return inBytes(is.bytes, was.bytes, where) ?? inFiles;
  });
  return [inBytes(now.sizeBytes, before.sizeBytes), ...ofVolumes].find(Boolean);
}

/**
 * How a new backup compares with the earlier ones that are not suspect. `earlier` are its world's restorable backups,
 * newest first. A world that has none is compared with the snapshot that it was restored from, if any.
 */
export function shrinkageOf(size: Size, earlier: readonly Backup[], restoredBytes?: number): BackupStatus['shrunk'] {
  const baselines = sizeBaselines(earlier, WINDOW_MS);
  const before = baselines.find(({ status }) => describeShrinkage(size, status ?? {}));
  if (before) return { before: before.metadata.name, fall: describeShrinkage(size, before.status ?? {}) };
  if (baselines.length > 0) return undefined;
  const fall = describeShrinkage(size, { sizeBytes: restoredBytes });
  return fall || !size.sizeBytes ? { fall } : undefined;
}

export function shrinkageCause({ metadata: { name, namespace }, spec: { server }, status }: Backup): Cause {
  const { sizeBytes, shrunk: { before, fall } = {} } = status ?? {};
  const reason = sizeBytes ? 'BackupShrank' : 'BackupEmpty';
  const accept = `If that is meant, run "shardkit backup ${server} -n ${namespace} --accept-size"`;
  if (!before)
    return { reason, message: `backup ${name} ${fall ? `holds ${fall} when it was restored` : 'is empty'}. ${accept}` };
  const undo = `if not, "shardkit restore ${server} -n ${namespace} --from ${before}"`;
  return { reason, message: `backup ${name} holds ${fall} in ${before}, which is kept. ${accept}; ${undo}` };
}
