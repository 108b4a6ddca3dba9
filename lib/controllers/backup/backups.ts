import { AFTER_FINALIZER, BackupAnnotation, isOpen } from '../../api/backup';
import { excludesOf, volumesOf } from '../../api/backup/scope';
import { type Cause, timestamp } from '../../api/kubernetes/conditions';
import { Pods } from '../../api/kubernetes/resources';
import { Label } from '../../api/game-server/keys';
import { type BackupStatus, GameServerBackups as Backups } from '../../api/backup/game-server-backup';
import { controllerReference } from '../../api/kubernetes/ownership';
import { gameContainerIn } from '../../api/kubernetes/pods';
import { damageAmong } from './policy/checks';
import { jobNameOf } from './policy/job';
import { type Report, sizesIn, snapshotsIn } from './policy/outcome';
import { backupsOfWorld } from './policy/retention';
import { shrinkageCause, shrinkageOf } from './policy/shrinkage';
import { advanced, formatSize } from './policy/status';
import { type Backup, backupTask, prepareTask, type Task, worldKeyOf } from './policy/tasks';
import { restoreIdOf, worldIdOfBackup, worldIdOfClaims } from './policy/world-id';
import { execInPod } from '../../runtime/kube/exec';
import { messageOf } from '../../runtime/log';
import { at } from '../../runtime/next';
import type { Next } from '../../runtime/queue';
import { type Context, type Plan, setKeyOfWorld } from './caches';
import { checkAfter } from './checks';
import { asMounted, mountableClaims, readClaims } from './claims';
import { COMMAND_TIMEOUT_MS, isRunning, refusalOfCommands } from './commands';
import { follow, launch, removeJobs } from './jobs';

const DONE: Next = { on: 'change' };
const RETRY_AFTER: Next = { on: 'timer', afterMs: 10_000 };
/** How long an `after` command that runs and fails is retried. One that cannot be delivered is retried forever. */
const AFTER_PATIENCE_MS = 5 * 60_000;

/** Each reconcile takes one step. Its status write triggers the next reconcile. */
export async function reconcileBackup(key: string, context: Context): Promise<Next> {
  const backup = context.caches.backups.get(key);
  if (!backup) return DONE;
  if (!isOpen(backup)) {
    await removeJobs(backup.metadata.uid, context);
    await withFinalizer(backup, false, context);
    return DONE;
  }
  const { metadata, status } = backup;
  if (backup.spec.found) return describeFound(backup, context);
  if (status?.phase === 'Resuming') return resume(backup, status, context);
  if (metadata.deletionTimestamp) return conclude(backup, { reason: 'Deleted', message: 'it was deleted' }, context);
  if (status?.job) {
    const outcome = await follow({ namespace: metadata.namespace, name: status.job }, context);
    if (outcome.state === 'succeeded' && status.job === jobNameOf('prepare', metadata)) {
      await write(backup, { phase: 'Running', prepared: true, job: undefined }, 'the repository is in order', context);
      return DONE;
    }
    if (outcome.state !== 'running') {
      return conclude(backup, outcome.state === 'failed' ? outcome.cause : undefined, context, outcome.report);
    }
    await write(backup, { phase: 'Running' }, outcome.message, context);
    return at(outcome.lookAgainMs, context.clock);
  }

  const plan = context.caches.planFor(backup);
  if ('reason' in plan) return conclude(backup, plan, context);
  if (status?.phase === 'Running') return start(backup, plan, context);
  await write(backup, { phase: 'Pending' }, 'waiting for its turn', context);
  return DONE;
}

async function start(found: Backup, declared: Plan, context: Context): Promise<Next> {
  const { caches, kube } = context;
  const { server } = found.spec;
  const { before, after } = declared.settings;
  const volumes = volumesOf(declared.set.spec);
  const pod = await kube.get(Pods, { namespace: found.metadata.namespace, name: server });
  const container = declared.settings.container ?? gameContainerIn(pod)?.name ?? '';
  // Check the pod's owner. Otherwise anyone who may create a set could run commands in an unrelated pod of that name.
  const isOurs = pod?.metadata.labels?.[Label.ownerSet] === declared.set.metadata.name;
  const plan = isOurs ? asMounted(declared, pod) : declared;
  const pauses = isOurs && (before ?? after) && isRunning(pod, container);
  if (!found.spec.safetyCopy && caches.marksOn(worldKeyOf(found)).length > 0) {
    const message = `the world of ${server} may be half-written; restore it first`;
    return conclude(found, { reason: 'HalfRestored', message }, context);
  }
  const claims = await mountableClaims(plan, { server, pod }, context);
  if ('reason' in claims) return conclude(found, claims, context);
  const refusal = pauses && (await refusalOfCommands(kube, pod));
  if (refusal) return conclude(found, refusal, context);

  const { repositorySecret } = plan.settings;
  const run = async (backup: Backup, task: Task, record?: Partial<BackupStatus>): Promise<Next> => {
    const owner = controllerReference(Backups, backup);
    const job = await launch({ task, owner, server, pod }, plan, context);
    if (typeof job !== 'string') return conclude(backup, job, context);
    await write(backup, { ...record, phase: 'Running', job, repositorySecret }, `Job ${job} has yet to start`, context);
    return DONE;
  };
  if (pauses && before && !found.status?.prepared) return run(found, prepareTask(found, volumes));

  let backup = found;
  if (pauses && after) {
    // Record the `after` command before pausing the game, so that it still runs after a crash or a deletion.
    const owed = { podUid: pod.metadata.uid, container, command: after };
    backup = await withFinalizer(backup, true, context);
    backup = await write(backup, { phase: 'Running', after: owed }, 'pausing the game', context);
  }
  if (pauses && before) {
    const execution = { container, command: before, timeoutMs: COMMAND_TIMEOUT_MS };
    const problem = await execInPod(kube, pod.metadata, execution).catch(messageOf);
    if (problem)
      return conclude(backup, { reason: 'BeforeFailed', message: `the before command: ${problem}` }, context);
  }

  const [world, excludes] = [worldIdOfClaims(claims)!, excludesOf(plan.set.spec)];
  const restores = caches.restoresOfServer
    .get(worldKeyOf(backup))
    .flatMap((restore) => (restore.status?.phase === 'Succeeded' && restoreIdOf(restore)) || []);
  const readBack = !!backup.spec.safetyCopy || !!damageAmong(caches.checksFor(plan));
  const task = backupTask(backup, { volumes, excludes, world, restores, readBack });
  const claimUids = claims.map(({ metadata }) => metadata.uid);
  return run(backup, task, { claimUids, world, excludes: excludes.length > 0 ? excludes : undefined });
}

/** Fills in the status of a GameServerBackup that a check created for a snapshot it found. */
async function describeFound(backup: Backup, context: Context): Promise<Next> {
  const { time, ...found } = backup.spec.found!;
  const size = found.sizeBytes === undefined ? undefined : formatSize(found.sizeBytes);
  const status = { ...found, size, startTime: time, completionTime: backup.metadata.creationTimestamp };
  await write(backup, { ...status, phase: 'Succeeded' }, 'found in the repository', context);
  return DONE;
}

/** Records the result. If an `after` command is due, the phase is Resuming until it has run. */
async function conclude(
  backup: Backup,
  cause: Cause | undefined,
  context: Context,
  report: Report = {},
): Promise<Next> {
  const [snapshot] = snapshotsIn(report.snapshot);
  const incomplete = snapshotsIn(report.incomplete);
  const sizeBytes = Number(report.bytes?.[0]) || 0;
  const lost = { reason: 'ResultLost', message: "the Job's pod was deleted before its result was read" };
  const measured = { sizeBytes, volumes: sizesIn(report) };
  const shrunk = snapshot && !backup.spec.safetyCopy ? await compare(backup, measured, context) : undefined;
  await checkAfter(cause, backup, context.caches.planFor(backup), context);
  const result = {
    completionTime: timestamp(context.clock.now()),
    failure: cause ?? (snapshot ? undefined : lost),
    ...(snapshot && { snapshot, ...measured, size: formatSize(sizeBytes), shrunk }),
    ...(incomplete.length > 0 && { incompleteSnapshots: incomplete }),
    mayInitialise: undefined,
    prepared: undefined,
  };
  if (!backup.status?.after) return finish(backup, result, context);
  await write(backup, { ...result, phase: 'Resuming' }, 'running the after command', context);
  return DONE;
}

async function compare(
  backup: Backup,
  size: Pick<BackupStatus, 'sizeBytes' | 'volumes'>,
  context: Context,
): Promise<BackupStatus['shrunk']> {
  const { caches } = context;
  const earlier = backupsOfWorld(caches.backupsOfSet.get(setKeyOfWorld(worldKeyOf(backup))), worldIdOfBackup(backup));
  const plan = caches.planFor(backup);
  const claims = 'reason' in plan ? [] : await readClaims(plan, backup.spec.server, context);
  const restored = claims
    .map((claim) => Number(claim?.metadata.annotations?.[BackupAnnotation.restoredBytes]))
    .find(Boolean);
  return shrinkageOf(size, earlier, restored);
}

async function resume(
  backup: Backup,
  { after, failure, completionTime }: BackupStatus,
  context: Context,
): Promise<Next> {
  const { kube, clock } = context;
  await removeJobs(backup.metadata.uid, context);
  const pod = await kube.get(Pods, { namespace: backup.metadata.namespace, name: backup.spec.server });
  // A game that has restarted since is no longer paused.
  if (!after || pod?.metadata.uid !== after.podUid || !isRunning(pod, after.container)) {
    return finish(backup, { failure }, context);
  }

  let delivered = true;
  const problem = await execInPod(kube, pod.metadata, { ...after, timeoutMs: COMMAND_TIMEOUT_MS }).catch((error) => {
    delivered = false;
    return messageOf(error);
  });
  if (!problem) return finish(backup, { failure }, context);
  const cause = {
    reason: 'AfterFailed',
    message: `the game may not be saving, since the after command failed: ${problem}`,
  };
  if (delivered && clock.now() >= Date.parse(completionTime ?? '') + AFTER_PATIENCE_MS) {
    return finish(
      backup,
      { failure: failure ? { ...cause, message: `${cause.message}; ${failure.message}` } : cause },
      context,
    );
  }
  // Write this only once: each write triggers a reconcile, so output that differs every time would cause a hot loop.
  if (backup.status?.conditions?.[0]?.reason !== cause.reason) {
    await write(backup, { phase: 'Resuming' }, cause, context);
    context.events.warning(Backups, backup, cause.reason, cause.message);
  }
  return RETRY_AFTER;
}

async function finish(backup: Backup, result: Partial<BackupStatus>, context: Context): Promise<Next> {
  const { failure, size = backup.status?.size } = result;
  const change = { ...result, after: undefined, job: undefined, phase: failure ? 'Failed' : 'Succeeded' } as const;
  const ended = await write(backup, change, failure ?? `saved ${size}`, context);
  const problem = failure ?? (ended.status?.shrunk && shrinkageCause(ended));
  if (problem) context.events.warning(Backups, backup, problem.reason, problem.message);
  return DONE;
}

function write(
  backup: Backup,
  change: Partial<BackupStatus> & Pick<BackupStatus, 'phase'>,
  cause: Cause | string,
  { kube, clock }: Context,
): Promise<Backup> {
  return kube.writeStatus(Backups, backup, advanced<BackupStatus>(backup, change, cause, clock.now()));
}

async function withFinalizer(backup: Backup, wanted: boolean, { kube }: Context): Promise<Backup> {
  const { finalizers: present = [] } = backup.metadata;
  if (present.includes(AFTER_FINALIZER) === wanted) return backup;
  const finalizers = wanted ? [...present, AFTER_FINALIZER] : present.filter((name) => name !== AFTER_FINALIZER);
  return kube.patchIfUnchanged(Backups, backup, { metadata: { finalizers } });
}
