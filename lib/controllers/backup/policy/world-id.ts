import { createHash } from 'node:crypto';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { BackupAnnotation } from '../../../api/backup';
import type { Backup, Restore } from './tasks';

/** Of snapshots that neither a tag nor a record places. */
export const UNKNOWN_WORLD = 'unknown';

function digestOf(parts: readonly (string | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 10);
}

/** What one claim adds to its world's id. */
export function fingerprintOf({ metadata }: { readonly metadata: ObjectMeta }): string {
  return `${metadata.uid}${metadata.annotations?.[BackupAnnotation.origin] ?? ''}`;
}

/**
 * Names are used again, and in other clusters; the UIDs of claims are not. A server that has been given another world's
 * files is a new world too. Undefined while a claim is missing.
 */
export function worldIdOf(fingerprints: readonly (string | undefined)[]): string | undefined {
  return fingerprints.includes(undefined) ? undefined : digestOf([...fingerprints].sort());
}

export function worldIdOfClaims(claims: readonly ({ metadata: ObjectMeta } | undefined)[]): string | undefined {
  return worldIdOf(claims.map((claim) => claim && fingerprintOf(claim)));
}

/** A record of format version 1 has only the UIDs. */
export function worldIdOfBackup({ status }: Backup): string {
  return status?.world ?? (status?.claimUids && worldIdOf(status.claimUids)) ?? UNKNOWN_WORLD;
}

/** The same for a manifest wherever it is applied. An object with a generated name cannot be applied again. */
export function restoreIdOf({ metadata, spec }: Restore): string | undefined {
  return metadata.generateName ? undefined : digestOf([metadata.name, spec.server, spec.from, spec.fromServer]);
}
