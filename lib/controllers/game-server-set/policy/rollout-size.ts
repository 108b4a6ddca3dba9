// The numbers of a rollout that depend on the size of the set.
import type { GameServerSetSpec } from '../../../api/game-server-set';
import type { StatefulSet } from '../../../api/stateful-set';

export function countOf(amount: number | string, replicas: number, round: (exact: number) => number): number {
  return typeof amount === 'number' ? amount : round((Number.parseInt(amount) * replicas) / 100);
}

/**
 * A percentage is rounded up, but below 100% it leaves one server to try the new revision on, if there is a second. It
 * stays above 0 in an empty set, whose canary would otherwise be promoted.
 */
export function partitionOf({ updateStrategy }: GameServerSetSpec, replicas: number): number {
  const { partition = 0 } = updateStrategy?.rollingUpdate ?? {};
  const kept = countOf(partition, Math.max(replicas, 1), Math.ceil);
  return typeof partition === 'string' && partition !== '100%' && replicas > 1 ? Math.min(kept, replicas - 1) : kept;
}

/**
 * The extra servers to run now. The workload reports the pods that are due, and updates only as many at a time as
 * extra ones are available.
 */
export function surgeOf({ replicas = 0, shardkit }: GameServerSetSpec, workload: StatefulSet | undefined): number {
  const due = workload?.status?.shardkit?.dueReplicas;
  if (!shardkit?.maxSurge || !due) return 0;
  const running = workload.spec.shardkit?.surge?.replicas ?? 0;
  return Math.min(Math.max(due, running), countOf(shardkit.maxSurge, replicas, Math.ceil), replicas);
}
