import type { StatefulSet } from '../../../api/stateful-set';
import { rollingUpdateOf } from '../../../api/stateful-set/validation';

export interface RankableServer {
  readonly name: string;
  readonly node: string;
  /** Its node is cordoned, or is about to be removed. */
  readonly draining: boolean;
  /** Its revision is not the one that this request prefers, which is the newest unless a partition holds. */
  readonly outdated: boolean;
  /** A rollout has just updated it, and it may still crash. */
  readonly onTrial?: boolean;
}

/**
 * Sorts servers in the order in which to allocate them: those on nodes that are not draining first, then those not on
 * trial, then those on the preferred revision, then by the number of matches on their node. The order counts the matches
 * that it will itself add, so it is valid for a whole burst of requests.
 */
export function inOrderOfPreference<C extends RankableServer>(
  candidates: readonly C[],
  placement: 'Pack' | 'Spread',
  matchesOn: (node: string) => number,
): C[] {
  const byTier = (a: C, b: C): number =>
    Number(a.draining) - Number(b.draining) ||
    Number(!!a.onTrial) - Number(!!b.onTrial) ||
    Number(a.outdated) - Number(b.outdated);
  // Shorter names first puts arena-2 before arena-10, so the ids that a scale-down removes first are used last.
  const byName = (a: C, b: C): number => a.name.length - b.name.length || (a.name < b.name ? -1 : 1);
  const loads = new Map<string, number>();
  const firstOnNode = new Map<string, number>();
  const ranked = candidates
    .toSorted((a, b) => byTier(a, b) || byName(a, b))
    .map((candidate, index) => {
      const { node } = candidate;
      const load = loads.get(node) ?? matchesOn(node);
      loads.set(node, placement === 'Spread' ? load + 1 : load);
      const group = firstOnNode.get(node) ?? index;
      firstOnNode.set(node, group);
      return { candidate, load: placement === 'Spread' ? load : -load, group };
    });
  ranked.sort((a, b) => byTier(a.candidate, b.candidate) || a.load - b.load || a.group - b.group);
  return ranked.map(({ candidate }) => candidate);
}

/** The share of a set's matches that its new revision should get, while a partition keeps servers on the old one. */
export function canaryShareOf({ spec, status }: StatefulSet): number | undefined {
  const { partition = 0 } = rollingUpdateOf(spec);
  if (partition === 0 || status?.currentRevision === status?.updateRevision) return undefined;
  const replicas = (spec.replicas ?? 1) - (spec.shardkit?.surge?.replicas ?? 0);
  return Math.max(0, 1 - partition / replicas);
}
