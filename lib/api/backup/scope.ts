// Which of a server's files its backups hold.
import type { Container, PodSpec, VolumeMount } from 'kubernetes-types/core/v1';
import { quoted } from '../../support/wording';
import type { GameServerSetSpec } from '../game-server-set/schema';
import { claimNameOf, persistentVolumesOf } from '../game-server-set/server-volumes';
import type { BackupSettings } from './index';

export function volumesOf(spec: GameServerSetSpec): string[] {
  return persistentVolumesOf(spec).filter((name) => spec.shardkit?.backup?.volumes?.includes(name) ?? true);
}

export function claimNamesOf(spec: GameServerSetSpec, server: string, volumes = volumesOf(spec)): string[] {
  return volumes.map((volume) => claimNameOf(spec, volume, server));
}

/** Whether a server still runs on a claim that a restore has marked. A set that is missing may come back. */
export function usesClaim(spec: GameServerSetSpec | undefined, server: string, claim: string): boolean {
  return !spec || claimNamesOf(spec, server, persistentVolumesOf(spec)).includes(claim);
}

export function gameContainerOf(game: PodSpec | undefined, settings: BackupSettings): Container | undefined {
  return [game?.containers ?? []].flat().find((one) => one?.name === (settings.container ?? one?.name));
}

/** Restic's pattern, from the folder that holds the volumes, or what is wrong with the entry. */
export type Exclusion = { readonly pattern: string } | { readonly problem: string };

/** One for each entry of `exclude`. */
export function exclusionsOf(spec: GameServerSetSpec): Exclusion[] {
  const settings = spec.shardkit?.backup;
  if (!settings?.exclude) return [];
  const mounts = [gameContainerOf(spec.gameServerTemplate?.spec, settings)?.volumeMounts ?? []].flat();
  const backedUp = mounts.filter((mount) => volumesOf(spec).includes(mount?.name));
  return settings.exclude.map((entry) => exclusionOf(entry, backedUp));
}

export function excludesOf(spec: GameServerSetSpec): string[] {
  return exclusionsOf(spec).flatMap((exclusion) => ('pattern' in exclusion ? exclusion.pattern : []));
}

const segmentsOf = (path: string | undefined): string[] =>
  String(path ?? '')
    .split('/')
    .filter((one) => one !== '' && one !== '.');

/**
 * Reads an entry of `exclude`. A relative path starts at the top of each volume, and an absolute one is a path in the
 * game container, whose `mounts` of backed-up volumes are given.
 */
function exclusionOf(entry: string, mounts: readonly VolumeMount[]): Exclusion {
  const wrong = (rule: string): Exclusion => ({ problem: `${rule}, got ${quoted(entry)}` });
  // A restore must match these exactly as restic does, or it would remove files that no backup holds.
  if (/^!|[?[\]\\\p{Cc}]|^\s|\s$/u.test(entry)) return wrong('must be a path, in which only * and ** are special');
  let path = segmentsOf(entry);
  if (path.includes('..')) return wrong('must not hold ".."');
  while (path.at(-1) === '**') path.pop();

  let top = ['*'];
  if (entry.startsWith('/')) {
    const [mount] = mounts
      .filter(({ mountPath }) => segmentsOf(mountPath).every((segment, index) => segment === path[index]))
      .sort((a, b) => segmentsOf(b.mountPath).length - segmentsOf(a.mountPath).length);
    if (!mount || mount.subPathExpr) {
      const places = mounts.flatMap(({ mountPath, subPathExpr }) => (subPathExpr ? [] : `be under ${mountPath}, or `));
      return wrong(`must ${places.join('')}have no leading "/" and start at the top of the volume`);
    }
    top = [mount.name];
    path = [...segmentsOf(mount.subPath), ...path.slice(segmentsOf(mount.mountPath).length)];
  }
  if (path.every((segment) => /^\*+$/.test(segment))) return wrong('would leave a whole volume out; name a part of it');
  return { pattern: [...top, ...path].join('/') };
}
