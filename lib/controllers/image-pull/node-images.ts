import { sameJson } from '../../support/equality';
import { ImagePullJobs } from '../../api/image-pull/image-pull-job';
import { NodeImages } from '../../api/image-pull/node-image';
import { nodeImageStatusOf, pullsOn } from '../../api/image-pull';
import { pruneNodeImage } from './policy/node-image';
import type { Manager } from '../../runtime/manager';
import { at } from '../../runtime/next';
import type { NodeView } from '../../runtime/node-view';
import type { Next } from '../../runtime/queue';

/** Keeps a NodeImage that has no node. */
const FAKE_NODE_IMAGE_LABEL = 'apps.kruise.io/fake-nodeimage';

export function registerNodeImages(manager: Manager, { nodes, daemons }: NodeView): void {
  const { kube, clock } = manager;
  const jobs = manager.watch(ImagePullJobs);
  const lists = manager.watch(NodeImages);
  const listing = lists.index((list) =>
    pullsOn(list).flatMap(({ wanted }) => wanted.ownerReferences?.flatMap(({ uid }) => uid ?? []) ?? []),
  );
  const queue = manager.control({ name: 'nodeimage', workers: 4, reconcile });
  daemons.onChange((name) => queue.add(name));
  nodes.onChange((now, before) => !sameJson(now, before) && queue.add((now ?? before)!.name));
  lists.onChange((now, before) => queue.add((now ?? before)!.metadata.name));
  jobs.onChange((now, before) => {
    const [is, was] = [now, before].map((job) => [job?.metadata.uid, job?.spec, job?.status?.completionTime]);
    if (before && !sameJson(is, was))
      for (const { metadata } of listing.get(before.metadata.uid)) queue.add(metadata.name);
  });

  async function reconcile(name: string): Promise<Next> {
    const [node, found] = [nodes.get(name), lists.get(name)];
    if (!found) {
      if (node && daemons.runsOn(name)) await kube.createIfAbsent(NodeImages, { metadata: node, spec: {} });
      return { on: 'change' };
    }
    const standalone = found.metadata.labels?.[FAKE_NODE_IMAGE_LABEL] !== undefined;
    if (!node && !standalone) {
      await kube.delete(NodeImages, found.metadata, { uid: found.metadata.uid });
      return { on: 'change' };
    }
    const labels = standalone ? found.metadata.labels : node?.labels;
    const { spec, pulls, givenUp, nextMs } = pruneNodeImage(found, (key) => jobs.get(key), clock.now());
    const current = sameJson([spec.images ?? {}, labels ?? {}], [found.spec.images ?? {}, found.metadata.labels ?? {}]);
    const list = current
      ? found
      : await kube.replace(NodeImages, { ...found, metadata: { ...found.metadata, labels }, spec });
    if (givenUp) await kube.writeStatus(NodeImages, list, nodeImageStatusOf(pulls));
    return at(nextMs, clock);
  }
}
