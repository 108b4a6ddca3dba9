import type { ControllerRevision } from 'kubernetes-types/apps/v1';
import { Label } from '../../api/game-server/keys';
import { type ImagePullJob, ImagePullJobs } from '../../api/image-pull/image-pull-job';
import { NodeImages } from '../../api/image-pull/node-image';
import { findCondition } from '../../api/kubernetes/conditions';
import { keyOf, type KubeObject, type Stored } from '../../api/kubernetes/object';
import { controllerOf, isControlledBy } from '../../api/kubernetes/ownership';
import { Revisions } from '../../api/kubernetes/resources';
import { type StatefulSet, StatefulSets } from '../../api/stateful-set';
import { messageOf } from '../../runtime/log';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { preDownloadJobs, PreDownloadLabel } from './policy/pre-download';

function setOf(object: Stored<KubeObject>): string | undefined {
  const owner = controllerOf(object);
  return owner?.kind === StatefulSets.kind
    ? keyOf({ namespace: object.metadata.namespace, name: owner.name })
    : undefined;
}

function hasPreDownloadLabel({ metadata }: ControllerRevision): boolean {
  return Object.values(PreDownloadLabel).some((label) => metadata?.labels?.[label]);
}

/**
 * Pulls the images of an in-place update onto the nodes whose pods are not updated yet. The rollout does not wait for
 * it.
 */
export function registerPreDownload(manager: Manager): void {
  const { kube } = manager;
  const events = manager.events('statefulset-controller');
  const sets = manager.watch(StatefulSets);
  const revisions = manager.watch(Revisions, { labelSelector: Label.workload });
  const jobs = manager.watch(ImagePullJobs);
  const nodes = manager.watch(NodeImages);
  const labelledRevisions = revisions.index((revision) =>
    hasPreDownloadLabel(revision) ? setOf(revision) : undefined,
  );
  const jobsOf = jobs.index(setOf);
  manager.control({ name: 'pre-download', workers: 2, reconcile }).for(sets, { when: (now) => now !== undefined });
  jobs.onChange((now, before) => {
    const set = now && sets.get(setOf(now) ?? '');
    if (!set || !before || !manager.leading) return;
    if ((now.status?.failed ?? 0) <= (before.status?.failed ?? 0)) return;
    const stalled =
      findCondition(now.status?.conditions, 'Stalled')?.message ?? `see ImagePullJob ${now.metadata.name}`;
    events.warning(StatefulSets, set, 'FailedPreDownload', `cannot pull ${now.spec.image} ahead: ${stalled}`);
  });

  async function reconcile(key: string): Promise<Next> {
    const set = sets.get(key);
    if (!set?.status || set.metadata.deletionTimestamp) return { on: 'change' };
    const { currentRevision, updateRevision } = set.status;
    const [current, update] = [currentRevision, updateRevision].map((name = '') =>
      revisions.get(keyOf({ namespace: set.metadata.namespace, name })),
    );
    const rollingOut = currentRevision === updateRevision ? undefined : updateRevision;

    // Remove the labels along with the jobs, so that a revision that is rolled out again is pre-downloaded again.
    for (const { metadata } of jobsOf.get(key).filter((job) => isControlledBy(job, set))) {
      const wanted = rollingOut && metadata.name.startsWith(`${rollingOut}-`);
      if (!wanted && !metadata.deletionTimestamp) await kube.delete(ImagePullJobs, metadata, { uid: metadata.uid });
    }
    for (const { metadata } of labelledRevisions.get(key).filter(({ metadata }) => metadata.name !== rollingOut)) {
      await kube.patch(Revisions, metadata, {
        metadata: { labels: { [PreDownloadLabel.ignored]: null, [PreDownloadLabel.created]: null } },
      });
    }

    const observed = set.status.observedGeneration === set.metadata.generation;
    if (!rollingOut || !observed || !current || !update || hasPreDownloadLabel(update)) return { on: 'change' };
    // Without the daemon there are no NodeImages, and nothing could pull.
    const wanted = nodes.size > 0 ? preDownloadJobs(set, current, update) : [];
    if (!wanted) return { on: 'change' };
    for (const job of wanted) await create(set, job);
    const labels = { [wanted.length > 0 ? PreDownloadLabel.created : PreDownloadLabel.ignored]: 'true' };
    await kube.patch(Revisions, update.metadata, { metadata: { labels } });
    return { on: 'change' };
  }

  async function create(set: Stored<StatefulSet>, job: ImagePullJob): Promise<void> {
    const what = `ImagePullJob ${job.metadata?.name} for ${job.spec.image}`;
    try {
      if (await kube.createIfAbsent(ImagePullJobs, job))
        events.normal(StatefulSets, set, 'CreatedImagePullJob', `created ${what}`);
    } catch (error) {
      events.warning(StatefulSets, set, 'FailedCreateImagePullJob', `cannot create ${what}: ${messageOf(error)}`);
      throw error;
    }
  }
}
