import type { Pod } from 'kubernetes-types/core/v1';
import { BackupLabel } from '../../../api/backup';
import type { Condition } from '../../../api/kubernetes/conditions';
import { IdSet } from '../../../support/id-set';
import type { GameServerSetSpec } from '../../../api/game-server-set/schema';
import type { StatefulSet } from '../../../api/stateful-set/schema';
import { drainNoticeOn } from '../../../api/protection';
import type { Restore } from './tasks';

/** From once the backup has been found until the end. What a failure leaves half-written, its claims' label holds. */
export function holdsServer({ status }: Restore): boolean {
  return ['Stopping', 'Queued', 'Saving', 'Restoring'].includes(status?.phase ?? '');
}

/** The spec as if the user held these ids too. It is never written back. */
export function withHeld(spec: GameServerSetSpec, ids: IdSet): GameServerSetSpec {
  if (ids.size === 0) return spec;
  return { ...spec, shardkit: { ...spec.shardkit, heldIds: IdSet.of(spec.shardkit?.heldIds).union(ids).toList() } };
}

/** Whether the workload manager has acted on the hold, and so will make no pod. */
export function isHeld(workload: StatefulSet | undefined, id: number): boolean {
  const seen = workload?.status?.observedGeneration === workload?.metadata?.generation;
  return seen && IdSet.of(workload?.spec.shardkit?.heldOrdinals).has(id);
}

/** Why the volumes may not be written yet. `users` are the pods that mount any of them. */
export function obstacleToWriting(server: string, held: boolean, users: readonly Pod[]): string | undefined {
  const own = users.find(({ metadata }) => metadata?.name === server);
  const notice = own && drainNoticeOn(own);
  if (notice) return `waiting for ${server} to empty, until ${notice.until} at the latest`;
  if (own) return `waiting for ${server} to stop`;
  if (!held) return `waiting for the set to hold ${server}`;
  const other = users.find(({ status }) => status?.phase !== 'Succeeded' && status?.phase !== 'Failed');
  return other && `waiting for pod ${other.metadata?.name}, which mounts the volume, to end`;
}

export function halfRestoredAdvice(server: string, namespace: string | undefined): string {
  const label = BackupLabel.halfRestored;
  return (
    `${server} stays stopped, since its world may be half-written: restore it again, or start it as it is with ` +
    `"kubectl -n ${namespace} label pvc -l ${label}=${server} ${label}-"`
  );
}

/** `servers` are those that no restore is at work on. */
export function halfRestored(servers: readonly string[], namespace: string | undefined): Condition[] {
  const [first, ...more] = [...new Set(servers)].sort();
  if (!first) return [];
  const message = halfRestoredAdvice(first, namespace) + (more.length > 0 ? ` (and ${more.length} more)` : '');
  return [{ type: 'HalfRestored', status: 'True', reason: 'HalfRestored', message }];
}
