import { BackupAnnotation, BackupLabel } from '../../../api/backup';
import { claimNamesOf, excludesOf } from '../../../api/backup/scope';
import { Claims } from '../../../api/kubernetes/resources';
import { GameServerRestores as Restores } from '../../../api/backup/game-server-restore';
import { controllerReference } from '../../../api/kubernetes/ownership';
import { keyOf, type Ref } from '../../../api/kubernetes/object';
import { type Restore, restoreTask, worldKeyOf } from '../policy/tasks';
import { restoreIdOf } from '../policy/world-id';
import { at } from '../../../runtime/next';
import type { Next } from '../../../runtime/queue';
import { type Context, type Plan, setKeyOfWorld } from '../caches';
import { foreignClaim, readClaims } from '../claims';
import { follow, launch, type Launch } from '../jobs';
import { DONE, fail, succeed, write } from './status';
import { obstacleTo, POLL } from './stopping';

export function writing(
  restore: Restore,
  { set }: Plan,
  volumes: readonly string[],
  saved: readonly string[] = [],
): Launch {
  const task = restoreTask(restore, volumes, [...excludesOf(set.spec), ...saved]);
  return { task, owner: controllerReference(Restores, restore), server: restore.spec.server };
}

export async function startWriting(restore: Restore, plan: Plan, context: Context): Promise<Next> {
  const { caches, kube } = context;
  const { metadata, spec } = restore;
  const { volumes = [], safetyCopy } = restore.status!;
  const obstacle = await obstacleTo(restore, plan, context);
  if (obstacle) return write(restore, { phase: 'Restoring' }, obstacle, context).then(() => POLL);

  const names = claimNamesOf(plan.set.spec, spec.server, volumes);
  const all = await readClaims(plan, spec.server, context);
  const foreign = foreignClaim(plan, spec.server, all, context);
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
  const job = await launch(writing(restore, plan, volumes, copy?.excludes), plan, context);
  if (typeof job === 'string') return write(restore, { phase: 'Restoring', job }, 'replacing the world', context);
  // An earlier reconcile may have created the Job: a quota refuses a create before the name conflict is detected.
  if (!caches.jobsOf.get(metadata.uid).some((one) => one.metadata.labels?.[BackupLabel.task] === 'restore')) {
    await unmark(restore, 'untouched', context);
  }
  return fail(restore, job, context);
}

export async function awaitWriting(restore: Restore, job: Ref, context: Context): Promise<Next> {
  const outcome = await follow(job, context);
  if (outcome.state === 'running') {
    await write(restore, { phase: 'Restoring' }, `replacing the world: ${outcome.message}`, context);
    return at(outcome.lookAgainMs, context.clock);
  }
  if (outcome.state === 'failed') {
    if (outcome.report.untouched) await unmark(restore, 'untouched', context);
    return fail(restore, outcome.cause, context);
  }
  await unmark(restore, 'restored', context);
  return succeed(restore, context);
}

/** Removes the half-restored label. If nothing was written, a label from an earlier restore stays. */
async function unmark(restore: Restore, result: 'untouched' | 'restored', { caches, kube }: Context): Promise<void> {
  const { metadata, spec, status } = restore;
  const record = {
    [BackupAnnotation.origin]: status?.origin,
    [BackupAnnotation.restoredBy]: restoreIdOf(restore),
    [BackupAnnotation.restoredBytes]: status?.sizeBytes?.toString() ?? null,
  };
  const annotations = { [BackupAnnotation.markedBy]: null, ...(result === 'restored' && record) };
  const patch = { metadata: { labels: { [BackupLabel.halfRestored]: null }, annotations } };
  const set = caches.sets.get(setKeyOfWorld(worldKeyOf(restore)));
  for (const name of claimNamesOf(set?.spec ?? {}, spec.server, status?.volumes)) {
    const claim = await kube.get(Claims, { namespace: metadata.namespace, name });
    const isOwn = claim?.metadata.annotations?.[BackupAnnotation.markedBy] === metadata.uid;
    if (claim && (isOwn || result === 'restored')) await kube.patchIfUnchanged(Claims, claim, patch);
  }
}
