import { hasFinished, hasRestartGate, matchOn } from '../../api/allocation/match';
import { Annotation, Label } from '../../api/game-server/keys';
import type { Progress } from '../../api/kubernetes/conditions';
import { Pods } from '../../api/kubernetes/resources';
import { StatefulSets } from '../../api/stateful-set';
import { hasCode } from '../../runtime/kube/error';
import type { LivePod, StatefulSetContext } from './context';
import type { EventAggregator } from './event-aggregator';
import { recordFailure } from './failure';
import { lifecycleStateOf } from './policy/hooks';
import { resizeRefusedWrite, resizeRewrittenWrite } from './policy/in-place-writes';
import { nextWrite, type PodIntent } from './policy/lifecycle';
import type { PodWrite, StrategicPodPatch } from './policy/pod-write';
import type { WorkloadSettings } from './policy/settings';

/**
 * More than the longest sequence of writes. It is reached only if something, such as a mutating webhook, undoes them.
 */
const MAX_WRITES = 10;

const FAILURES = {
  delete: 'FailedDelete',
  update: 'FailedUpdatePodInPlace',
  keep: 'FailedUpdate',
  wait: 'FailedUpdate',
};

/** Writes to a pod until it matches the intent or must wait. Returns the cause if a write fails. */
export async function convergePod(
  { pod, ordinal }: { readonly pod: LivePod; readonly ordinal: number },
  intent: PodIntent,
  settings: WorkloadSettings,
  podEvents: EventAggregator,
  context: StatefulSetContext,
): Promise<Progress | undefined> {
  const what = `${intent.to === 'delete' ? 'delete' : 'update'} pod ${pod.metadata.name}`;
  try {
    for (let writes = 0; writes < MAX_WRITES; writes++) {
      const write = nextWrite({ pod, ordinal }, intent, settings, context.clock.now());
      if (!write) return undefined;
      const after = await send(pod, write, settings, context);
      observeState(pod, after, context);
      if (!after) podEvents.record('SuccessfulDelete', ordinal);
      else if (revisionOf(after) !== revisionOf(pod)) podEvents.record('SuccessfulUpdatePodInPlace', ordinal);
      // The result of the unconditional `gates` write may include other writers' changes, which the intent did not
      // consider.
      if (!after || write.to === 'gates') return undefined;
      pod = after;
    }
    throw new Error('its changes do not last; look for an admission webhook that undoes them');
  } catch (error) {
    // The pod has changed or is gone, and that event triggers another reconcile.
    if (hasCode(error, 404, 409)) return undefined;
    return recordFailure(settings.set, { reason: FAILURES[intent.to], what }, error, context);
  }
}

export async function writeOnce(
  pod: LivePod,
  write: PodWrite,
  settings: WorkloadSettings,
  context: StatefulSetContext,
): Promise<Progress | undefined> {
  try {
    return void (await send(pod, write, settings, context));
  } catch (error) {
    if (hasCode(error, 404, 409)) return undefined;
    return recordFailure(
      settings.set,
      { reason: 'FailedUpdate', what: `update pod ${pod.metadata.name}` },
      error,
      context,
    );
  }
}

/** Changes or deletes an existing pod, provided that it has not changed since the decision was made. */
async function send(
  pod: LivePod,
  write: PodWrite,
  settings: WorkloadSettings,
  context: StatefulSetContext,
): Promise<LivePod | undefined> {
  const { kube } = context;
  const { uid, resourceVersion } = pod.metadata;
  const type = 'strategic';
  switch (write.to) {
    case 'delete': {
      // No container runs or can start, so delete without a grace period: the replacement need not wait for the
      // kubelet.
      const hasEnded = matchOn(pod) === 'Ended' && hasRestartGate(pod) && !runsAnything(pod);
      await kube.delete(Pods, pod.metadata, { uid, resourceVersion, gracePeriodSeconds: hasEnded ? 0 : undefined });
      return undefined;
    }
    case 'pod':
      return kube.patchIfUnchanged(Pods, pod, write.patch, { type });
    case 'status':
      return kube.patchIfUnchanged(Pods, pod, write.patch, { type, subresource: 'status' });
    case 'gates':
      return kube.patch(Pods, pod.metadata, { ...write.patch, metadata: { uid } }, { type, subresource: 'status' });
    case 'resize': {
      try {
        pod = await resize(pod, write.patch, context);
      } catch (error) {
        if (!hasCode(error, 400, 403, 422)) throw error;
        // On a cluster without in-place resize, the rest of the message quotes the whole pod.
        const message = error.message.replace(/\n.*/s, '').slice(0, 500);
        const text = `cannot resize pod ${pod.metadata.name}: ${message}`;
        context.events.warning(StatefulSets, settings.set, 'FailedUpdatePodInPlace', text);
        return send(pod, resizeRefusedWrite(pod, message, context.clock.now()), settings, context);
      }
      const rewritten = resizeRewrittenWrite(pod, context.clock.now());
      return rewritten ? send(pod, rewritten, settings, context) : pod;
    }
  }
}

/** Before Kubernetes 1.32 there is no subresource, and a resize is a write to the pod. */
async function resize(pod: LivePod, patch: StrategicPodPatch, { kube }: StatefulSetContext): Promise<LivePod> {
  try {
    return await kube.patchIfUnchanged(Pods, pod, patch, { type: 'strategic', subresource: 'resize' });
  } catch (error) {
    if (!hasCode(error, 404)) throw error;
    return kube.patchIfUnchanged(Pods, pod, patch, { type: 'strategic' });
  }
}

function runsAnything(pod: LivePod): boolean {
  const { containerStatuses = [], initContainerStatuses = [] } = pod.status ?? {};
  return [...containerStatuses, ...initContainerStatuses].some(
    ({ state, containerID }) => state?.running && !hasFinished(pod, containerID),
  );
}

function revisionOf({ metadata }: LivePod): string | undefined {
  return metadata.labels?.[Label.revision];
}

function observeState(before: LivePod, after: LivePod | undefined, { stateSeconds, clock }: StatefulSetContext): void {
  const state = lifecycleStateOf(before);
  const sinceMs = Date.parse(before.metadata.annotations?.[Annotation.lifecycleTimestamp] ?? '');
  if (Number.isNaN(sinceMs) || (after && lifecycleStateOf(after) === state)) return;
  stateSeconds.observe({ state }, Math.max(0, clock.now() - sinceMs) / 1000);
}
