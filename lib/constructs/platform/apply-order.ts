import { type ApiObject, App, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { GROUPS } from '../../api/platform/install-mode';
import { objectsIn } from './objects';

export function isOfOurKinds(object: ApiObject): boolean {
  return GROUPS.includes(object.apiGroup);
}

/**
 * Puts `first` ahead of the objects that need it, and its chart's file ahead of theirs, in whatever order the program
 * declares them. It runs as a validation, the only hook that cdk8s calls once the whole app is known.
 */
export function applyFirst(first: Construct, needsIt: (object: ApiObject) => boolean): void {
  let knownSize = 0;
  first.node.addValidation({
    validate: () => {
      // Every chart validates the whole app again.
      const all = first.node.root.node.findAll();
      if (all.length !== knownSize) order(first, all, objectsIn(first.node.root).filter(needsIt));
      knownSize = all.length;
      return [];
    },
  });
}

function order(first: Construct, all: readonly IConstruct[], followers: readonly ApiObject[]): void {
  const home = Chart.of(first);
  const earlier = new Set(all.slice(0, all.indexOf(first)));
  const own = objectsIn(first);
  for (const object of followers) {
    if (object.chart === home && earlier.has(object) && !first.node.dependencies.includes(object)) {
      object.addDependency(...own);
    }
  }

  const charts = new Set(followers.map(({ chart }) => chart).filter((chart) => chart !== home));
  if (charts.size === 0) return;
  // cdk8s numbers its files once any chart depends on another, and turns each such dependency into one per pair of
  // objects. A chart outside the app gets the numbers for free; only a chart that would sort wrongly pays for pairs.
  home.addDependency(new Chart(new App(), 'shardkit-file-numbering'));
  const needs = chartDependencies(all);
  const before = reachable(home, needs);
  const inDeclaredOrder = [...needs.values()].every((targets) => targets.size === 0);
  for (const chart of charts) {
    const sortsRight = inDeclaredOrder && all.indexOf(chart) > all.indexOf(home);
    if (!sortsRight && !before.has(chart) && !reachable(chart, needs).has(home)) chart.addDependency(home);
  }
}

/** Which charts of the app each chart comes after, as cdk8s will work it out. */
function chartDependencies(all: readonly IConstruct[]): Map<Chart, Set<Chart>> {
  const needs = new Map(all.filter((node) => node instanceof Chart).map((chart) => [chart, new Set<Chart>()]));
  for (const source of all) {
    const nested = source instanceof Chart ? source.node.children.filter((child) => child instanceof Chart) : [];
    for (const target of [...nested, ...source.node.dependencies]) {
      const [from, to] = [Chart.of(source), Chart.of(target)];
      if (from !== to && needs.has(to)) needs.get(from)?.add(to);
    }
  }
  return needs;
}

function reachable(start: Chart, needs: ReadonlyMap<Chart, ReadonlySet<Chart>>): Set<Chart> {
  const found = new Set([start]);
  for (const chart of found) for (const next of needs.get(chart) ?? []) found.add(next);
  return found;
}
