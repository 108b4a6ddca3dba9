import { ApiObject, type Chart } from 'cdk8s';
import type { Construct } from 'constructs';

const workloadsOf = new WeakMap<Chart, Set<Construct>>();

/**
 * Fails synthesis if a workload's object has the same name as another object. Unlike cdk8s's names, ours contain no
 * hash, so they can collide, and applying the second object would overwrite the first. Only one chart is searched,
 * because another chart may be meant for another cluster.
 */
export function requireUniqueNames(workload: Construct, chart: Chart): void {
  const workloads = workloadsOf.get(chart) ?? new Set();
  if (workloads.size === 0) {
    workloadsOf.set(chart, workloads);
    chart.node.addValidation({ validate: () => clashesIn(chart, workloads) });
  }
  workloads.add(workload);
}

function clashesIn(chart: Chart, workloads: ReadonlySet<Construct>): string[] {
  const ownerOf = (object: ApiObject): Construct => {
    const { scope } = object.node;
    return scope && workloads.has(scope) ? scope : object;
  };
  const seen = new Map<string, ApiObject>();
  const clashes = new Map<Construct, string>();
  for (const object of chart.node.findAll()) {
    if (!ApiObject.isApiObject(object) || object.chart !== chart) continue;
    // A GameServerSet makes a StatefulSet of its own name, and both kinds of StatefulSet give their pods the same names.
    const kind = object.kind === 'GameServerSet' ? 'StatefulSet' : object.kind;
    const key = `${kind}/${object.metadata.namespace}/${object.name}`;
    const first = seen.get(key);
    if (!first) seen.set(key, object);
    else if (ownerOf(first) !== first || ownerOf(object) !== object) {
      const headless = [first, object].some((one) => one.node.id === 'Headless');
      clashes.set(
        ownerOf(object),
        `${ownerOf(object).node.path}: the name "${object.name}" is taken by the ${first.kind} of ` +
          `${ownerOf(first).node.path}; give one of them another name${headless && first.node.id !== object.node.id ? ', or set headlessService: false' : ''}`,
      );
    }
  }
  return [...clashes.values()];
}
