import { type Condition, findCondition, type Progress } from '../api/kubernetes/conditions';
import type { KubeObject } from '../api/kubernetes/object';

/** A GameServerSet or an Advanced StatefulSet. */
export interface AnySet extends KubeObject {
  spec: { replicas?: number | undefined };
  status?: {
    observedGeneration?: number | undefined;
    replicas?: number | undefined;
    readyReplicas?: number | undefined;
    updatedReadyReplicas?: number | undefined;
    conditions?: Condition[] | undefined;
  };
}

/** `rolled-out` also waits for what a partition, a pause or protection holds back. */
export type ReadinessGoal = 'ready' | 'rolled-out';

export const UNOBSERVED = 'Unobserved';

/** How far a set is from the goal. Either goal requires that every server has its address. */
export function readinessOf({ metadata, spec, status }: AnySet, goal: ReadinessGoal = 'ready'): Progress {
  if (metadata?.deletionTimestamp) return { state: 'stalled', reason: 'Deleted', message: 'it is being deleted' };
  if (!status || (status.observedGeneration ?? 0) < (metadata?.generation ?? 0)) {
    // A set that waits for an earlier workload to be deleted reports Reconciling without advancing
    // `observedGeneration`.
    const reported = status?.conditions?.find(
      (one) => one.type === 'Reconciling' && one.observedGeneration === metadata?.generation,
    );
    if (reported) return progress('reconciling', reported);
    return { state: 'reconciling', reason: UNOBSERVED, message: 'waiting for its manager to see the change' };
  }
  const [ready, stalled, network, rolledOut] = ['Ready', 'Stalled', 'NetworkReady', 'RolledOut'].map((type) =>
    findCondition(status.conditions, type),
  );
  if (!ready) {
    // OpenKruiseGame's own controller writes counts and no conditions.
    const [done, wanted] = [status.updatedReadyReplicas ?? 0, spec.replicas ?? 1];
    const state = done === wanted && status.readyReplicas === wanted ? 'ready' : 'reconciling';
    return { state, reason: 'Counted', message: `${done} of ${wanted} pods are updated and ready` };
  }
  if (stalled?.status === 'True') return progress('stalled', stalled);
  const open = [ready, network, goal === 'rolled-out' ? rolledOut : undefined].find(
    (one) => one && one.status !== 'True',
  );
  return open ? progress('reconciling', open) : progress('ready', ready);
}

function progress(state: Progress['state'], { reason = '', message = reason }: Condition): Progress {
  return { state, reason, message };
}

/** Longer than the controllers' longest backoff, so that a cause which was just fixed has time to clear. */
const DEFAULT_STALL_TIMEOUT_MS = 20_000;

const STALL_TIMEOUT_MS = new Map([
  // Only an edit of the set fixes these.
  ...['Deleted', 'InvalidSpec', 'InvalidNetwork', 'CannotUpdateInPlace', 'FailedUpdatePVC'].map(
    (reason) => [reason, 1000] as const,
  ),
  // The game may be waiting for a database that was deployed beside it.
  ['CrashLoop', 60_000],
  // A node autoscaler takes minutes.
  ['Unschedulable', Infinity],
]);

/** How long a stall must last to count as permanent. */
export function stallTimeoutMsFor(reason: string): number {
  return STALL_TIMEOUT_MS.get(reason) ?? DEFAULT_STALL_TIMEOUT_MS;
}
