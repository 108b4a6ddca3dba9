import type { Pod, PodCondition } from 'kubernetes-types/core/v1';
import { findCondition, timestamp } from '../../../api/kubernetes/conditions';
import { Annotation, Label, type LifecycleState } from '../../../api/game-server/keys';
import { stateOf } from './hooks';

export interface PodMetadataPatch {
  readonly labels?: Record<string, string | null>;
  readonly annotations?: Record<string, string | null>;
  readonly finalizers?: readonly string[];
}

/** A strategic merge patch. */
export interface PodPatch {
  readonly metadata?: PodMetadataPatch;
  readonly spec?: { readonly containers: readonly object[] };
  readonly status?: { readonly conditions: readonly PodCondition[] };
}

/**
 * One write to a pod that exists. Each is sound only for the version of the pod that it was worked out from, but for
 * `gates`: the first answer to the readiness gates, which nobody else can have given and which must not race the scheduler.
 */
export type PodWrite =
  { readonly to: 'pod' | 'status' | 'gates' | 'resize'; readonly patch: PodPatch } | { readonly to: 'delete' };

/** The metadata that puts a pod in a lifecycle state, along with `more`. */
export function entering(
  pod: Pod,
  state: LifecycleState,
  nowMs: number,
  more: PodMetadataPatch = {},
): PodMetadataPatch {
  const stays = stateOf(pod) === state && pod.metadata?.annotations?.[Annotation.lifecycleTimestamp];
  return {
    ...more,
    labels: { ...more.labels, [Label.lifecycleState]: state },
    annotations: { ...more.annotations, [Annotation.lifecycleTimestamp]: stays || timestamp(nowMs) },
  };
}

/** Closing a gate takes `Ready` with it, so that nobody counts on the pod until the kubelet catches up. */
export function conditionsPatch(pod: Pod, gates: readonly PodCondition[], nowMs: number): PodPatch {
  const closed = gates.find(({ status }) => status === 'False');
  const unready = closed && findCondition(pod.status?.conditions, 'Ready')?.status === 'True';
  const message = `the readiness gate ${closed?.type} is False`;
  const ready = unready ? [{ type: 'Ready', status: 'False', reason: 'ReadinessGatesNotReady', message }] : [];
  return {
    status: { conditions: [...gates, ...ready].map((one) => ({ ...one, lastTransitionTime: timestamp(nowMs) })) },
  };
}
