// The Locating phase. It runs before the server stops, so that a wrong password, a wrong name or a damaged backup
// interrupts no game.
import { BackupAnnotation, splitServerName } from '../../../api/backup';
import { GameServerRestores as Restores } from '../../../api/backup/game-server-restore';
import { excludesOf, volumesOf } from '../../../api/backup/scope';
import { keyOf, type Ref } from '../../../api/kubernetes/object';
import { controllerReference } from '../../../api/kubernetes/ownership';
import { Pods } from '../../../api/kubernetes/resources';
import type { Next } from '../../../runtime/queue';
import { requeueAt } from '../../../runtime/requeue';
import { idsOf } from '../../game-server-set/policy/scaling';
import type { BackupConfig, BackupContext } from '../caches';
import { claimOwnershipProblem, mountableClaims, readClaims } from '../claims';
import { createJob, deleteJobs, readJobState, readListing } from '../jobs';
import { jobNameOf } from '../policy/job';
import type { JobReport } from '../policy/job-state';
import { chooseSnapshot, otherWorldCause, type RestoreTarget } from '../policy/snapshot-choice';
import { completeSnapshots, snapshotOf } from '../policy/snapshots';
import { listTask, type Restore, serverKeyOf, verifyTask } from '../policy/tasks';
import { worldIdOfClaims } from '../policy/world-id';
import { fail, waitOrFail, writeStatus } from './status';
import { restoreJobRequest } from './writing';

/** Runs one Job that lists the snapshots, and then another that reads all of the chosen snapshot. */
export async function locate(restore: Restore, config: BackupConfig, context: BackupContext): Promise<Next> {
  const { metadata, spec, status } = restore;
  const isChosen = !!status?.snapshot;
  const job = { namespace: metadata.namespace, name: jobNameOf(isChosen ? 'verify' : 'list', metadata) };
  if (status?.job !== job.name) return (isChosen ? startVerifying : startListing)(restore, config, context);

  const jobState = await readJobState(job, context);
  if (jobState.state === 'running') return requeueAt(jobState.requeueAtMs, context.clock);
  if (jobState.state === 'failed') {
    return fail(restore, jobState.cause.reason === 'NotEmpty' ? otherWorldCause(restore) : jobState.cause, context);
  }
  const volumes = [...(jobState.report.volume ?? [])];
  if (!isChosen) await choose(restore, config, { job, report: jobState.report }, context);
  else if (volumes.length > 0) {
    await writeStatus(restore, { phase: 'Stopping', volumes, job: undefined }, `stopping ${spec.server}`, context);
  } else await fail(restore, { reason: 'ResultLost', message: `the pod of Job ${job.name} was deleted` }, context);
  await deleteJobs(metadata.uid, context);
  return { on: 'change' };
}

async function startListing(restore: Restore, config: BackupConfig, context: BackupContext): Promise<Next> {
  const { caches } = context;
  const { server, from } = restore.spec;
  const workload = caches.workloads.get(keyOf(config.set.metadata));
  const isWanted = workload && idsOf(workload.spec).running.has(splitServerName(server).id);
  const claims = await readClaims(config, server, context);
  const foreign = claimOwnershipProblem(config, server, claims, context);
  if (foreign) return fail(restore, foreign, context);
  if (!isWanted && !claims[0]) {
    const message = `the set has no server ${server} and no volume for it; scale the set, or check the id`;
    return waitOrFail(restore, { reason: 'NoSuchServer', message }, restore.status!.startTime!, context);
  }

  const check = await createJob(
    { ...restoreJobRequest(restore, config, volumesOf(config.set.spec)), dryRun: true },
    config,
    context,
  );
  const record = from ? caches.backups.get(keyOf({ namespace: restore.metadata.namespace, name: from })) : undefined;
  const task = listTask(restore, record && snapshotOf(record));
  const owner = controllerReference(Restores, restore);
  const job = typeof check === 'string' ? await createJob({ task, owner }, config, context) : check;
  if (typeof job !== 'string') return fail(restore, job, context);
  return writeStatus(restore, { phase: 'Locating', job }, 'looking for the backup', context);
}

async function choose(
  restore: Restore,
  config: BackupConfig,
  { job, report }: { job: Ref; report: JobReport },
  context: BackupContext,
): Promise<Next> {
  const listed = await readListing(job, report, context);
  if ('reason' in listed) return fail(restore, listed, context);
  const target = await targetOf(restore, config, context);
  const records = context.caches.backupsIn.get(restore.metadata.namespace ?? '');
  const choice = chooseSnapshot({ restore, target, records, snapshots: completeSnapshots(listed, records) });
  if ('reason' in choice) return fail(restore, choice, context);

  const { id, time, world, excludes, sizeBytes } = choice.snapshot;
  const found = {
    snapshot: id,
    snapshotTime: time,
    sizeBytes,
    excludes: [...excludes],
    origin: world === target.world ? undefined : world,
    onlyIfEmpty: choice.onlyIfEmpty || undefined,
  };
  return writeStatus(restore, { ...found, phase: 'Locating', job: undefined }, `found the backup of ${time}`, context);
}

async function targetOf(restore: Restore, config: BackupConfig, context: BackupContext): Promise<RestoreTarget> {
  const claims = await readClaims(config, restore.spec.server, context);
  const annotation = (key: string): string | undefined =>
    claims.map((claim) => claim?.metadata.annotations?.[key]).find(Boolean);
  return {
    world: worldIdOfClaims(claims),
    hasClaims: claims.some(Boolean),
    origin: annotation(BackupAnnotation.origin),
    restoredBy: annotation(BackupAnnotation.restoredBy),
    halfRestored: context.caches.halfRestoredClaimsOf(serverKeyOf(restore)).length > 0,
  };
}

async function startVerifying(restore: Restore, config: BackupConfig, context: BackupContext): Promise<Next> {
  const { metadata, spec, status } = restore;
  const server = status?.onlyIfEmpty ? spec.server : undefined;
  const pod = server ? await context.kube.get(Pods, { namespace: metadata.namespace, name: server }) : undefined;
  if (server && 'reason' in (await mountableClaims(config, { server, pod }, context))) {
    return fail(restore, otherWorldCause(restore), context);
  }
  const task = verifyTask(restore, volumesOf(config.set.spec), excludesOf(config.set.spec));
  const owner = controllerReference(Restores, restore);
  const job = await createJob({ task, owner, server, pod }, config, context);
  if (typeof job !== 'string') return fail(restore, job, context);
  return writeStatus(
    restore,
    { phase: 'Locating', job },
    `reading all of the backup of ${status?.snapshotTime}`,
    context,
  );
}
