import { Pods } from '../../api/kubernetes/resources';
import { sameJson } from '../../support/equality';
import {
  type ContainerRecreateRequest,
  ContainerRecreateRequests as Requests,
} from '../../api/container-recreate/schema';
import { UNREADY_ACQUIRED } from '../../api/container-recreate/keys';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import * as rules from './policy/request';
import type { Manager } from '../../runtime/manager';
import { at } from '../../runtime/next';
import type { Daemons } from '../../runtime/node-view';
import type { Next } from '../../runtime/queue';

type Request = Stored<ContainerRecreateRequest>;

/** The daemon's writes bring most news. Only a pod's end does not, and a watch for that would load a whole namespace. */
const POD_POLL_MS = 3000;

/** Ties each ContainerRecreateRequest to its pod, keeps the pod unready if asked, and ends what cannot go on. */
export function registerRecreateRequests(manager: Manager, daemons: Daemons): void {
  const { kube, clock } = manager;
  const events = manager.events('containerrecreaterequest-controller');
  const requests = manager.watch(Requests);
  const queue = manager.control({ name: 'containerrecreaterequest', workers: 4, reconcile });
  /** Requests that have ended in this process's sight, and so get a last look at their containers. */
  const justEnded = new Set<string>();
  requests.onChange((now, before) => {
    const key = keyOf((now ?? before)!.metadata);
    if (now && before && rules.isOpen(before) && !rules.isOpen(now) && manager.leading) justEnded.add(key);
    queue.add(key);
  });

  async function reconcile(key: string): Promise<Next> {
    let request = requests.get(key);
    let nextMs = Infinity;
    if (
      request &&
      (rules.isOpen(request) || justEnded.has(key) || request.metadata.finalizers?.includes(UNREADY_ACQUIRED))
    ) {
      ({ request, nextMs } = await advance(request));
    }
    justEnded.delete(key);
    if (!request) return { on: 'change' };

    const { metadata, spec, status } = await withMetadata(request, rules.needsHold(request));
    const dueMs = Date.parse(status?.completionTime ?? '') + (spec.ttlSecondsAfterFinished ?? Infinity) * 1000;
    if (rules.isOpen(request)) return at(Math.min(nextMs, clock.now() + POD_POLL_MS), clock);
    if (!(clock.now() >= dueMs)) return at(dueMs, clock);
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
      const tied = rules.bindToPod(request, pod);
      request = await kube.replace(Requests, { ...tied, metadata: rules.metadataOf(tied, false) });
      if (!daemons.runsOn(pod.spec?.nodeName ?? '')) events.warning(Requests, request, 'NoDaemon', rules.NO_DAEMON);
    }
    // The finalizer comes before the hold and goes after it, so no crash leaves a pod unready for good.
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
