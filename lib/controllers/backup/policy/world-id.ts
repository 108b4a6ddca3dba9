import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { createHash } from 'node:crypto';
import { BackupAnnotation } from '../../../api/backup';
import type { GameServerBackup } from '../../../api/backup/game-server-backup';
import type { GameServerRestore } from '../../../api/backup/game-server-restore';
import type { Stored } from '../../../api/kubernetes/object';

/** The world id of a snapshot that has neither a world tag nor a record. */
export const UNKNOWN_WORLD = 'unknown';

function digestOf(parts: readonly (string | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 10);
}

/** One claim's contribution to its world's id. */
export function fingerprintOf({ metadata }: { readonly metadata: ObjectMeta }): string {
  return `${metadata.uid}${metadata.annotations?.[BackupAnnotation.origin] ?? ''}`;
}

/**
 * A world's id, from the UIDs of its claims: names are reused, also across clusters, and UIDs are not. A server that
 * was restored from another world gets a new id too. Undefined while a claim is missing.
 */
export function worldIdOf(fingerprints: readonly (string | undefined)[]): string | undefined {
  return fingerprints.includes(undefined) ? undefined : digestOf([...fingerprints].sort());
}

export function worldIdOfClaims(claims: readonly ({ metadata: ObjectMeta } | undefined)[]): string | undefined {
  return worldIdOf(claims.map((claim) => claim && fingerprintOf(claim)));
}

/** A record of format version 1 has no world id, only the UIDs of the claims. */
export function worldIdOfBackup({ status }: GameServerBackup): string {
  return status?.world ?? (status?.claimUids && worldIdOf(status.claimUids)) ?? UNKNOWN_WORLD;
}

/**
 * An id that is the same wherever the restore's manifest is applied. A restore with a generated name cannot be applied
 * twice, so it needs none.
 */
export function restoreIdOf({ metadata, spec }: Stored<GameServerRestore>): string | undefined {
  return metadata.generateName ? undefined : digestOf([metadata.name, spec.server, spec.from, spec.fromServer]);
}
