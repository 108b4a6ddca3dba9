import { BackupAnnotation, BackupLabel } from '../../../api/backup';
import { GameServerRestores as Restores } from '../../../api/backup/game-server-restore';
import { claimNamesOf, excludesOf } from '../../../api/backup/scope';
import { keyOf, type Ref } from '../../../api/kubernetes/object';
import { controllerReference } from '../../../api/kubernetes/ownership';
import { Claims } from '../../../api/kubernetes/resources';
import type { Next } from '../../../runtime/queue';
import { requeueAt } from '../../../runtime/requeue';
import { type BackupConfig, type BackupContext, setKeyOfServer } from '../caches';
import { claimOwnershipProblem, readClaims } from '../claims';
import { createJob, type JobRequest, readJobState } from '../jobs';
import { type Restore, restoreTask, serverKeyOf } from '../policy/tasks';
import { restoreIdOf } from '../policy/world-id';
import { DONE, fail, succeed, writeStatus } from './status';
import { POLL, readObstacleToWriting } from './stopping';

export function restoreJobRequest(
  restore: Restore,
  { set }: BackupConfig,
  volumes: readonly string[],
  saved: readonly string[] = [],
): JobRequest {
  const task = restoreTask(restore, volumes, [...excludesOf(set.spec), ...saved]);
  return { task, owner: controllerReference(Restores, restore), server: restore.spec.server };
}

export async function startWriting(restore: Restore, config: BackupConfig, context: BackupContext): Promise<Next> {
  const { caches, kube } = context;
  const { metadata, spec } = restore;
  const { volumes = [], safetyCopy } = restore.status ?? {};
  const obstacle = await readObstacleToWriting(restore, config, context);
  if (obstacle) return writeStatus(restore, { phase: 'Restoring' }, obstacle, context).then(() => POLL);

  const names = claimNamesOf(config.set.spec, spec.server, volumes);
  const all = await readClaims(config, spec.server, context);
  const foreign = claimOwnershipProblem(config, spec.server, all, context);
  if (foreign) return fail(restore, foreign, context);
  const claims = all.flatMap((claim) => (claim && names.includes(claim.metadata.name) ? claim : []));
  if (claims.length < names.length) {
    return fail(restore, { reason: 'NoVolume', message: `a claim of ${spec.server} was deleted` }, context);
  }
  const copy = safetyCopy ? caches.backups.get(keyOf({ ...metadata, name: safetyCopy }))?.status : undefined;
  if (safetyCopy && !claims.every((claim) => copy?.claimUids?.includes(claim.metadata.uid))) {
    const message = `the safety copy was deleted meanwhile, or a claim of ${spec.server} was replaced; restore again`;
    return fail(restore, { reason: 'SettingsChanged', message }, context);
  }

  // The label is on the claim, so it outlives this restore, the set and the manager, and is deleted with the volume.
  const labels = { [BackupLabel.halfRestored]: spec.server };
  const annotations = { [BackupAnnotation.markedBy]: metadata.uid };
  for (const claim of claims) {
    if (claim.metadata.labels?.[BackupLabel.halfRestored] === spec.server) continue;
    await kube.patchIfUnchanged(Claims, claim, { metadata: { labels, annotations } });
  }
  // If the restore was deleted before the claims were labelled, its hold has lapsed and the server may be starting.
  if (caches.restores.get(keyOf(metadata))?.metadata.uid !== metadata.uid) return DONE;
  const job = await createJob(restoreJobRequest(restore, config, volumes, copy?.excludes), config, context);
  if (typeof job === 'string') return writeStatus(restore, { phase: 'Restoring', job }, 'replacing the world', context);
  // An earlier reconcile may have created the Job: a quota refuses a create before the name conflict is detected.
  if (!caches.jobsOf.get(metadata.uid).some((one) => one.metadata.labels?.[BackupLabel.task] === 'restore')) {
    await clearHalfRestored(restore, 'untouched', context);
  }
  return fail(restore, job, context);
}

export async function awaitWriting(restore: Restore, job: Ref, context: BackupContext): Promise<Next> {
  const jobState = await readJobState(job, context);
  if (jobState.state === 'running') {
    await writeStatus(restore, { phase: 'Restoring' }, `replacing the world: ${jobState.message}`, context);
    return requeueAt(jobState.requeueAtMs, context.clock);
  }
  if (jobState.state === 'failed') {
    if (jobState.report.untouched) await clearHalfRestored(restore, 'untouched', context);
    return fail(restore, jobState.cause, context);
  }
  await clearHalfRestored(restore, 'restored', context);
  return succeed(restore, context);
}

/** Removes the half-restored label. If nothing was written, a label from an earlier restore stays. */
async function clearHalfRestored(
  restore: Restore,
  result: 'untouched' | 'restored',
  { caches, kube }: BackupContext,
): Promise<void> {
  const { metadata, spec, status } = restore;
  const record = {
    [BackupAnnotation.origin]: status?.origin,
    [BackupAnnotation.restoredBy]: restoreIdOf(restore),
    [BackupAnnotation.restoredBytes]: status?.sizeBytes?.toString() ?? null,
  };
  const annotations = { [BackupAnnotation.markedBy]: null, ...(result === 'restored' && record) };
  const patch = { metadata: { labels: { [BackupLabel.halfRestored]: null }, annotations } };
  const set = caches.sets.get(setKeyOfServer(serverKeyOf(restore)));
  for (const name of claimNamesOf(set?.spec ?? {}, spec.server, status?.volumes)) {
    const claim = await kube.get(Claims, { namespace: metadata.namespace, name });
    const isOwn = claim?.metadata.annotations?.[BackupAnnotation.markedBy] === metadata.uid;
    if (claim && (isOwn || result === 'restored')) await kube.patchIfUnchanged(Claims, claim, patch);
  }
}
