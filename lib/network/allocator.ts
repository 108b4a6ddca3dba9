/** A load-balancer port that is assigned to one of a server's container ports. */
export interface AssignedPort {
  readonly balancer: string;
  readonly port: number;
  /** The container port that it forwards to, such as `7777/UDP`. */
  readonly slot: string;
}

/** A group of load balancers. A server gets the same port numbers on all of them. Most pools have one. */
export type BalancerPool = readonly string[];

export interface PortRequest {
  readonly pools: readonly BalancerPool[];
  readonly slots: readonly string[];
  /** The ports that may be assigned to a slot, in order of preference. */
  candidates(pool: BalancerPool, slot: string): Iterable<number>;
  /** Choose the pool with the most free ports. @default - the first pool with enough */
  readonly spread?: boolean;
  /** Advice for the user, shown when no pool has enough free ports. */
  readonly remedy: string;
}

export interface PortAllocation {
  /** An index into the request's pools. */
  readonly pool: number;
  /** One port for each slot of the request. */
  readonly ports: readonly number[];
  readonly assignedPorts: readonly AssignedPort[];
}

export const NO_ALLOCATION: PortAllocation = { pool: 0, ports: [], assignedPorts: [] };

/** Which load-balancer ports are in use, across all servers. */
export interface PortOccupancy {
  /** Whether any server has a port claim for it, or any object listens on it. */
  isTaken(balancer: string, port: number): boolean;
  isClaimedByOther(balancer: string, port: number): boolean;
  /** Whether an object that does not belong to this server listens on it. */
  isUsedByOther(balancer: string, port: number): boolean;
  /** Whether it was released so recently that clients or the vendor's listener may still use it. */
  wasJustFreed(balancer: string, port: number): boolean;
}

/** The ports that a server's objects listen on, and the ports that it has port claims for. */
export interface ServerPorts {
  readonly listening: readonly AssignedPort[];
  readonly claimed: readonly AssignedPort[];
}

export function portKey({ balancer, port }: Pick<AssignedPort, 'balancer' | 'port'>): string {
  return `${balancer}:${port}`;
}

export function sameAssignedPort(a: AssignedPort, b: AssignedPort): boolean {
  return a.port === b.port && a.balancer === b.balancer && a.slot === b.slot;
}

/**
 * Chooses a pool and a port for each slot. Returns undefined if there are not enough free ports.
 *
 * A port that is listened on never moves while its pool is still requested. A port claim that nothing listens on, for
 * example after a crash, is kept only if it still fits the request.
 */
export function allocate(
  portRequest: PortRequest,
  held: ServerPorts,
  occupancy: PortOccupancy,
): PortAllocation | undefined {
  const { pools } = portRequest;
  const poolOf = (assignedPorts: readonly AssignedPort[]): number =>
    pools.findIndex((pool) => assignedPorts.some(({ balancer }) => pool.includes(balancer)));
  const fill = (index: number): PortAllocation | undefined => fillPool(portRequest, index, held, occupancy);

  const home = poolOf(held.listening);
  if (home >= 0) return fill(home);
  const begun = poolOf(held.claimed);
  const resumed = begun >= 0 ? fill(begun) : undefined;
  if (resumed) return resumed;

  const order = [...pools.keys()];
  if (portRequest.spread) {
    const room = pools.map((pool) => freePorts(portRequest, pool, occupancy));
    order.sort((a, b) => room[b]! - room[a]!);
  }
  for (const index of order) {
    const allocation = fill(index);
    if (allocation) return allocation;
  }
  return undefined;
}

function freePorts(portRequest: PortRequest, pool: BalancerPool, occupancy: PortOccupancy): number {
  const candidates = [...portRequest.candidates(pool, portRequest.slots[0] ?? '')];
  return candidates.filter((port) => !pool.some((balancer) => occupancy.isTaken(balancer, port))).length;
}

function fillPool(
  portRequest: PortRequest,
  index: number,
  held: ServerPorts,
  occupancy: PortOccupancy,
): PortAllocation | undefined {
  const pool = portRequest.pools[index]!;
  const ports: number[] = [];
  // A server keeps a port that it already listens on, even if a foreign object starts to listen on it too.
  const listensOn = (balancer: string, port: number): boolean =>
    held.listening.some((assigned) => assigned.balancer === balancer && assigned.port === port);
  for (const slot of portRequest.slots) {
    const fits = (assigned: AssignedPort): boolean =>
      assigned.slot === slot &&
      pool.includes(assigned.balancer) &&
      !ports.includes(assigned.port) &&
      pool.every(
        (balancer) =>
          !occupancy.isClaimedByOther(balancer, assigned.port) &&
          (listensOn(balancer, assigned.port) || !occupancy.isUsedByOther(balancer, assigned.port)),
      );
    const kept =
      held.listening.find(fits) ??
      held.claimed.find((claim) => fits(claim) && isAmong(claim.port, portRequest.candidates(pool, slot)));
    const port = kept?.port ?? freshPort(portRequest.candidates(pool, slot), pool, ports, occupancy);
    if (port === undefined) return undefined;
    ports.push(port);
  }
  const assignedPorts = pool.flatMap((balancer) =>
    portRequest.slots.map((slot, i) => ({ balancer, port: ports[i]!, slot })),
  );
  return { pool: index, ports, assignedPorts };
}

function freshPort(
  candidates: Iterable<number>,
  pool: BalancerPool,
  chosen: number[],
  occupancy: PortOccupancy,
): number | undefined {
  let lastResort: number | undefined;
  for (const port of candidates) {
    if (chosen.includes(port) || pool.some((balancer) => occupancy.isTaken(balancer, port))) continue;
    if (!pool.some((balancer) => occupancy.wasJustFreed(balancer, port))) return port;
    lastResort ??= port;
  }
  return lastResort;
}

function isAmong(wanted: number, ports: Iterable<number>): boolean {
  for (const port of ports) if (port === wanted) return true;
  return false;
}
