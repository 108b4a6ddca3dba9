import { BackupLabel } from '../../api/backup';
import { type BackupStatus, GameServerBackups } from '../../api/backup/game-server-backup';
import { GameServerRestores, type RestoreStatus } from '../../api/backup/game-server-restore';
import { type CheckStatus, RepositoryChecks } from '../../api/backup/repository-check';
import { timestamp } from '../../api/kubernetes/conditions';
import { keyOf } from '../../api/kubernetes/object';
import type { BackupContext } from './caches';
import { type BackupWork, nextToAdmit } from './policy/admission';
import { jobStateOf } from './policy/job-state';
import { nextStatus } from './policy/status';
import { type Backup, type Check, type Restore, serverKeyOf } from './policy/tasks';

type OpenWork = BackupWork & { readonly object: Backup | Restore | Check; readonly secret: string | undefined };

/** The backups, restores and checks that have not ended. One with no status is not validated yet, and is left out. */
export function openWork({ caches }: BackupContext): OpenWork[] {
  const { backups, restores, checks } = caches.open();
  const describe = (
    object: OpenWork['object'],
    kind: BackupWork['kind'],
    server?: string,
    mayInitialise?: boolean,
  ): OpenWork[] => {
    if (!object.status) return [];
    const { namespace, creationTimestamp } = object.metadata;
    const secret = caches.secretOf(object);
    const repository = secret && keyOf({ namespace, name: secret });
    const [subject, createdMs] = [server ?? `${kind} ${repository}`, Date.parse(creationTimestamp)];
    return [
      { object, kind, phase: object.status.phase, exclusionKey: subject, secret, repository, createdMs, mayInitialise },
    ];
  };
  return [
    ...backups.flatMap((one) =>
      describe(one, one.spec.safetyCopy ? 'safety-copy' : 'backup', serverKeyOf(one), one.status?.mayInitialise),
    ),
    ...restores.flatMap((one) => describe(one, 'restore', serverKeyOf(one))),
    ...checks.flatMap((one) => describe(one, one.spec.listOnly ? 'list' : 'check')),
  ];
}

/** The repositories that a Job is pruning. */
export function repositoriesBeingPruned({ caches, clock }: BackupContext): Set<string> {
  const jobs = caches.jobs
    .values()
    .filter(({ metadata }) => metadata.labels?.[BackupLabel.task] === 'prune')
    .filter((job) => jobStateOf(job, caches.podsOf.get(job.metadata.uid), clock.now()).state === 'running');
  return new Set(
    jobs.map(({ metadata: { namespace }, spec }) =>
      keyOf({ namespace, name: spec?.template.spec?.containers[0]?.envFrom?.[0]?.secretRef?.name ?? '' }),
    ),
  );
}

/** Starts the next backup, restore or check. Returns whether there was one. */
export async function admitNext(maxJobs: number, context: BackupContext): Promise<boolean> {
  const { kube, clock } = context;
  const admission = nextToAdmit(openWork(context), { maxJobs, pruning: repositoriesBeingPruned(context) });
  if (!admission) return false;
  const { work, mayInitialise } = admission;
  const nowMs = clock.now();
  const start = { startTime: timestamp(nowMs), repositorySecret: work.secret };
  if (work.kind === 'restore') {
    const restore = work.object as Restore;
    const copy = restore.status?.safetyCopy;
    const [change, message] =
      work.phase === 'Pending'
        ? [{ ...start, phase: 'Locating' } as const, 'looking for the backup']
        : copy
          ? [{ phase: 'Saving' } as const, `saving the present world as ${copy}`]
          : [{ phase: 'Restoring' } as const, 'replacing the world'];
    await kube.writeStatus(GameServerRestores, restore, nextStatus<RestoreStatus>(restore, change, message, nowMs));
  } else if (work.kind === 'list' || work.kind === 'check') {
    const check = work.object as Check;
    const status = nextStatus<CheckStatus>(check, { ...start, phase: 'Running' }, 'starting', nowMs);
    await kube.writeStatus(RepositoryChecks, check, status);
  } else {
    const backup = work.object as Backup;
    const status = nextStatus<BackupStatus>(backup, { ...start, mayInitialise, phase: 'Running' }, 'starting', nowMs);
    await kube.writeStatus(GameServerBackups, backup, status);
  }
  return true;
}
