import { GameServerSets } from '../../lib/api/game-server-set';
import { crdOf } from '../../lib/api/schema/crd';
import { attempt, eventually, gameServerSetManifest, projectRoot, useScope } from '../support';
import { type AnyCluster, startControlPlane } from '../support/second-cluster';

const scope = useScope({ managers: [] });
let theirs: AnyCluster;

const beside = (...command: string[]) =>
  attempt(process.execPath, ['test/support/run/cluster.mjs', '--context', 'local', ...command], {
    cwd: projectRoot,
    env: { KUBECONFIG: theirs.kubeconfig, CLUSTER_DIR: '' },
  });

beforeAll(async () => {
  theirs = (await startControlPlane(scope, { BARE: '1' })).cluster;
  await theirs.apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: scope.namespace } },
    { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'standard' }, provisioner: 'theirs' },
  ]);
});

test('runs what it can in a named cluster, skips the rest with a reason, and restores the cluster', async () => {
  const { code, stderr } = await beside(
    'node_modules/.bin/jest',
    'test/project/harness.cluster',
    '-t',
    'real|simulated',
  );
  expect(stderr).toMatch(/^SKIPPED "a real game server answers on a host port": it needs the test images/m);
  expect(stderr).toMatch(/^Tests: +\d+ skipped, \d+ passed/m);
  expect(code).toBe(0);
  expect((await theirs.get('nodes')).items).toEqual([]);
  expect((await theirs.get('storageclasses')).items).toMatchObject([{ provisioner: 'theirs' }]);
});

test('refuses a cluster that holds a set, and changes nothing in it', async () => {
  await theirs.apply([crdOf(GameServerSets)]);
  await eventually(() => theirs.apply([gameServerSetManifest('arena')]));
  const before = await theirs.get('storageclasses');
  expect(await beside('true')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`it holds GameServerSet ${scope.namespace}/arena`),
  });
  expect(await theirs.get('storageclasses')).toEqual(before);
});
