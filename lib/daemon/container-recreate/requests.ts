import { ContainerRecreateRequests as Requests } from '../../api/container-recreate/schema';
import { nodeLabelOf, RecreateLabel } from '../../api/container-recreate/keys';
import { keyOf } from '../../api/kubernetes/object';
import { GrpcCode, hasGrpcCode } from '../../runtime/grpc/client';
import { messageOf } from '../../runtime/log';
import { at } from '../../runtime/next';
import type { Next } from '../../runtime/queue';
import type { NodeContext } from '../context';
import { afterStop, byQueueOrder, isTargetOf, nextStep } from './next-step';
import { stopContainer } from './stop';

/** Carries out ContainerRecreateRequests, one at a time for each pod. */
export function registerContainerRecreate(context: NodeContext): void {
  const { manager, nodeName, pods } = context;
  const { kube, clock } = manager;
  const requests = manager.watch(Requests, {
    labelSelector: `${RecreateLabel.nodeName}=${nodeLabelOf(nodeName)},${RecreateLabel.active}=true`,
  });
  const byPod = requests.index(({ metadata, spec }) => [keyOf({ namespace: metadata.namespace, name: spec.podName })]);
  // A worker is busy for as long as a game takes to save and exit.
  const queue = manager.control({ name: 'restart-requests', workers: 1000, reconcile });
  requests.onChange((now, before) => {
    const { metadata, spec } = (now ?? before)!;
    queue.add(keyOf({ namespace: metadata.namespace, name: spec.podName }));
  });
  pods.onChange((now) => now && byPod.count(keyOf(now.metadata)) > 0 && queue.add(keyOf(now.metadata)));

  // Apart from the pod's worker, or the manager would take a request behind a slow stop for unanswered.
  const acknowledgements = manager.control({
    name: 'restart-queue',
    reconcile: async (key) => {
      const request = requests.get(key);
      const pod = request && pods.get(keyOf({ namespace: request.metadata.namespace, name: request.spec.podName }));
      if (request && pod && isTargetOf(request, pod) && !request.status?.phase) {
        await kube.writeStatus(Requests, request, { ...request.status, phase: 'Pending' });
      }
      return { on: 'change' };
    },
  });
  requests.onChange((now) => now && !now.status?.phase && acknowledgements.add(keyOf(now.metadata), { delayMs: 200 }));

  async function reconcile(key: string): Promise<Next> {
    const pod = pods.get(key);
    const [request] = [...byPod.get(key)]
      .filter((each) => pod && isTargetOf(each, pod) && each.status?.phase !== 'Completed')
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .sort(byQueueOrder);
    if (!pod || !request) return { on: 'change' };

    const { status, stop, nextMs } = nextStep(request, pod, clock.now());
    await kube.writeStatus(Requests, request, status);
    if (!stop) return at(nextMs, clock);

    const { name, uid } = request.metadata;
    const graceSeconds = request.spec.strategy?.terminationGracePeriodSeconds;
    let failure: string | undefined;
    try {
      await stopContainer(context, pod, { ...stop, graceSeconds, why: `ContainerRecreateRequest ${name}` });
    } catch (error) {
      if (hasGrpcCode(error, GrpcCode.Unavailable)) return { on: 'timer', afterMs: 1000 };
      failure = messageOf(error);
    }
    await recordStop(keyOf(request.metadata), uid, stop.name, failure);
    return { on: 'change' };
  }

  /** The manager writes the same status meanwhile, and a plain retry could no longer tell who stopped the container. */
  async function recordStop(key: string, uid: string, container: string, failure: string | undefined): Promise<void> {
    for (let attempts = 1; ; attempts++) {
      const request = requests.get(key);
      if (request?.metadata.uid !== uid || !request.status || request.status.phase === 'Completed') return;
      try {
        return void (await kube.writeStatus(
          Requests,
          request,
          afterStop(request.status, container, clock.now(), failure),
        ));
      } catch (error) {
        if (attempts === 5) throw error;
        await clock.sleep(50 * attempts);
      }
    }
  }
}
