/** A load-balancer port that is assigned to one of a server's container ports. */
export interface Holding {
  readonly balancer: string;
  readonly port: number;
  /** The container port that it forwards to, such as `7777/UDP`. */
  readonly slot: string;
}

/** A group of load balancers. A server gets the same port numbers on all of them. Most pools have one. */
export type Pool = readonly string[];

export interface Demand {
  readonly pools: readonly Pool[];
  readonly slots: readonly string[];
  /** The ports that may be assigned to a slot, in order of preference. */
  candidates(pool: Pool, slot: string): Iterable<number>;
  /** Choose the pool with the most free ports. @default - the first pool with enough */
  readonly spread?: boolean;
  /** Advice for the user, shown when no pool has enough free ports. */
  readonly remedy: string;
}

export interface Grant {
  /** An index into the request's pools. */
  readonly pool: number;
  /** One port for each slot of the request. */
  readonly ports: readonly number[];
  readonly holdings: readonly Holding[];
}

export const NO_GRANT: Grant = { pool: 0, ports: [], holdings: [] };

/** Which load-balancer ports are in use, across all servers. */
export interface Occupancy {
  /** Whether any server has a port claim for it, or any object listens on it. */
  isTaken(balancer: string, port: number): boolean;
  isClaimedByOther(balancer: string, port: number): boolean;
  /** Whether an object that does not belong to this server listens on it. */
  isUsedByOther(balancer: string, port: number): boolean;
  /** Whether it was released so recently that clients or the vendor's listener may still use it. */
  wasJustFreed(balancer: string, port: number): boolean;
}

/** The ports that a server's objects listen on, and the ports that it has port claims for. */
export interface Held {
  readonly listening: readonly Holding[];
  readonly claimed: readonly Holding[];
}

export function portKey({ balancer, port }: Pick<Holding, 'balancer' | 'port'>): string {
  return `${balancer}:${port}`;
}

export function sameHolding(a: Holding, b: Holding): boolean {
  return a.port === b.port && a.balancer === b.balancer && a.slot === b.slot;
}

/**
 * Chooses a pool and a port for each slot. Returns undefined if there are not enough free ports.
 *
 * A port that is listened on never moves while its pool is still requested. A port claim that nothing listens on, for
 * example after a crash, is kept only if it still fits the request.
 */
export function allocate(demand: Demand, held: Held, occupancy: Occupancy): Grant | undefined {
  const { pools } = demand;
  const poolOf = (holdings: readonly Holding[]): number =>
    pools.findIndex((pool) => holdings.some(({ balancer }) => pool.includes(balancer)));
  const fill = (index: number): Grant | undefined => fillPool(demand, index, held, occupancy);

  const home = poolOf(held.listening);
  if (home >= 0) return fill(home);
  const begun = poolOf(held.claimed);
  const resumed = begun >= 0 ? fill(begun) : undefined;
  if (resumed) return resumed;

  const order = [...pools.keys()];
  if (demand.spread) {
    const room = pools.map((pool) => freePorts(demand, pool, occupancy));
    order.sort((a, b) => room[b]! - room[a]!);
  }
  for (const index of order) {
    const grant = fill(index);
    if (grant) return grant;
  }
  return undefined;
}

function freePorts(demand: Demand, pool: Pool, occupancy: Occupancy): number {
  const candidates = [...demand.candidates(pool, demand.slots[0] ?? '')];
  return candidates.filter((port) => !pool.some((balancer) => occupancy.isTaken(balancer, port))).length;
}

function fillPool(demand: Demand, index: number, held: Held, occupancy: Occupancy): Grant | undefined {
  const pool = demand.pools[index]!;
  const ports: number[] = [];
  // A server keeps a port that it already listens on, even if a foreign object starts to listen on it too.
  const listensOn = (balancer: string, port: number): boolean =>
    held.listening.some((holding) => holding.balancer === balancer && holding.port === port);
  for (const slot of demand.slots) {
    const fits = (holding: Holding): boolean =>
      holding.slot === slot &&
      pool.includes(holding.balancer) &&
      !ports.includes(holding.port) &&
      pool.every(
        (balancer) =>
          !occupancy.isClaimedByOther(balancer, holding.port) &&
          (listensOn(balancer, holding.port) || !occupancy.isUsedByOther(balancer, holding.port)),
      );
    const kept =
      held.listening.find(fits) ??
      held.claimed.find((claim) => fits(claim) && isAmong(claim.port, demand.candidates(pool, slot)));
    const port = kept?.port ?? freshPort(demand.candidates(pool, slot), pool, ports, occupancy);
    if (port === undefined) return undefined;
    ports.push(port);
  }
  const holdings = pool.flatMap((balancer) => demand.slots.map((slot, i) => ({ balancer, port: ports[i]!, slot })));
  return { pool: index, ports, holdings };
}

function freshPort(
  candidates: Iterable<number>,
  pool: Pool,
  chosen: number[],
  occupancy: Occupancy,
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
