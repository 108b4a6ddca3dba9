import { refOf } from '../../api/kubernetes/object';
import type { Metrics } from '../../runtime/metrics';
import type { BackupCaches } from './caches';
import { REPOSITORY_STATES } from './policy/checks';
import { isRegular, isRestorable, newestFirst, takenAtMs } from './policy/retention';
import { BACKUP_STATES } from './policy/schedule';
import type { Backup } from './policy/tasks';
import type { SetBackupHealth } from './schedules';

const NEWEST_BACKUP_GAUGES: [string, string, (backup: Backup) => number][] = [
  [
    'shardkit_backup_last_success_timestamp_seconds',
    "When a server's newest backup was taken.",
    (one) => takenAtMs(one) / 1000,
  ],
  [
    'shardkit_backup_size_bytes',
    "Size of the files in a server's newest backup.",
    ({ status }) => status?.sizeBytes ?? 0,
  ],
];

export function registerBackupMetrics(
  metrics: Metrics,
  caches: BackupCaches,
  health: ReadonlyMap<string, SetBackupHealth>,
  halfRestored: (setKey: string) => readonly string[],
): void {
  const labelsOf = (key: string): { gssName: string; gssNs: string } => {
    const { name, namespace = '' } = refOf(key);
    return { gssName: name, gssNs: namespace };
  };
  const labels = ['gssName', 'gssNs'] as const;

  metrics.collect(
    { name: 'shardkit_backup_servers', help: 'Servers by how their backups stand.', labels: [...labels, 'state'] },
    () =>
      [...health].flatMap(([key, { servers: serverHealth }]) =>
        BACKUP_STATES.map((state) => ({
          labels: { ...labelsOf(key), state },
          value: serverHealth.filter((server) => server.state === state).length,
        })),
      ),
  );
  metrics.collect(
    {
      name: 'shardkit_backup_repository',
      help: "1 for the state of a set's repository.",
      labels: [...labels, 'state'],
    },
    () =>
      [...health].flatMap(([key, { repository }]) =>
        REPOSITORY_STATES.map((state) => ({
          labels: { ...labelsOf(key), state },
          value: Number(repository === state),
        })),
      ),
  );
  metrics.collect(
    { name: 'shardkit_half_restored_servers', help: 'Servers that a failed restore keeps stopped.', labels },
    () =>
      [...new Set([...health.keys(), ...caches.halfRestoredBySet.keys()])].map((key) => ({
        labels: labelsOf(key),
        value: halfRestored(key).length,
      })),
  );
  for (const [name, help, valueOf] of NEWEST_BACKUP_GAUGES) {
    metrics.collect({ name, help, labels: [...labels, 'gsName'] }, () =>
      [...health.keys()].flatMap((key) => {
        const good = caches.backupsOfSet.get(key).filter((one) => isRegular(one) && isRestorable(one));
        const newest = new Map(
          newestFirst(good)
            .reverse()
            .map((backup) => [backup.spec.server, backup]),
        );
        return [...newest].map(([gsName, backup]) => ({
          labels: { ...labelsOf(key), gsName },
          value: valueOf(backup),
        }));
      }),
    );
  }
}
