// An allocator whose cache stands still, and whose requests fail at the worst moment.
import { Allocator } from '../../lib/allocator/allocator';
import { allocationOn } from '../../lib/api/allocation';
import { GameServers } from '../../lib/api/kinds/game-server';
import { systemClock as clock } from '../../lib/runtime/clock';
import { connect } from '../../lib/runtime/kube/kubeconfig';
import { silentLogger as log } from '../../lib/runtime/log';
import { Manager } from '../../lib/runtime/manager';
import { cluster, eventually, useScope } from '../support';
import { startApiProxy } from '../support/api-proxy';
import { gameSets } from '../support/game-sets';

const scope = useScope();
const { make, tell } = gameSets(scope);

async function blindAllocator(set: string) {
  await make(set, { replicas: 3 });
  const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
  const { namespace } = scope;
  const manager = new Manager({ connection: proxy.connection, clock, log, namespace, fieldManager: set });
  const allocator = new Allocator(manager, () => () => {});
  const stop = new AbortController();
  scope.atEnd(() => [stop.abort(), proxy.close()]);
  void manager.run(stop.signal);
  await eventually(() => manager.ready && proxy.watchCount() >= 5);
  proxy.muteWatches();
  return {
    proxy,
    allocate: () => allocator.allocate(namespace, { set, key: set }),
    allocations: async () =>
      (await scope.list(GameServers, `game.kruise.io/owner-gss=${set}`))
        .filter(({ spec }) => spec.opsState === 'Allocated')
        .map((server) => allocationOn(server)?.id),
  };
}

test.concurrent('a request that is repeated after its claim went unanswered takes no second server', async () => {
  const { proxy, allocate, allocations } = await blindAllocator('unanswered');
  proxy.losesReply = ({ method }) => {
    if (method !== 'GET') proxy.intercept = (_, response) => !!response.destroy();
    return method !== 'GET';
  };
  await expect(allocate()).rejects.toMatchObject({ reason: 'Unreachable' });
  const claimed = await allocations();
  proxy.losesReply = proxy.intercept = undefined;
  expect([(await allocate()).id]).toEqual(claimed);
  expect(await allocations()).toEqual(claimed);
});

test.concurrent('a repeated request is not given a claim that has been released', async () => {
  const { allocate, allocations } = await blindAllocator('released');
  const first = await allocate();
  await tell(first.name, { opsState: 'None' });
  const { id } = await allocate();
  expect(id).not.toBe(first.id);
  expect(await allocations()).toEqual([id]);
});
