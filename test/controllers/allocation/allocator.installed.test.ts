import { AllocatorClient } from 'shardkit/allocation';
import { ConfigMaps, Pods, Services } from '../../../lib/api/kubernetes/resources';
import { api, eventually, usePlatform } from '../../support';
import { matchmakerOf } from '../../support/allocation';
import { gameSets } from '../../support/game-sets';

const scope = usePlatform();
const namespace = 'kruise-game-system';

test('both replicas and their Service allocate, under the certificate that is published beside the set', async () => {
  const [token] = await Promise.all([matchmakerOf(scope), gameSets(scope).make('arena', { replicas: 3 })]);
  const ca = await eventually(async () => (await scope.get(ConfigMaps, 'shardkit-allocator')).data['ca.crt']);
  const replicas = (await api.list(Pods, { namespace })).filter(({ metadata }) => !metadata.deletionTimestamp);
  const service = await api.get(Services, { namespace, name: 'kruise-game-allocator' });

  const names = [];
  for (const host of [...replicas.map(({ status }) => status.podIP), service.spec.clusterIP]) {
    const client = new AllocatorClient({ namespace: scope.namespace, token, ca, url: `https://${host}:8443` });
    names.push((await client.allocate({ set: 'arena' }).finally(() => client.close())).name);
  }
  expect(names.sort()).toEqual(['arena-0', 'arena-1', 'arena-2']);

  // A set's deletion waits for its matches.
  for (const name of names) await gameSets(scope).tell(name, { opsState: 'None' });
  await scope.kubectl(['delete', 'gss', 'arena']);
  await eventually(async () => expect(await scope.find(ConfigMaps, 'shardkit-allocator')).toBeUndefined());
});
