import type { Address } from '../game-server';

export interface Endpoint {
  readonly host: string;
  readonly port?: number | undefined;
  readonly protocol?: string | undefined;
  readonly name?: string | undefined;
}

/** One for each port at each address. */
export function endpointsOf(addresses: readonly Address[]): Endpoint[] {
  return addresses.flatMap(({ ip, endPoint, ports }): Endpoint[] => {
    const host = ip || endPoint;
    if (!host) return [];
    if (!ports?.length) return [{ host }];
    return ports.map(({ port, protocol, name }) => ({ host, port: Number(port) || undefined, protocol, name }));
  });
}
