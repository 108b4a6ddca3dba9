import { type ApiObject, App, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { GROUPS } from '../../api/platform/install-mode';
import { objectsIn } from './objects';

export function isOfOurKinds(object: ApiObject): boolean {
  return GROUPS.includes(object.apiGroup);
}

/**
 * Orders `first` before the objects that need it, and its chart's file before theirs, whatever order the program
 * declares them in. It runs as a validation, because that is the only hook that cdk8s calls once the whole app is
 * known.
 */
export function applyFirst(first: Construct, needsIt: (object: ApiObject) => boolean): void {
  let knownSize = 0;
  first.node.addValidation({
    validate: () => {
      // cdk8s validates the whole app once per chart, so skip the work unless constructs were added.
      const all = first.node.root.node.findAll();
      if (all.length !== knownSize) order(first, all, objectsIn(first.node.root).filter(needsIt));
      knownSize = all.length;
      return [];
    },
  });
}

function order(first: Construct, all: readonly IConstruct[], dependents: readonly ApiObject[]): void {
  const ownChart = Chart.of(first);
  const earlier = new Set(all.slice(0, all.indexOf(first)));
  const own = objectsIn(first);
  for (const object of dependents) {
    if (object.chart === ownChart && earlier.has(object) && !first.node.dependencies.includes(object)) {
      object.addDependency(...own);
    }
  }

  const charts = new Set(dependents.map(({ chart }) => chart).filter((chart) => chart !== ownChart));
  if (charts.size === 0) return;
  // cdk8s numbers its output files as soon as any chart has a dependency. A dependency between two charts is slow,
  // because it expands to one per pair of objects. So depend on an empty chart outside the app to get the numbering,
  // and add a real dependency only to a chart that would otherwise sort too early.
  ownChart.addDependency(new Chart(new App(), 'shardkit-file-numbering'));
  const dependencies = chartDependencies(all);
  const before = reachable(ownChart, dependencies);
  const inDeclaredOrder = [...dependencies.values()].every((targets) => targets.size === 0);
  for (const chart of charts) {
    const sortsRight = inDeclaredOrder && all.indexOf(chart) > all.indexOf(ownChart);
    if (!sortsRight && !before.has(chart) && !reachable(chart, dependencies).has(ownChart))
      chart.addDependency(ownChart);
  }
}

/** For each chart of the app, the charts that it depends on, as cdk8s will compute them. */
function chartDependencies(all: readonly IConstruct[]): Map<Chart, Set<Chart>> {
  const dependencies = new Map(all.filter((node) => node instanceof Chart).map((chart) => [chart, new Set<Chart>()]));
  for (const source of all) {
    const nested = source instanceof Chart ? source.node.children.filter((child) => child instanceof Chart) : [];
    for (const target of [...nested, ...source.node.dependencies]) {
      const [from, to] = [Chart.of(source), Chart.of(target)];
      if (from !== to && dependencies.has(to)) dependencies.get(from)?.add(to);
    }
  }
  return dependencies;
}

function reachable(start: Chart, dependencies: ReadonlyMap<Chart, ReadonlySet<Chart>>): Set<Chart> {
  const found = new Set([start]);
  for (const chart of found) for (const next of dependencies.get(chart) ?? []) found.add(next);
  return found;
}
