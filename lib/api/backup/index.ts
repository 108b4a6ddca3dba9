import type { ResourceRequirements } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import type { IdSet } from '../../support/id-set';
import type { Condition } from '../kubernetes/conditions';
import { parseServerName } from '../kubernetes/names';
import { Pods } from '../kubernetes/resources';
import { may } from '../platform/process';
import { count, optional, text, verbatim } from '../schema/fields';

export const DEFAULT_RESTIC_IMAGE = 'docker.io/restic/restic:0.18.1';
export const DEFAULT_TIMEOUT_SECONDS = 3600;
export const DEFAULT_MAX_JOBS = 10;
export const DEFAULT_CHECK_SCHEDULE = '0 6 * * *';
/** Where a Job mounts the volumes. */
export const VOLUMES_PATH = '/world';
export const DEFAULT_RETENTION: Retention = { last: 3, daily: 7, weekly: 4 };

const command = z.array(text).min(1).max(100);
const newestOf = (period: string): z.ZodOptional<typeof count> =>
  optional(count, `Keeps the newest backup of each of the last so many ${period} that have one.`);

const retention = z.strictObject({
  last: optional(count, 'Keeps so many of the newest backups.'),
  hourly: newestOf('hours'),
  daily: newestOf('days'),
  weekly: newestOf('weeks'),
  monthly: newestOf('months'),
});
export type Retention = z.infer<typeof retention>;

export const backupSettings = z.strictObject({
  repositorySecret: text
    .min(1)
    .max(253)
    .describe("The Secret with restic's environment: RESTIC_REPOSITORY, RESTIC_PASSWORD and the store's keys."),
  schedule: optional(text.max(200), 'Five cron fields, such as "0 4 * * *". Default: only on demand.'),
  checkSchedule: optional(
    text.max(200),
    `When to check the repository for damage. Default "${DEFAULT_CHECK_SCHEDULE}".`,
  ),
  timeZone: optional(text.max(100), "The schedules' time zone, such as Europe/Berlin. Default UTC."),
  retention: optional(retention, "Which of a server's backups to keep. Default: last 3, daily 7, weekly 4."),
  volumes: optional(z.array(text).min(1), 'The claim templates to back up, by name. Default: all.'),
  exclude: optional(
    z.array(text.min(1).max(300)).max(100),
    'Paths that backups leave out and restores leave in place: from the top of each volume, or absolute in the game container. * and ** are wildcards.',
  ),
  before: optional(command, 'Run in the game container before a backup, to flush and pause saving. No shell is added.'),
  after: optional(command, 'Run in the game container after a backup, whatever its result.'),
  container: optional(text, 'The game container. Default: the first.'),
  image: optional(text.min(1), `An image with restic 0.14 or later and busybox. Default ${DEFAULT_RESTIC_IMAGE}.`),
  runAs: optional(
    z.enum(['Root', 'Game']),
    'Who the Jobs run as. Default: Root, or Game where the namespace enforces the restricted Pod Security level.',
  ),
  serviceAccountName: optional(text.min(1), "The Jobs' service account, for a store that takes a workload identity."),
  resources: optional(verbatim<ResourceRequirements>(), "The Jobs' requests and limits. Default: none."),
  timeoutSeconds: optional(count.min(1), 'Longest run of one Job. Default 3600.'),
});
export type BackupSettings = z.infer<typeof backupSettings>;

/** Names a server, which is its set's name and its id. */
export const serverName = text
  .max(63)
  .regex(
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?-(0|[1-9][0-9]{0,8})$/,
    'must be the name of a server with its id, such as survival-0',
  );

/** For a name that the schema has checked. Any other, as in a label edited by hand, has an id that matches no server. */
export function splitServerName(server: string): { set: string; id: number } {
  return parseServerName(server) ?? { set: server, id: NaN };
}

export const IS_FIXED = 'cannot be changed; make a new object instead';

export const BackupLabel = {
  /** On Jobs and their pods: what the Job does. */
  task: 'shardkit.dev/backup-task',
  /** On Jobs and their pods: the server whose volumes they mount. */
  world: 'shardkit.dev/world',
  /** On a claim, from before a restore first writes to it until one succeeds: its server, which is held meanwhile. */
  halfRestored: 'shardkit.dev/half-restored',
} as const;

export const BackupAnnotation = {
  /** On a half-restored claim: the UID of the first restore that wrote to it. */
  markedBy: 'shardkit.dev/half-restored-by',
  /** On a claim that a restore filled from another world: that world's id. */
  origin: 'shardkit.dev/world-origin',
  /** On a claim: the id of the last restore from a manifest that filled it. */
  restoredBy: 'shardkit.dev/restored-by',
  /** On a claim: the size of the snapshot that last filled it. */
  restoredBytes: 'shardkit.dev/restored-bytes',
  /** On a backup that is empty or has shrunk: `true` says that the size is intended. */
  sizeAccepted: 'shardkit.dev/size-accepted',
} as const;

/** On a backup, until its `after` command has run. */
export const AFTER_FINALIZER = 'shardkit.dev/after-backup';

/** What `before` and `after` need, in the set's namespace alone. A WebSocket is a `get`, and on newer clusters both. */
export const COMMAND_RIGHT = may(['get', 'create'], Pods, { subresource: 'exec' });

/** What backups and restores mean for a set. The keys are those of sets. */
export interface SetBackupState {
  /** Ids that must have no pod, because a restore is writing their volumes or left them half-written. */
  held(key: string): IdSet;
  conditions(key: string): Condition[];
  onChange(handler: (key: string) => void): void;
}

/** Whether a backup, a restore or a check has yet to end. */
export function isUnfinished({ status }: { readonly status?: { readonly phase: string } | undefined }): boolean {
  return status?.phase !== 'Succeeded' && status?.phase !== 'Failed';
}
