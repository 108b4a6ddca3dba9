import type { Scope } from '../support/scope';
import { Journal } from './journal';
import { ManagerPair } from './managers';
import { Observer } from './observer';
import { Occupancy } from './occupancy';
import { guardPorts, guardVolumes } from './property';

/** The cluster that faults and users act on, with every invariant being checked. */
export function stageOf(scope: Scope) {
  const journal = new Journal();
  const observer = new Observer(scope.namespace, journal);
  guardPorts(observer, journal);
  guardVolumes(observer, journal);
  return {
    scope,
    journal,
    observer,
    occupancy: new Occupancy(observer, journal),
    managers: (['game', 'workload'] as const).map((name) => new ManagerPair(name, scope, observer, journal)),
    daemon: { isDown: false },
    /** The simulated nodes that exist now. */
    nodes: [] as string[],
  };
}

export type Stage = ReturnType<typeof stageOf>;
