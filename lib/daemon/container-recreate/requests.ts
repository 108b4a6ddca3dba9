import { type ContainerRecreateRequest, ContainerRecreateRequests as Requests } from '../../api/container-recreate';
import { nodeLabelOf, RecreateLabel } from '../../api/container-recreate/keys';
import { keyOf } from '../../api/kubernetes/object';
import { GrpcCode, hasGrpcCode } from '../../runtime/grpc/client';
import { messageOf } from '../../runtime/log';
import type { Next } from '../../runtime/queue';
import { requeueAt } from '../../runtime/requeue';
import type { NodeContext } from '../context';
import { afterStop, byQueueOrder, isTargetOf, nextStep } from './next-step';
import { stopContainer } from './stop';

function podKeyOf({ metadata, spec }: ContainerRecreateRequest): string {
  return keyOf({ namespace: metadata?.namespace, name: spec.podName });
}

/** Carries out ContainerRecreateRequests, one at a time for each pod. */
export function registerContainerRecreate(context: NodeContext): void {
  const { manager, nodeName, pods } = context;
  const { kube, clock } = manager;
  const requests = manager.watch(Requests, {
    labelSelector: `${RecreateLabel.nodeName}=${nodeLabelOf(nodeName)},${RecreateLabel.active}=true`,
  });
  const byPod = requests.index(podKeyOf);
  // Many workers are needed, because each is busy for as long as a game takes to save and exit.
  manager
    .control({ name: 'restart-requests', workers: 1000, reconcile })
    .watches(requests, podKeyOf)
    .watches(pods, (_, key) => (byPod.count(key) > 0 ? key : undefined), { when: (now) => now !== undefined });

  // A separate controller acknowledges requests. Otherwise a request that waits behind a slow stop would have no phase,
  // and the manager would fail it as unanswered.
  manager
    .control({
      name: 'restart-queue',
      reconcile: async (key) => {
        const request = requests.get(key);
        const pod = request && pods.get(podKeyOf(request));
        if (request && pod && isTargetOf(request, pod) && !request.status?.phase) {
          await kube.writeStatus(Requests, request, { ...request.status, phase: 'Pending' });
        }
        return { on: 'change' };
      },
    })
    .for(requests, { when: (now) => now !== undefined && !now.status?.phase, delayMs: 200 });

  async function reconcile(key: string): Promise<Next> {
    const pod = pods.get(key);
    const [request] = [...byPod.get(key)]
      .filter((each) => pod && isTargetOf(each, pod) && each.status?.phase !== 'Completed')
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .sort(byQueueOrder);
    if (!pod || !request) return { on: 'change' };

    const { status, stop, nextMs } = nextStep(request, pod, clock.now());
    await kube.writeStatus(Requests, request, status);
    if (!stop) return requeueAt(nextMs, clock);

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

  /**
   * Retries the write here, because the manager updates the same status, and a later reconcile could not tell that this
   * daemon stopped the container.
   */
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
