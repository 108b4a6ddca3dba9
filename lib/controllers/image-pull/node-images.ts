import { nodeImageStatusOf, pullsOn } from '../../api/image-pull';
import { type ImagePullJob, ImagePullJobs } from '../../api/image-pull/image-pull-job';
import { NodeImages } from '../../api/image-pull/node-image';
import { changed } from '../../runtime/builder';
import type { Manager } from '../../runtime/manager';
import type { NodeCaches } from '../../runtime/node-caches';
import type { Next } from '../../runtime/queue';
import { requeueAt } from '../../runtime/requeue';
import { sameJson } from '../../support/equality';
import { pruneNodeImage } from './policy/node-image';

/** A NodeImage with this label is kept even though it has no node. */
const FAKE_NODE_IMAGE_LABEL = 'apps.kruise.io/fake-nodeimage';

export function registerNodeImages(manager: Manager, { nodes, daemons }: NodeCaches): void {
  const { kube, clock } = manager;
  const jobs = manager.watch(ImagePullJobs);
  const nodeImages = manager.watch(NodeImages);
  const byJobUid = nodeImages.index((nodeImage) =>
    pullsOn(nodeImage).flatMap(({ wanted }) => wanted.ownerReferences?.flatMap(({ uid }) => uid ?? []) ?? []),
  );
  const jobChanged = changed(({ metadata, spec, status }: ImagePullJob) => [
    metadata?.uid,
    spec,
    status?.completionTime,
  ]);
  manager
    .control({ name: 'nodeimage', workers: 4, reconcile })
    .for(nodeImages)
    .for(nodes, { when: changed() })
    .watchesKeys(daemons)
    .watches(jobs, (job) => byJobUid.get(job.metadata.uid).map(({ metadata }) => metadata.name), {
      when: (now, before) => before !== undefined && jobChanged(now, before),
    });

  async function reconcile(name: string): Promise<Next> {
    const [node, found] = [nodes.get(name), nodeImages.get(name)];
    if (!found) {
      if (node && daemons.runsOn(name)) await kube.createIfAbsent(NodeImages, { metadata: node, spec: {} });
      return { on: 'change' };
    }
    const isFake = found.metadata.labels?.[FAKE_NODE_IMAGE_LABEL] !== undefined;
    if (!node && !isFake) {
      await kube.delete(NodeImages, found.metadata, { uid: found.metadata.uid });
      return { on: 'change' };
    }
    const labels = isFake ? found.metadata.labels : node?.labels;
    const { spec, pulls, timedOut, nextMs } = pruneNodeImage(found, (key) => jobs.get(key), clock.now());
    const current = sameJson([spec.images ?? {}, labels ?? {}], [found.spec.images ?? {}, found.metadata.labels ?? {}]);
    const nodeImage = current
      ? found
      : await kube.replace(NodeImages, { ...found, metadata: { ...found.metadata, labels }, spec });
    if (timedOut) await kube.writeStatus(NodeImages, nodeImage, nodeImageStatusOf(pulls));
    return requeueAt(nextMs, clock);
  }
}
