// The Locating phase. It runs before the server stops, so that a wrong password, a wrong name or a damaged backup
// interrupts no game.
import { BackupAnnotation, splitServerName } from '../../../api/backup';
import { excludesOf, volumesOf } from '../../../api/backup/scope';
import { Pods } from '../../../api/kubernetes/resources';
import { GameServerRestores as Restores } from '../../../api/backup/game-server-restore';
import { controllerReference } from '../../../api/kubernetes/ownership';
import { keyOf, type Ref } from '../../../api/kubernetes/object';
import { chooseSnapshot, otherWorldCause, type Target } from '../policy/choice';
import { jobNameOf } from '../policy/job';
import type { Report } from '../policy/outcome';
import { completeSnapshots, snapshotOf } from '../policy/snapshots';
import { listTask, type Restore, verifyTask, worldKeyOf } from '../policy/tasks';
import { worldIdOfClaims } from '../policy/world-id';
import { idsOf } from '../../game-server-set/policy/scaling';
import { at } from '../../../runtime/next';
import type { Next } from '../../../runtime/queue';
import type { Context, Plan } from '../caches';
import { foreignClaim, mountableClaims, readClaims } from '../claims';
import { follow, launch, listingOf, removeJobs } from '../jobs';
import { fail, waitBriefly, write } from './status';
import { writing } from './writing';

/** Runs one Job that lists the snapshots, and then another that reads all of the chosen snapshot. */
export async function locate(restore: Restore, plan: Plan, context: Context): Promise<Next> {
  const { metadata, spec, status } = restore;
  const isChosen = !!status?.snapshot;
  const job = { namespace: metadata.namespace, name: jobNameOf(isChosen ? 'verify' : 'list', metadata) };
  if (status?.job !== job.name) return (isChosen ? startVerifying : startListing)(restore, plan, context);

  const outcome = await follow(job, context);
  if (outcome.state === 'running') return at(outcome.lookAgainMs, context.clock);
  if (outcome.state === 'failed') {
    return fail(restore, outcome.cause.reason === 'NotEmpty' ? otherWorldCause(restore) : outcome.cause, context);
  }
  const volumes = [...(outcome.report.volume ?? [])];
  if (!isChosen) await choose(restore, plan, { job, report: outcome.report }, context);
  else if (volumes.length > 0) {
    await write(restore, { phase: 'Stopping', volumes, job: undefined }, `stopping ${spec.server}`, context);
  } else await fail(restore, { reason: 'ResultLost', message: `the pod of Job ${job.name} was deleted` }, context);
  await removeJobs(metadata.uid, context);
  return { on: 'change' };
}

async function startListing(restore: Restore, plan: Plan, context: Context): Promise<Next> {
  const { caches } = context;
  const { server, from } = restore.spec;
  const workload = caches.workloads.get(keyOf(plan.set.metadata));
  const isWanted = workload && idsOf(workload.spec).running.has(splitServerName(server).id);
  const claims = await readClaims(plan, server, context);
  const foreign = foreignClaim(plan, server, claims, context);
  if (foreign) return fail(restore, foreign, context);
  if (!isWanted && !claims[0]) {
    const message = `the set has no server ${server} and no volume for it; scale the set, or check the id`;
    return waitBriefly(restore, { reason: 'NoSuchServer', message }, restore.status!.startTime!, context);
  }

  const check = await launch({ ...writing(restore, plan, volumesOf(plan.set.spec)), dryRun: true }, plan, context);
  const record = from ? caches.backups.get(keyOf({ namespace: restore.metadata.namespace, name: from })) : undefined;
  const task = listTask(restore, record && snapshotOf(record));
  const owner = controllerReference(Restores, restore);
  const job = typeof check === 'string' ? await launch({ task, owner }, plan, context) : check;
  if (typeof job !== 'string') return fail(restore, job, context);
  return write(restore, { phase: 'Locating', job }, 'looking for the backup', context);
}

async function choose(
  restore: Restore,
  plan: Plan,
  { job, report }: { job: Ref; report: Report },
  context: Context,
): Promise<Next> {
  const listed = await listingOf(job, report, context);
  if ('reason' in listed) return fail(restore, listed, context);
  const target = await targetOf(restore, plan, context);
  const records = context.caches.backupsIn.get(restore.metadata.namespace!);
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
  return write(restore, { ...found, phase: 'Locating', job: undefined }, `found the backup of ${time}`, context);
}

async function targetOf(restore: Restore, plan: Plan, context: Context): Promise<Target> {
  const claims = await readClaims(plan, restore.spec.server, context);
  const annotation = (key: string): string | undefined =>
    claims.map((claim) => claim?.metadata.annotations?.[key]).find(Boolean);
  return {
    world: worldIdOfClaims(claims),
    hasClaims: claims.some(Boolean),
    origin: annotation(BackupAnnotation.origin),
    restoredBy: annotation(BackupAnnotation.restoredBy),
    halfRestored: context.caches.marksOn(worldKeyOf(restore)).length > 0,
  };
}

async function startVerifying(restore: Restore, plan: Plan, context: Context): Promise<Next> {
  const { metadata, spec, status } = restore;
  const server = status?.onlyIfEmpty ? spec.server : undefined;
  const pod = server ? await context.kube.get(Pods, { namespace: metadata.namespace, name: server }) : undefined;
  if (server && 'reason' in (await mountableClaims(plan, { server, pod }, context))) {
    return fail(restore, otherWorldCause(restore), context);
  }
  const task = verifyTask(restore, volumesOf(plan.set.spec), excludesOf(plan.set.spec));
  const owner = controllerReference(Restores, restore);
  const job = await launch({ task, owner, server, pod }, plan, context);
  if (typeof job !== 'string') return fail(restore, job, context);
  return write(restore, { phase: 'Locating', job }, `reading all of the backup of ${status?.snapshotTime}`, context);
}
