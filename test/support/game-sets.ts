import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { Pods } from '../../lib/api/kubernetes/resources';
import { StatefulSets } from '../../lib/api/stateful-set';
import { eventually } from './eventually';
import { expectKstatus } from './kstatus';
import { gameServerSetManifest, type GameServerSetOptions } from './manifests';
import type { TestNamespace } from './namespace';

/** What a user does to GameServerSets, in a test's namespace. */
export function gameSets(scope: TestNamespace) {
  const selector = (set: string) => `game.kruise.io/owner-gss=${set}`;
  const ids = async (set: string) =>
    (await scope.names(Pods, selector(set))).map((name) => Number(name.split('-').at(-1)));

  /** Waits until the set is Ready, with a Ready server for each pod and no Kill pending. */
  const settled = (set: string, expected?: number[]) =>
    eventually(async () => {
      const found = await scope.get(GameServerSets, set);
      expectKstatus(found, 'ready');
      const [running, servers] = await Promise.all([ids(set), scope.list(GameServers, selector(set))]);
      const fit = servers.filter(({ spec, status }) => spec.opsState !== 'Kill' && status?.currentState === 'Ready');
      expect([running.length, servers.length, fit.length]).toEqual(Array(3).fill(found.spec.replicas));
      if (expected) expect(running).toEqual(expected);
    });

  return {
    ids,
    settled,
    workload: (set: string) => scope.get(StatefulSets, set),
    edit: (set: string, spec: object) => scope.patch(GameServerSets, set, { spec }),
    tell: (server: string, spec: object) => scope.patch(GameServers, server, { spec }),
    make: async (set: string, options: GameServerSetOptions) => {
      await scope.apply(gameServerSetManifest(set, options));
      await settled(set);
    },
  };
}
