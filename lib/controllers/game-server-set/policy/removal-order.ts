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
  /** It cannot take a match now, is due for an update, or is a canary. Only in a set whose ids are interchangeable. */
  readonly spare?: boolean;
  /** Only in a packed set. */
  readonly node?: string | undefined;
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

export function isInUse(candidate: RemovalCandidate): boolean {
  return candidate.pod === 'running' && opsStateRankOf(candidate) > 0;
}

/** The order in which a scale-down removes servers. Among equals it empties the node that has the least to lose. */
export function inRemovalOrder<C extends RemovalCandidate>(candidates: readonly C[]): C[] {
  const loads = new Map<string | undefined, { inUse: number; all: number; lowestId: number }>();
  const ranked = candidates.map((candidate) => {
    const load = loads.get(candidate.node) ?? { inUse: 0, all: 0, lowestId: Infinity };
    loads.set(candidate.node, load);
    load.inUse += Number(opsStateRankOf(candidate) > 0);
    load.all++;
    load.lowestId = Math.min(load.lowestId, candidate.id);
    return { load, candidate };
  });
  ranked.sort(
    ({ candidate: a, load: onA }, { candidate: b, load: onB }) =>
      rankOf(a) - rankOf(b) ||
      opsStateRankOf(a) - opsStateRankOf(b) ||
      priorityOf(b.spec.deletionPriority) - priorityOf(a.spec.deletionPriority) ||
      Number(!!b.spare) - Number(!!a.spare) ||
      onA.inUse - onB.inUse ||
      onA.all - onB.all ||
      onB.lowestId - onA.lowestId ||
      b.id - a.id,
  );
  return ranked.map(({ candidate }) => candidate);
}
