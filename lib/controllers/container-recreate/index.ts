import { type ContainerRecreateRequest, ContainerRecreateRequests as Requests } from '../../api/container-recreate';
import { UNREADY_ACQUIRED } from '../../api/container-recreate/keys';
import type { Stored } from '../../api/kubernetes/object';
import { Pods } from '../../api/kubernetes/resources';
import type { Manager } from '../../runtime/manager';
import type { ReadyDaemons } from '../../runtime/node-caches';
import type { Next } from '../../runtime/queue';
import { requeueAt } from '../../runtime/requeue';
import { sameJson } from '../../support/equality';
import * as rules from './policy/request';

type Request = Stored<ContainerRecreateRequest>;

/**
 * An open request polls for the deletion of its pod, because a watch would load all pods of the namespace. Other
 * changes arrive as the daemon's status writes.
 */
const POD_POLL_MS = 3000;

/**
 * Binds each ContainerRecreateRequest to its pod, keeps the pod unready if asked, and fails requests that cannot
 * finish.
 */
export function registerRecreateRequests(manager: Manager, daemons: ReadyDaemons): void {
  const { kube, clock } = manager;
  const events = manager.events('containerrecreaterequest-controller');
  const requests = manager.watch(Requests);
  /** Requests that this process saw complete. Each gets one last update of its container status snapshot. */
  const justEnded = new Set<string>();
  requests.onChange((now, before, key) => {
    if (now && before && rules.isOpen(before) && !rules.isOpen(now) && manager.leading) justEnded.add(key);
  });
  manager.control({ name: 'containerrecreaterequest', workers: 4, reconcile }).for(requests);

  async function reconcile(key: string): Promise<Next> {
    let request = requests.get(key);
    let nextMs = Infinity;
    if (
      request &&
      (rules.isOpen(request) || justEnded.has(key) || request.metadata.finalizers?.includes(UNREADY_ACQUIRED))
    ) {
      const advanced = await advance(request);
      request = advanced.request;
      nextMs = advanced.nextMs;
    }
    justEnded.delete(key);
    if (!request) return { on: 'change' };

    const { metadata, spec, status } = await withMetadata(request, rules.needsHold(request));
    const dueMs = Date.parse(status?.completionTime ?? '') + (spec.ttlSecondsAfterFinished ?? Infinity) * 1000;
    if (rules.isOpen(request)) return requeueAt(Math.min(nextMs, clock.now() + POD_POLL_MS), clock);
    if (!(clock.now() >= dueMs)) return requeueAt(dueMs, clock);
    await kube.delete(Requests, metadata, { uid: metadata.uid });
    return { on: 'change' };
  }

  async function advance(found: Request): Promise<{ request: Request; nextMs: number }> {
    let request = found;
    const pod = rules.targetPodOf(
      request,
      await kube.get(Pods, { namespace: found.metadata.namespace, name: found.spec.podName }),
    );
    const { status: end, nextMs } = rules.isOpen(request)
      ? rules.earlyEnd(request, pod, clock.now())
      : { nextMs: Infinity };
    if (end) {
      request = await kube.writeStatus(Requests, request, end);
      events.warning(Requests, request, 'EndedEarly', end.message ?? '');
    }
    if (!pod) return { request, nextMs };

    if (rules.isOpen(request) && !rules.isBound(request)) {
      const bound = rules.bindToPod(request, pod);
      request = await kube.replace(Requests, { ...bound, metadata: rules.metadataOf(bound, false) });
      if (!daemons.runsOn(pod.spec?.nodeName ?? '')) events.warning(Requests, request, 'NoDaemon', rules.NO_DAEMON);
    }
    // Add the finalizer before the readiness hold and remove it after, so that a crash cannot leave the pod unready
    // forever.
    if (rules.needsHold(request)) request = await withMetadata(request, true);
    const conditions = rules.holdConditions(request, pod, clock.now());
    if (conditions.length > 0) {
      await kube.patchIfUnchanged(Pods, pod, { status: { conditions } }, { type: 'strategic', subresource: 'status' });
    }
    if (request.status && !request.metadata.deletionTimestamp) {
      request = await kube.writeStatus(
        Requests,
        request,
        rules.observedStatus(request, request.status, pod, clock.now()),
      );
    }
    return { request, nextMs };
  }

  async function withMetadata(request: Request, holding: boolean): Promise<Request> {
    const metadata = rules.metadataOf(request, holding);
    return sameJson(metadata, request.metadata) ? request : kube.replace(Requests, { ...request, metadata });
  }
}
