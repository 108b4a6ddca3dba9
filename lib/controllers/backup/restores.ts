import { BackupLabel, isOpen, MARKED_BY_ANNOTATION, splitServerName } from '../../api/backup';
import { type Cause, timestamp } from '../../api/conditions';
import { Claims, Pods } from '../../api/core';
import { formatFault } from '../../api/fault';
import { GameServerBackups } from '../../api/kinds/game-server-backup';
import { GameServerRestores as Restores, type RestoreStatus } from '../../api/kinds/game-server-restore';
import { controllerReference } from '../../api/ownership';
import { keyOf, type Ref } from '../../api/resource';
import { storedFaultsOf } from '../../api/validate';
import { halfRestoredAdvice, isHeld, obstacleToWriting } from '../../policy/backup/holds';
import { claimNameOf, volumesOf } from '../../policy/backup/job';
import { snapshotsIn, START_PATIENCE_MS } from '../../policy/backup/outcome';
import { scheduledName } from '../../policy/backup/schedule';
import { advanced } from '../../policy/backup/status';
import { locateTask, type Restore, restoreTask, worldKeyOf } from '../../policy/backup/tasks';
import { idsOf } from '../../policy/game/scaling';
import { newClaim } from '../../policy/workload/claims';
import { settingsOf } from '../../policy/workload/settings';
import { at } from '../../runtime/next';
import type { Next } from '../../runtime/queue';
import { type Context, type Plan, setKeyOfWorld } from './caches';
import { follow, launch, type Launch, removeJobs } from './jobs';

const DONE: Next = { on: 'change' };
/** Any pod may mount a claim, and no cache holds them all. */
const POLL: Next = { on: 'timer', afterMs: 5000 };

/** Each pass takes one step, and the write that ends it brings on the next. */
export async function reconcileRestore(key: string, context: Context): Promise<Next> {
  const restore = context.caches.restores.get(key);
  if (!restore) return DONE;
  const { metadata, status } = restore;
  if (!isOpen(restore)) return removeJobs(metadata.uid, context).then(() => DONE);
  if (metadata.deletionTimestamp) return fail(restore, { reason: 'Deleted', message: 'it was deleted' }, context);
  if (status?.job) {
    const job = { namespace: metadata.namespace, name: status.job };
    return (status.phase === 'Locating' ? awaitLocation : awaitWriting)(restore, job, context);
  }

  const [fault] = storedFaultsOf(Restores, restore);
  if (fault) return fail(restore, { reason: 'InvalidSpec', message: formatFault(fault) }, context);
  const plan = context.caches.planFor(restore);
  if (!status || status.phase === 'Pending') {
    if (!('reason' in plan)) return write(restore, { phase: 'Pending' }, 'waiting for its turn', context);
    return waitBriefly(restore, plan, metadata.creationTimestamp, context);
  }
  if ('reason' in plan) return fail(restore, plan, context);
  if (status.phase === 'Locating') return locate(restore, plan, context);
  // The safety copy follows the settings as they are now, and must hold all that is replaced.
  const dropped = status.volumes?.find((volume) => !volumesOf(plan.set.spec).includes(volume));
  if (dropped) {
    const message = `volume ${dropped} was taken out of the set's backups meanwhile; restore again`;
    return fail(restore, { reason: 'SettingsChanged', message }, context);
  }
  if (status.phase === 'Saving') return save(restore, context);
  return status.phase === 'Stopping' ? stop(restore, plan, context) : startWriting(restore, plan, context);
}

/** A set may be applied a little after its restore. One that turns up next month must not lose its world to it. */
async function waitBriefly(restore: Restore, cause: Cause, since: string, context: Context): Promise<Next> {
  const untilMs = Date.parse(since) + START_PATIENCE_MS;
  if (context.clock.now() >= untilMs) return fail(restore, cause, context);
  await write(restore, { phase: restore.status?.phase ?? 'Pending' }, cause, context);
  return at(untilMs, context.clock);
}

/** Comes before the stop, so that a wrong password or name costs no player a game. */
async function locate(restore: Restore, plan: Plan, context: Context): Promise<Next> {
  const { caches, kube } = context;
  const { server } = restore.spec;
  const volumes = volumesOf(plan.set.spec);
  const workload = caches.workloads.get(keyOf(plan.set.metadata));
  const isWanted = workload && idsOf(workload.spec).running.has(splitServerName(server).id);
  if (!isWanted && !(await kube.get(Claims, claimsOf(restore, volumes)[0]!))) {
    const message = `the set has no server ${server} and no volume for it; scale the set, or check the id`;
    return waitBriefly(restore, { reason: 'NoSuchServer', message }, restore.status!.startTime!, context);
  }

  const check = await launch({ ...writing(restore, volumes), dryRun: true }, plan, context);
  const task = locateTask(restore, volumes, caches.backupsIn.get(restore.metadata.namespace!));
  const owner = controllerReference(Restores, restore);
  const job = typeof check === 'string' ? await launch({ task, owner }, plan, context) : check;
  if (typeof job !== 'string') return fail(restore, job, context);
  return write(restore, { phase: 'Locating', job }, 'looking for the backup', context);
}

async function awaitLocation(restore: Restore, job: Ref, context: Context): Promise<Next> {
  const outcome = await follow(job, context);
  if (outcome.state === 'running') return at(outcome.lookAgainMs, context.clock);
  if (outcome.state === 'failed') return fail(restore, outcome.cause, context);
  const { volume: volumes = [], time = [] } = outcome.report;
  const [snapshot] = snapshotsIn(outcome.report.snapshot);
  if (!snapshot)
    return fail(restore, { reason: 'ResultLost', message: `the pod of Job ${job.name} was deleted` }, context);
  const takenMs = Date.parse(time[0] ?? '');
  const found = { snapshot, snapshotTime: takenMs ? timestamp(takenMs) : undefined, volumes: [...volumes] };
  return write(restore, { ...found, phase: 'Stopping', job: undefined }, `stopping ${restore.spec.server}`, context);
}

async function stop(restore: Restore, plan: Plan, context: Context): Promise<Next> {
  const { caches, kube, clock } = context;
  const obstacle = await obstacleTo(restore, context);
  if (obstacle) return write(restore, { phase: 'Stopping' }, obstacle, context).then(() => POLL);

  // A held id that has never run has no claims.
  const { server, skipSafetyCopy } = restore.spec;
  const workload = caches.workloads.get(keyOf(plan.set.metadata));
  const volumes = volumesOf(plan.set.spec);
  for (const template of workload?.spec.volumeClaimTemplates ?? []) {
    if (!volumes.includes(template.metadata?.name ?? '')) continue;
    const claim = newClaim(template, splitServerName(server).id, settingsOf(workload!));
    if (!(await kube.get(Claims, claim.metadata as Ref))) await kube.createIfAbsent(Claims, claim);
  }

  // A copy of a half-written world would only push a good one out.
  if (skipSafetyCopy || caches.marksOn(worldKeyOf(restore)).length > 0) {
    return write(restore, { phase: 'Restoring' }, 'replacing the world', context);
  }
  const safetyCopy = `${scheduledName(server, clock.now())}-safety-${restore.metadata.uid.slice(0, 5)}`;
  return write(restore, { phase: 'Saving', safetyCopy }, `saving the present world as ${safetyCopy}`, context);
}

async function save(restore: Restore, context: Context): Promise<Next> {
  const metadata = { namespace: restore.metadata.namespace, name: restore.status!.safetyCopy! };
  const copy = context.caches.backups.get(keyOf(metadata));
  if (!copy) {
    const spec = { server: restore.spec.server, safetyCopy: true };
    return context.kube.createIfAbsent(GameServerBackups, { metadata, spec }).then(() => DONE);
  }
  if (isOpen(copy)) return DONE;
  if (copy.status?.snapshot) return write(restore, { phase: 'Restoring' }, 'replacing the world', context);
  const message = `the safety copy failed: ${copy.status?.failure?.message}; mend that, or skip the safety copy`;
  return fail(restore, { reason: 'SafetyCopyFailed', message }, context);
}

async function startWriting(restore: Restore, plan: Plan, context: Context): Promise<Next> {
  const { kube } = context;
  const obstacle = await obstacleTo(restore, context);
  if (obstacle) return write(restore, { phase: 'Restoring' }, obstacle, context).then(() => POLL);

  const claims = await Promise.all(claimsOf(restore).map((ref) => kube.get(Claims, ref)));
  if (claims.some((claim) => !claim || claim.metadata.deletionTimestamp)) {
    return fail(restore, { reason: 'NoVolume', message: `a claim of ${restore.spec.server} was deleted` }, context);
  }
  // The mark is on the volume, so it outlives this object, the set and the manager, and goes if the volume does.
  const labels = { [BackupLabel.halfRestored]: restore.spec.server };
  const annotations = { [MARKED_BY_ANNOTATION]: restore.metadata.uid };
  for (const claim of claims) {
    if (claim!.metadata.labels?.[BackupLabel.halfRestored] === restore.spec.server) continue;
    await kube.patchIfUnchanged(Claims, claim!, { metadata: { labels, annotations } });
  }
  // Had it been deleted before the marks were on, its hold would have lapsed, and the server might be starting.
  if (context.caches.restores.get(keyOf(restore.metadata))?.metadata.uid !== restore.metadata.uid) return DONE;
  const job = await launch(writing(restore), plan, context);
  if (typeof job === 'string') return write(restore, { phase: 'Restoring', job }, 'replacing the world', context);
  // An earlier pass may have made the Job, and a quota then refuses this one before its name is looked at.
  if (!context.caches.jobsOf.get(restore.metadata.uid).some(({ metadata }) => metadata.labels?.[BackupLabel.world])) {
    await unmark(restore, 'own', context);
  }
  return fail(restore, job, context);
}

async function awaitWriting(restore: Restore, job: Ref, context: Context): Promise<Next> {
  const outcome = await follow(job, context);
  if (outcome.state === 'running') {
    await write(restore, { phase: 'Restoring' }, `replacing the world: ${outcome.message}`, context);
    return at(outcome.lookAgainMs, context.clock);
  }
  if (outcome.state === 'failed') {
    if (outcome.report.untouched) await unmark(restore, 'own', context);
    return fail(restore, outcome.cause, context);
  }
  await unmark(restore, 'any', context);
  const { snapshot = '', snapshotTime } = restore.status!;
  const message = `restored snapshot ${snapshot.slice(0, 8)} of ${snapshotTime}`;
  const end = { phase: 'Succeeded', job: undefined, completionTime: timestamp(context.clock.now()) } as const;
  await write(restore, end, [message, adviceOn(restore, context)].filter(Boolean).join('. '), context);
  context.events.normal(Restores, restore, 'Restored', message);
  return DONE;
}

/** The hold is read first: once the workload manager has seen it, no pod can come after the look at the pods. */
async function obstacleTo(restore: Restore, { caches, kube }: Context): Promise<string | undefined> {
  const { namespace } = restore.metadata;
  const { server } = restore.spec;
  const held = isHeld(caches.workloads.get(setKeyOfWorld(worldKeyOf(restore))), splitServerName(server).id);
  const own = await kube.get(Pods, { namespace, name: server });
  if (own || !held) return obstacleToWriting(server, held, own ? [own] : []);

  const claims = claimsOf(restore).map(({ name }) => name);
  for await (const { items } of kube.pages(Pods, { namespace })) {
    const users = items.filter(({ spec }) =>
      spec?.volumes?.some(({ persistentVolumeClaim }) => claims.includes(persistentVolumeClaim?.claimName ?? '')),
    );
    const obstacle = obstacleToWriting(server, held, users);
    if (obstacle) return obstacle;
  }
  return undefined;
}

async function unmark(restore: Restore, which: 'own' | 'any', { kube }: Context): Promise<void> {
  const metadata = { labels: { [BackupLabel.halfRestored]: null }, annotations: { [MARKED_BY_ANNOTATION]: null } };
  for (const ref of claimsOf(restore)) {
    const claim = await kube.get(Claims, ref);
    const isOwn = claim?.metadata.annotations?.[MARKED_BY_ANNOTATION] === restore.metadata.uid;
    if (claim && (isOwn || which === 'any')) await kube.patchIfUnchanged(Claims, claim, { metadata });
  }
}

function claimsOf({ metadata, spec, status }: Restore, volumes = status?.volumes ?? []): Ref[] {
  return volumes.map((volume) => ({ namespace: metadata.namespace, name: claimNameOf(volume, spec.server) }));
}

function writing(restore: Restore, volumes = restore.status?.volumes ?? []): Launch {
  const task = restoreTask(restore.status?.snapshot ?? '', volumes);
  return { task, owner: controllerReference(Restores, restore), server: restore.spec.server };
}

function adviceOn(restore: Restore, { caches }: Context): string | undefined {
  if (caches.marksOn(worldKeyOf(restore)).length === 0) return undefined;
  return halfRestoredAdvice(restore.spec.server, restore.metadata.namespace);
}

async function fail(restore: Restore, { reason, message: why }: Cause, context: Context): Promise<Next> {
  const advice = adviceOn(restore, context);
  const copy = restore.status?.safetyCopy;
  const undo = advice && copy ? `. The world as it was is backup ${copy}` : '';
  const message = `${why}. ${advice ?? 'The world is untouched'}${undo}`;
  const end = { phase: 'Failed', job: undefined, completionTime: timestamp(context.clock.now()) } as const;
  await write(restore, end, { reason, message }, context);
  context.events.warning(Restores, restore, reason, message);
  return DONE;
}

async function write(
  restore: Restore,
  change: Partial<RestoreStatus> & Pick<RestoreStatus, 'phase'>,
  cause: Cause | string,
  { kube, clock }: Context,
): Promise<Next> {
  await kube.writeStatus(Restores, restore, advanced<RestoreStatus>(restore, change, cause, clock.now()));
  return DONE;
}
