import { isOpen, type Retention } from '../../api/backup';
import type { Backup } from './tasks';

/** Of safety copies, of failed backups, and of earlier volumes. */
const OTHERS_KEPT = 3;
const DAY_MS = 86_400_000;

/** In UTC. The epoch was a Thursday, and weeks start on Monday. */
const PERIODS: Record<keyof Retention, (timeMs: number, index: number) => number | string> = {
  last: (_, index) => index,
  hourly: (timeMs) => Math.floor(timeMs / 3_600_000),
  daily: (timeMs) => Math.floor(timeMs / DAY_MS),
  weekly: (timeMs) => Math.floor((timeMs / DAY_MS + 3) / 7),
  monthly: (timeMs) => new Date(timeMs).toISOString().slice(0, 7),
};

export function takenAtMs({ metadata, status }: Backup): number {
  return Date.parse(status?.startTime ?? metadata.creationTimestamp);
}

export function newestFirst(backups: readonly Backup[]): Backup[] {
  return [...backups].sort((a, b) => takenAtMs(b) - takenAtMs(a) || (a.metadata.name < b.metadata.name ? 1 : -1));
}

/** One server's backups that are no longer kept. Only newer backups push one out, never its age. */
export function expired(backups: readonly Backup[], retention: Retention): Backup[] {
  const ended = newestFirst(backups.filter((backup) => !isOpen(backup)));
  const good = ended.filter(({ spec, status }) => status?.snapshot && !spec.safetyCopy);
  const kept = new Set([
    ...newestOfEachVolume(good).slice(0, 1 + OTHERS_KEPT),
    ...ended.filter(({ spec, status }) => status?.snapshot && spec.safetyCopy).slice(0, OTHERS_KEPT),
    ...ended.filter(({ status }) => !status?.snapshot).slice(0, OTHERS_KEPT),
  ]);
  for (const [rule, periodOf] of Object.entries(PERIODS)) {
    const seen = new Set<number | string>();
    for (const [index, backup] of good.entries()) {
      if (seen.size >= (retention[rule as keyof Retention] ?? 0)) break;
      const period = periodOf(takenAtMs(backup), index);
      if (!seen.has(period)) kept.add(backup);
      seen.add(period);
    }
  }
  return ended.filter((backup) => !kept.has(backup));
}

/** A server that loses its claim starts on an empty one, whose backups must not push out the last of the real world. */
function newestOfEachVolume(newestToOldest: readonly Backup[]): Backup[] {
  const newest = new Map<string | undefined, Backup>();
  for (const backup of newestToOldest) {
    const volumes = backup.status?.claimUids?.join();
    if (!newest.has(volumes)) newest.set(volumes, backup);
  }
  return [...newest.values()];
}

export function snapshotsOf({ status }: Backup): string[] {
  return [...(status?.snapshot ? [status.snapshot] : []), ...(status?.incompleteSnapshots ?? [])];
}
