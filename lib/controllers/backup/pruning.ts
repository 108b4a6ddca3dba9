import type { Job } from 'kubernetes-types/batch/v1';
import type { Cause } from '../../api/kubernetes/conditions';
import { GameServerBackups } from '../../api/backup/game-server-backup';
import { GameServerSets } from '../../api/game-server-set/schema';
import { controllerReference } from '../../api/kubernetes/ownership';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { jobsAmong } from './policy/admission';
import { damageAmong } from './policy/checks';
import { isRestorable, snapshotsOf } from './policy/retention';
import { type Backup, pruneTask } from './policy/tasks';
import type { Context, Plan } from './caches';
import { checkAfter } from './checks';
import { openWork, pruning } from './dispatch';
import { follow, launch, removeJobs } from './jobs';

export interface Pruned {
  readonly problem?: Cause;
  readonly nextMs: number;
}

const MOST_PER_JOB = 2000;
/** Restic treats a lock as stale after 30 minutes. A failed Job is kept until then, as the record of the failure. */
const RETRY_MS = 31 * 60_000;
const IDLE: Pruned = { nextMs: Infinity };

/**
 * Removes the snapshots of a set's expired backups, and then the GameServerBackups. Each snapshot is named by its id,
 * so one that this cluster did not make is never removed.
 */
export async function prune(
  plan: Plan,
  { backups, gone }: { backups: readonly Backup[]; gone: readonly Backup[] },
  maxJobs: number,
  context: Context,
): Promise<Pruned> {
  const { caches, kube, clock } = context;
  const { set, settings } = plan;
  const [job] = caches.jobsOf.get(set.metadata.uid);
  if (job) return settle(job, plan, backups, context);

  // Remove nothing from a damaged repository: an expired backup may be the last intact one.
  if (damageAmong(caches.checksFor(plan))) return IDLE;
  for (const { metadata } of gone.filter((backup) => snapshotsOf(backup).length === 0)) {
    await kube.delete(GameServerBackups, metadata, { uid: metadata.uid });
  }
  const isHere = ({ status }: Backup): boolean => status?.repositorySecret === settings.repositorySecret;
  const snapshots = [
    ...backups.flatMap((backup) => (isHere(backup) && backup.status?.incompleteSnapshots) || []),
    ...gone.flatMap((backup) => (isHere(backup) && isRestorable(backup) && backup.status?.snapshot) || []),
  ];
  if (snapshots.length === 0) return IDLE;

  // Pruning needs exclusive use of the repository, and a restore may have chosen one of these snapshots.
  const repository = keyOf({ namespace: set.metadata.namespace, name: settings.repositorySecret });
  const [open, others] = [openWork(context), pruning(context)];
  const isBusy = others.has(repository) || open.some((work) => work.repository === repository);
  if (isBusy || jobsAmong(open) + others.size >= maxJobs) return { nextMs: clock.now() + 10_000 };

  const task = pruneTask(snapshots.slice(0, MOST_PER_JOB));
  const made = await launch({ task, owner: controllerReference(GameServerSets, set) }, plan, context);
  return typeof made === 'string' ? IDLE : { problem: problemOf(made), nextMs: clock.now() + RETRY_MS };
}

async function settle(job: Stored<Job>, plan: Plan, backups: readonly Backup[], context: Context): Promise<Pruned> {
  const { kube, clock } = context;
  const { set } = plan;
  const outcome = await follow(job.metadata, context);
  if (outcome.state === 'running') return { nextMs: outcome.lookAgainMs };
  if (outcome.state === 'failed') {
    await checkAfter(outcome.cause, job, plan, context);
    const nextMs = Date.parse(job.metadata.creationTimestamp) + RETRY_MS;
    if (clock.now() >= nextMs) await removeJobs(set.metadata.uid, context);
    return { problem: problemOf(outcome.cause), nextMs };
  }

  const removed = new Set(job.spec?.template.spec?.containers[0]?.args);
  for (const backup of backups) {
    const { metadata, status } = backup;
    if (removed.has(status?.snapshot ?? '')) await kube.delete(GameServerBackups, metadata, { uid: metadata.uid });
    else if (status?.incompleteSnapshots?.every((id) => removed.has(id))) {
      await kube.writeStatus(GameServerBackups, backup, { ...status, incompleteSnapshots: undefined });
    }
  }
  await removeJobs(set.metadata.uid, context);
  return IDLE;
}

function problemOf({ message }: Cause): Cause {
  return { reason: 'RetentionFailed', message: `expired backups could not be removed: ${message}` };
}
