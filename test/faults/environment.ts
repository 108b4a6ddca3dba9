import type { Scope } from '../support/scope';
import { Journal } from './journal';
import { ManagerPair } from './managers';
import { Observer } from './observer';
import { OccupancyChecker } from './occupancy';
import { checkPortInvariants, checkVolumeInvariants } from './write-invariants';

/** The cluster that faults and users act on, with every invariant being checked. */
export function createEnvironment(scope: Scope) {
  const journal = new Journal();
  const observer = new Observer(scope.namespace, journal);
  checkPortInvariants(observer, journal);
  checkVolumeInvariants(observer, journal);
  return {
    scope,
    journal,
    observer,
    occupancy: new OccupancyChecker(observer, journal),
    managers: (['game', 'workload'] as const).map((name) => new ManagerPair(name, scope, observer, journal)),
    daemon: { isDown: false },
    /** The simulated nodes that exist now. */
    nodes: [] as string[],
  };
}

export type FaultEnvironment = ReturnType<typeof createEnvironment>;
