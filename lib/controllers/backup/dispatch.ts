import { BackupLabel } from '../../api/backup';
import { timestamp } from '../../api/kubernetes/conditions';
import { type BackupStatus, GameServerBackups } from '../../api/backup/game-server-backup';
import { GameServerRestores, type RestoreStatus } from '../../api/backup/game-server-restore';
import { type CheckStatus, RepositoryChecks } from '../../api/backup/repository-check';
import { keyOf } from '../../api/kubernetes/object';
import { nextTurn, type Work } from './policy/admission';
import { outcomeOf } from './policy/outcome';
import { advanced } from './policy/status';
import { type Backup, type Check, type Restore, worldKeyOf } from './policy/tasks';
import type { Context } from './caches';

type OpenWork = Work & { readonly object: Backup | Restore | Check; readonly secret: string | undefined };

/** The backups, restores and checks that have not ended. One with no status is not validated yet, and is left out. */
export function openWork({ caches }: Context): OpenWork[] {
  const { backups, restores, checks } = caches.open();
  const describe = (
    object: OpenWork['object'],
    kind: Work['kind'],
    server?: string,
    mayInitialise?: boolean,
  ): OpenWork[] => {
    if (!object.status) return [];
    const { namespace, creationTimestamp } = object.metadata;
    const secret = caches.secretOf(object);
    const repository = secret && keyOf({ namespace, name: secret });
    const [subject, createdMs] = [server ?? `${kind} ${repository}`, Date.parse(creationTimestamp)];
    return [{ object, kind, phase: object.status.phase, subject, secret, repository, createdMs, mayInitialise }];
  };
  return [
    ...backups.flatMap((one) =>
      describe(one, one.spec.safetyCopy ? 'safety-copy' : 'backup', worldKeyOf(one), one.status?.mayInitialise),
    ),
    ...restores.flatMap((one) => describe(one, 'restore', worldKeyOf(one))),
    ...checks.flatMap((one) => describe(one, one.spec.listOnly ? 'list' : 'check')),
  ];
}

/** The repositories that a Job is pruning. */
export function pruning({ caches, clock }: Context): Set<string> {
  const jobs = caches.jobs
    .values()
    .filter(({ metadata }) => metadata.labels?.[BackupLabel.task] === 'prune')
    .filter((job) => outcomeOf(job, caches.podsOf.get(job.metadata.uid), clock.now()).state === 'running');
  return new Set(
    jobs.map(({ metadata: { namespace }, spec }) =>
      keyOf({ namespace, name: spec?.template.spec?.containers[0]?.envFrom?.[0]?.secretRef?.name ?? '' }),
    ),
  );
}

/** Starts the next backup, restore or check. Returns whether there was one. */
export async function admitNext(maxJobs: number, context: Context): Promise<boolean> {
  const { kube, clock } = context;
  const turn = nextTurn(openWork(context), { maxJobs, pruning: pruning(context) });
  if (!turn) return false;
  const { work, mayInitialise } = turn;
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
    await kube.writeStatus(GameServerRestores, restore, advanced<RestoreStatus>(restore, change, message, nowMs));
  } else if (work.kind === 'list' || work.kind === 'check') {
    const check = work.object as Check;
    const status = advanced<CheckStatus>(check, { ...start, phase: 'Running' }, 'starting', nowMs);
    await kube.writeStatus(RepositoryChecks, check, status);
  } else {
    const backup = work.object as Backup;
    const status = advanced<BackupStatus>(backup, { ...start, mayInitialise, phase: 'Running' }, 'starting', nowMs);
    await kube.writeStatus(GameServerBackups, backup, status);
  }
  return true;
}
