// Tests a game manager whose GameServer cache is frozen while its pod cache stays current.
import { readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { allocationOn } from '../../../lib/api/allocation';
import { GameServers } from '../../../lib/api/game-server';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { connect } from '../../../lib/runtime/kube/kubeconfig';
import { cluster, consistently, eventually, useScope } from '../../support';
import { startApiProxy } from '../../support/api-proxy';
import { gameSets } from '../../support/game-sets';
import { operateForJson } from '../../support/operations';

const scope = useScope({ managers: ['workload'] });
const { make, tell } = gameSets(scope);

test('a stale allocation record never replaces the current one on the pod, from which a deleted server is recreated', async () => {
  const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
  scope.atEnd(proxy.close);
  const config = parse(readFileSync(scope.kubeconfigOf('game'), 'utf8'));
  config.clusters[0].cluster = { server: proxy.connection.server, 'insecure-skip-tls-verify': true };
  writeFileSync(scope.kubeconfigOf('game'), stringify(config));
  await scope.game.start();
  await make('arena', { replicas: 1 });
  const allocate = async () => {
    await operateForJson(['allocate', 'arena', '-n', scope.namespace]);
    return allocationOn(await scope.get(GameServers, 'arena-0'))!.id;
  };
  await allocate();
  // A later edit that has reached the pod shows that the manager has seen the allocation.
  await tell('arena-0', { updatePriority: 3 });
  await eventually(
    async () => (await scope.get(Pods, 'arena-0')).metadata.labels['game.kruise.io/gs-update-priority'] === '3',
  );

  const resume = proxy.muteWatches((url) => url.includes(`/${GameServers.plural}?`));
  await tell('arena-0', { opsState: 'None' });
  const next = await allocate();
  await consistently(async () => expect(allocationOn(await scope.get(Pods, 'arena-0'))?.id).toBe(next));
  resume();
});
