import type { GameServerSetSpec } from '../../../api/game-server-set';
import { IdSet } from '../../../support/id-set';
import type { ScalePlan } from '../../game-server-set/policy/scale-plan';
import { presenceOf } from '../../game-server/policy/state';

/**
 * Counts over the ids that a set wants. An id with no pod yet counts as idle, and a pod being scaled away is left out.
 */
export interface KedaCounts {
  readonly replicas: number;
  readonly idle: number;
  readonly waitToBeDeleted: number;
}

export function kedaCountsOf({ shardkit }: GameServerSetSpec, { scaling, slotOf }: ScalePlan): KedaCounts {
  const opsStates = Array.from(scaling.running.minus(IdSet.of(shardkit?.heldIds)), (id) => {
    const { pod, server } = slotOf(id);
    // A GameServer that its pod owns is deleted with it, and is recreated with opsState None.
    const startsAfresh =
      presenceOf(pod) === 'terminating' && server?.metadata.ownerReferences?.some(({ kind }) => kind === 'Pod');
    return (startsAfresh ? undefined : server?.spec.opsState) ?? 'None';
  });
  const count = (opsState: string): number => opsStates.filter((one) => one === opsState).length;
  return { replicas: scaling.replicas, idle: count('None'), waitToBeDeleted: count('WaitToBeDeleted') };
}

type Metadata = Readonly<Record<string, string | undefined>>;

/** Throws if the trigger's metadata is invalid. */
export function minAvailableOf({ minAvailable = '0' }: Metadata): number {
  // Rounded to a 32-bit float, so that existing triggers give the same result as before.
  const value = /^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?$/i.test(minAvailable)
    ? Math.fround(Number(minAvailable))
    : NaN;
  if (Number.isFinite(value)) return value;
  throw new Error(
    `minAvailable must be a number of servers, or a share such as 0.3, got ${JSON.stringify(minAvailable)}`,
  );
}

export function kedaReplicas({ replicas, idle, waitToBeDeleted }: KedaCounts, metadata: Metadata): number {
  const max = /^[-+]?[0-9]+$/.test(metadata.maxAvailable ?? '') ? Number(metadata.maxAvailable) : Infinity;
  const min = Math.min(idleWanted(minAvailableOf(metadata), replicas, idle), max);
  if (idle < min) return replicas + min - idle;
  if (waitToBeDeleted > 0) return Math.max(0, replicas - waitToBeDeleted);
  return Math.max(0, replicas - Math.max(0, idle - max));
}

function idleWanted(minAvailable: number, replicas: number, idle: number): number {
  if (minAvailable === 0 || minAvailable >= 1) return Math.ceil(minAvailable);
  const lacking = (replicas * minAvailable - idle) / (1 - minAvailable);
  return lacking <= 0 ? 0 : idle + Math.ceil(Math.round(lacking * 100) / 100);
}
