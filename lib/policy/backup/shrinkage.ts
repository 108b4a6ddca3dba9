import { BackupAnnotation } from '../../api/backup';
import type { Cause } from '../../api/conditions';
import type { BackupStatus } from '../../api/kinds/game-server-backup';
import { formatSize } from './status';
import type { Backup } from './tasks';

export function hasShrunk(bytes: number, beforeBytes: number): boolean {
  return bytes < beforeBytes / 2;
}

/** It is empty or has shrunk sharply, and nobody has said that this is meant. */
export function isSuspect({ metadata, status }: Backup): boolean {
  return !!status?.shrunk && metadata.annotations?.[BackupAnnotation.sizeAccepted] !== 'true';
}

/** How a new backup compares with the last sound one. `earlier` are its world's restorable backups, newest first. */
export function shrinkageOf(bytes: number, earlier: readonly Backup[]): BackupStatus['shrunk'] {
  // A record of format version 1 has no world, and its size was never questioned.
  const sound = earlier.find((one) => !isSuspect(one) && (one.status?.sizeBytes || one.status?.world));
  if (!sound) return bytes === 0 ? {} : undefined;
  const beforeBytes = sound.status?.sizeBytes ?? 0;
  return hasShrunk(bytes, beforeBytes) ? { before: sound.metadata.name, beforeBytes } : undefined;
}

export function shrinkageCause({ metadata: { name, namespace }, spec: { server }, status }: Backup): Cause {
  const { sizeBytes = 0, shrunk: { before, beforeBytes = 0 } = {} } = status ?? {};
  const accept = `If that is meant, run "shardkit backup ${server} -n ${namespace} --accept-size"`;
  if (!before) return { reason: 'BackupEmpty', message: `backup ${name} is empty. ${accept}` };
  const message =
    `backup ${name} holds ${formatSize(sizeBytes)}, down from ${formatSize(beforeBytes)} in ${before}, which is kept. ` +
    `${accept}; if not, "shardkit restore ${server} -n ${namespace} --from ${before}"`;
  return { reason: sizeBytes === 0 ? 'BackupEmpty' : 'BackupShrank', message };
}
