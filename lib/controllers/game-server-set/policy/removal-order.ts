import type { GameServerSpec } from '../../../api/game-server';

/** The state of an id's pod. A `draining` pod is due for deletion, and held by the preDelete hook. */
export type PodPresence = 'running' | 'missing' | 'terminating' | 'draining';

/** The facts that decide which ids a scale-down removes. */
export interface RemovalCandidate {
  readonly id: number;
  readonly pod: PodPresence;
  /** The spec of its server, or an empty one while there is none. */
  readonly spec: GameServerSpec;
  /** The server is protected and occupied, or belongs to an autoscaled set and is not idle. */
  readonly inUse?: boolean;
  /** The server is stopped on purpose, so its missing pod does not make it the first to be removed. */
  readonly held?: boolean;
}

/** A priority as a number: `7` and `"7"` are the same, and anything else counts as 0. */
export function priorityOf(value: number | string | undefined): number {
  return /^[-+]?[0-9]+$/.test(String(value)) ? Number(value) : 0;
}

function rankOf({ pod, spec, held }: RemovalCandidate): number {
  if (spec.opsState === 'Kill') return 0;
  if (held) return 3;
  return pod === 'running' ? 2 : 1;
}

const OPS_STATE_RANK = new Map([
  ['WaitToBeDeleted', -1],
  ['Allocated', 2],
  ['Maintaining', 3],
]);

function opsStateRankOf({ spec: { opsState = '' }, inUse }: RemovalCandidate): number {
  return OPS_STATE_RANK.get(opsState) ?? (inUse ? 1 : 0);
}

/** Sorts servers in the order in which a scale-down removes them. */
export function byRemovalOrder(a: RemovalCandidate, b: RemovalCandidate): number {
  return (
    rankOf(a) - rankOf(b) ||
    opsStateRankOf(a) - opsStateRankOf(b) ||
    priorityOf(b.spec.deletionPriority) - priorityOf(a.spec.deletionPriority) ||
    b.id - a.id
  );
}
