import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { findCondition } from '../../lib/api/kubernetes/conditions';
import { Services } from '../../lib/api/kubernetes/resources';
import { PortClaims } from '../../lib/api/network/port-claim';
import { api } from './api';
import { eventually } from './eventually';
import { gameServerSetManifest, type GameServerSetOptions } from './manifests';
import type { TestNamespace } from './namespace';
import { type Conf, networkBlock } from './network-block';

/** What a user does and sees of networks, in a test's namespace. */
export function networks(scope: TestNamespace) {
  const status = async (server: string) => (await scope.get(GameServers, server)).status?.networkStatus;
  const inState = (server: string, state: string) =>
    eventually(async () => {
      const found = await status(server);
      expect(found?.currentNetworkState).toBe(state);
      return found;
    });
  const claims = async (set = '') =>
    (await api.list(PortClaims)).filter(
      ({ spec }) => spec.namespace === scope.namespace && spec.server.startsWith(set),
    );
  // Claims are cluster-wide, and the managers are stopped before the namespace goes.
  scope.atEnd(async () => Promise.all((await claims()).map(({ metadata }) => api.delete(PortClaims, metadata))));

  return {
    status,
    inState,
    claims,
    start: (set: string, type: string, conf: Conf, options: GameServerSetOptions = {}) =>
      scope.apply(
        gameServerSetManifest(set, {
          replicas: 1,
          ...options,
          spec: { network: networkBlock(type, conf), ...options.spec },
        }),
      ),
    reconfigure: (set: string, type: string, conf: Conf) =>
      scope.patch(GameServerSets, set, { spec: { network: networkBlock(type, conf) } }),
    disable: (server: string, networkDisabled = true) =>
      scope.patch(GameServers, server, { spec: { networkDisabled } }),
    /** Waits for Ready, and gives every public port. */
    endpoints: async (server: string): Promise<{ host: string; port: number; protocol: string }[]> =>
      (await inState(server, 'Ready')).externalAddresses.flatMap(({ ip, endPoint, ports }: any) =>
        ports.map(({ port, protocol }: any) => ({ host: ip || endPoint, port, protocol })),
      ),
    /** Waits until the set says that waiting will not help, and gives the message. */
    stalled: (set: string, reason: string): Promise<string> =>
      eventually(async () => {
        const found = findCondition<any>((await scope.get(GameServerSets, set)).status?.conditions, 'Stalled');
        expect(found).toMatchObject({ status: 'True', reason });
        return found.message;
      }),
    services: (set: string) => scope.list(Services, `game.kruise.io/owner-gss=${set}`),
  };
}
