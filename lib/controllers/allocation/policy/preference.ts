export interface Candidate {
  readonly name: string;
  readonly node: string;
  /** Its node is cordoned, or is about to be removed. */
  readonly leaving: boolean;
  readonly outdated: boolean;
  /** It has just been updated, and may yet crash. */
  readonly onTrial?: boolean;
}

/**
 * The order in which to hand servers out: off nodes that are leaving, then known to stay up, then on the newest revision, then by the matches on
 * their node. The order allows for its own effect, so it holds for a whole burst of requests.
 */
export function inOrderOfPreference<C extends Candidate>(
  candidates: readonly C[],
  placement: 'Pack' | 'Spread',
  matchesOn: (node: string) => number,
): C[] {
  const byTier = (a: C, b: C): number =>
    Number(a.leaving) - Number(b.leaving) ||
    Number(!!a.onTrial) - Number(!!b.onTrial) ||
    Number(a.outdated) - Number(b.outdated);
  // Shorter first puts arena-2 before arena-10, so the ids that a scale-down takes first are the last to be used.
  const byName = (a: C, b: C): number => a.name.length - b.name.length || (a.name < b.name ? -1 : 1);
  const loads = new Map<string, number>();
  const firstOnNode = new Map<string, number>();
  const ranked = candidates
    .toSorted((a, b) => byTier(a, b) || byName(a, b))
    .map((candidate, index) => {
      const { node } = candidate;
      const load = loads.get(node) ?? matchesOn(node);
      loads.set(node, placement === 'Spread' ? load + 1 : load);
      if (!firstOnNode.has(node)) firstOnNode.set(node, index);
      return { candidate, load: placement === 'Spread' ? load : -load, group: firstOnNode.get(node)! };
    });
  ranked.sort((a, b) => byTier(a.candidate, b.candidate) || a.load - b.load || a.group - b.group);
  return ranked.map(({ candidate }) => candidate);
}
