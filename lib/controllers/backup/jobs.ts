import type { Namespace, Pod } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { claimNameOf } from '../../api/game-server-set/server-volumes';
import type { Cause } from '../../api/kubernetes/conditions';
import { keyOf, type Ref } from '../../api/kubernetes/object';
import { gameContainerIn } from '../../api/kubernetes/pods';
import { Jobs, Namespaces, Pods } from '../../api/kubernetes/resources';
import { namespaceIdsOf, withNamespaceIds } from '../../api/platform/openshift';
import { hasCode } from '../../runtime/kube/error';
import { pathOf } from '../../runtime/kube/paths';
import { messageOf } from '../../runtime/log';
import { namespaceLevelOf, serverLevelOf } from '../game-server/policy/selinux';
import type { BackupConfig, BackupContext } from './caches';
import { jobNameOf, jobOf } from './policy/job';
import { failedJob, type JobReport, type JobState, jobStateOf } from './policy/job-state';
import { type ListedSnapshot, parseListing } from './policy/snapshots';
import type { JobTask } from './policy/tasks';

export interface JobRequest {
  readonly task: JobTask;
  readonly owner: OwnerReference;
  /** The server whose volumes are mounted, and its pod if it has one. */
  readonly server?: string | undefined;
  readonly pod?: Pod | undefined;
  /** Has the API server validate the Job without creating it. */
  readonly dryRun?: boolean;
}

/** How long after a Job ends its log is still retried, while its node does not answer. */
const LOG_RETRY_MS = 2 * 60_000;

/** Creates the Job unless it exists. Returns its name, or why it cannot be created. */
export async function createJob(
  { task, owner, server: name, pod, dryRun }: JobRequest,
  { set, settings }: BackupConfig,
  { kube, environment: { cluster, podDefaults } }: BackupContext,
): Promise<string | Cause> {
  const { namespace = '' } = set.metadata;
  const namespaceObject: Namespace =
    ((name || cluster.assignsUsers) && (await kube.get(Namespaces, { name: namespace }))) || {};
  const ids = cluster.assignsUsers && namespaceIdsOf(namespaceObject);
  const restricted = !!ids || namespaceObject.metadata?.labels?.['pod-security.kubernetes.io/enforce'] === 'restricted';
  const server = name
    ? {
        name,
        claims: task.args.map((volume) => claimNameOf(set.spec, volume, name)),
        level: namespaceLevelOf(namespaceObject) ?? serverLevelOf({ namespace, name }),
      }
    : undefined;
  const game = pod?.spec ?? withNamespaceIds(set.spec.gameServerTemplate ?? {}, ids).spec;
  const container = settings.container ?? gameContainerIn(pod)?.name;
  const job = jobOf({
    task,
    namespace,
    owner,
    settings: { ...settings, container },
    game,
    restricted,
    server,
    assignedUser: ids?.firstUser,
    podDefaults,
  });
  if ('reason' in job) return job;
  try {
    await kube.createIfAbsent(Jobs, job, { dryRun });
  } catch (error) {
    if (!hasCode(error, 400, 403, 422)) throw error;
    return { reason: 'JobRefused', message: error.message };
  }
  return jobNameOf(task.name, owner);
}

/** The state of a Job that has been created. */
export async function readJobState(ref: Ref, { caches, kube, clock }: BackupContext): Promise<JobState> {
  const job = caches.jobs.get(keyOf(ref)) ?? (await kube.get(Jobs, ref));
  if (!job) return failedJob('Killed', `Job ${ref.name} was deleted`);
  return jobStateOf(job, caches.podsOf.get(job.metadata.uid), clock.now());
}

/** Reads the snapshots from the log of a finished Job. Returns all of them, or why the log cannot be read. */
export async function readListing(
  ref: Ref,
  report: JobReport,
  context: BackupContext,
): Promise<ListedSnapshot[] | Cause> {
  const { caches, kube, clock } = context;
  const [pod] = caches.podsOf.get(caches.jobs.get(keyOf(ref))?.metadata.uid ?? '');
  const lost = (why: string): Cause => ({ reason: 'ResultLost', message: `the log of Job ${ref.name} ${why}` });
  if (!pod || !report.listed) return lost('was deleted before it was read');
  try {
    const path = pathOf(Pods, { ...pod.metadata, subresource: 'log' }, { container: 'restic' });
    const listed = parseListing(
      await kube.transport.send({ method: 'GET', path, accept: '*/*', resource: 'pods/log' }),
    );
    if (listed.length === Number(report.listed[0])) return listed;
    throw new Error(`it shows ${listed.length} of ${report.listed[0]} snapshots`);
  } catch (error) {
    const state = pod.status?.containerStatuses?.find(({ name }) => name === 'restic')?.state;
    if (clock.now() < Date.parse(state?.terminated?.finishedAt ?? '') + LOG_RETRY_MS) throw error;
    return lost(`cannot be read: ${messageOf(error)}`);
  }
}

/** Deletes an owner's Jobs. None is kept, because even a finished pod blocks the deletion of its claims. */
export async function deleteJobs(ownerUid: string, { caches, kube }: BackupContext): Promise<void> {
  for (const { metadata } of caches.jobsOf.get(ownerUid)) await kube.delete(Jobs, metadata, { uid: metadata.uid });
}
