import { imageOf, isFinished, type ListedPull, nodeImageStatusOf, pullsOn } from '../../api/image-pull';
import { ImagePullJobs } from '../../api/image-pull/image-pull-job';
import { type NodeImage, NodeImages, type TagStatus } from '../../api/image-pull/node-image';
import { timestamp } from '../../api/kubernetes/conditions';
import type { Stored } from '../../api/kubernetes/object';
import { Secrets } from '../../api/kubernetes/resources';
import { messageOf } from '../../runtime/log';
import type { Next } from '../../runtime/queue';
import type { NodeContext } from '../context';
import { type PullContext, pullImage } from './pull';

interface PullTask {
  status: TagStatus;
  readonly abort: AbortController;
}

/** Pulls the images that this node's NodeImage lists. */
export function registerPulls(
  { manager, nodeName, runtime, events }: NodeContext,
  maxPulls: number,
  { plugins, podDefaults }: Pick<PullContext, 'plugins' | 'podDefaults'>,
): void {
  const { kube, clock } = manager;
  const nodeImages = manager.watch(NodeImages, { fieldSelector: `metadata.name=${nodeName}` });
  const queue = manager.control({ name: 'pulls', reconcile }).for(nodeImages);
  const context: PullContext = {
    runtime,
    clock,
    plugins,
    podDefaults,
    secret: (name) => kube.get(Secrets, { namespace: kube.mode.pullSecretNamespace, name }),
  };
  /** Pulls in progress, and finished pulls whose result is not in the status yet. */
  const tasks = new Map<string, PullTask>();

  async function reconcile(): Promise<Next> {
    const node = nodeImages.get(nodeName);
    const pulls = node ? pullsOn(node) : [];
    const idOf = ({ repository, wanted }: ListedPull): string => `${repository} ${wanted.tag} ${wanted.version ?? 0}`;
    const unfinished = new Map(pulls.filter(({ status }) => !isFinished(status)).map((pull) => [idOf(pull), pull]));
    for (const [id, { abort }] of tasks) {
      if (unfinished.has(id)) continue;
      abort.abort();
      tasks.delete(id);
    }
    if (!node) return { on: 'change' };

    let free = maxPulls - [...tasks.values()].filter(({ status }) => !isFinished(status)).length;
    for (const [id, pull] of unfinished) if (!tasks.has(id) && free-- > 0) tasks.set(id, start(node, pull));
    const reports = pulls.map((pull): ListedPull => {
      const waiting = { tag: pull.wanted.tag, version: pull.wanted.version, phase: 'Waiting' } as const;
      return unfinished.has(idOf(pull)) ? { ...pull, status: tasks.get(idOf(pull))?.status ?? waiting } : pull;
    });
    await kube.writeStatus(NodeImages, node, nodeImageStatusOf(reports));
    return { on: 'change' };
  }

  function start(node: Stored<NodeImage>, pull: ListedPull): PullTask {
    const {
      repository,
      wanted: { tag, version, ownerReferences = [] },
    } = pull;
    const image = imageOf({ repository, tag });
    const startTime = pull.status?.startTime ?? timestamp(clock.now());
    const task: PullTask = {
      status: { tag, version, phase: 'Pulling', progress: 0, startTime },
      abort: new AbortController(),
    };
    const finish = (result: Partial<TagStatus>): void => {
      task.status = { ...task.status, ...result, completionTime: timestamp(clock.now()) };
      queue.add(nodeName);
    };
    pullImage(pull, context, task.abort.signal).then(
      (id) => {
        finish({ phase: 'Succeeded', progress: 100, imageID: `${repository}@${id.replace(/^.*@/, '')}` });
        events.normal(NodeImages, node, 'PullImageSucceed', `pulled ${image}`);
      },
      (error: unknown) => {
        if (task.abort.signal.aborted) return;
        finish({ phase: 'Failed', message: messageOf(error).slice(0, 1024) });
        const message = `cannot pull ${image} on ${nodeName}: ${messageOf(error)}`;
        events.warning(NodeImages, node, 'PullImageFailed', message);
        for (const { kind, name = '', namespace, uid } of ownerReferences) {
          if (kind !== ImagePullJobs.kind) continue;
          events.warning(ImagePullJobs, { metadata: { name, namespace, uid } }, 'PullImageFailed', message);
        }
      },
    );
    return task;
  }
}
