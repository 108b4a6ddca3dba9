import { Nodes, Pods } from '../../../lib/api/kubernetes/resources';
import { api, eventually, podManifest, useScope } from '../../support';
import { gameSets } from '../../support/game-sets';
import { networks } from '../../support/networks';

const scope = useScope({ hostPortCount: 3 });
const net = networks(scope);
const sets = gameSets(scope);

const TYPE = 'Kubernetes-HostPort';
const conf = { ContainerPorts: 'game:7777/UDP' };

/** A pod of another namespace that holds a host port of a node. */
async function squat(name: string, nodeName: string, pool: string, hostPort: number) {
  const ports = [{ containerPort: 1, hostPort, protocol: 'UDP' }];
  const pod = podManifest(name, { pool, container: { ports }, podSpec: { nodeName } });
  const metadata = { namespace: scope.home, name };
  await api.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { ...metadata, name: 'default' } });
  await api.create(Pods, { ...pod, metadata });
  const remove = () => api.delete(Pods, metadata, { gracePeriodSeconds: '0' });
  scope.atEnd(remove);
  return remove;
}

test('host ports are reused across nodes until all are taken, and a pending server gets the first one freed', async () => {
  const { min, max } = scope.hostPorts;
  const { pool } = scope;
  const [first] = await scope.addNodes(2);
  const leave = await squat('squatter', first!, pool, max);

  await net.start('arena', TYPE, conf, { pool, replicas: 5 });
  await sets.settled('arena');
  const addresses = async (count: number) =>
    new Set(
      (await Promise.all(Array.from({ length: count }, (_, id) => net.endpoints(`arena-${id}`))))
        .flat()
        .map(({ host, port }) => `${host}:${port}`),
    );
  expect((await addresses(5)).size).toBe(5);

  await sets.edit('arena', { replicas: 6 });
  expect(await net.stalled('arena', 'HostPortsExhausted')).toContain(
    `widen the platform's port range hostPort (${min}-${max})`,
  );
  const waiting = await scope.get(Pods, 'arena-5');
  expect(waiting.spec.containers[0].ports[0].hostPort).not.toBe(max);

  await leave();
  await sets.settled('arena');
  expect((await addresses(6)).size).toBe(6);
  expect(await net.endpoints('arena-5')).toMatchObject([{ port: max }]);
});

test('a server that needs more ports than the range has reports PortRangeTooSmall', async () => {
  await net.start('greedy', TYPE, { ContainerPorts: 'game:1,2,3,4' });
  expect(await net.stalled('greedy', 'PortRangeTooSmall')).toContain('needs 4 host ports');
});

test("the address follows the node's annotation, and a second family is appended on request", async () => {
  const pool = `${scope.pool}-nat`;
  const addresses = [
    { type: 'InternalIP', address: '10.9.0.1' },
    { type: 'InternalIP', address: 'fd00::9' },
  ];
  const [name] = await scope.addNodes(1, { pool, addresses });
  await net.start('dual', TYPE, { ...conf, IPFamilies: 'IPv4,IPv6' }, { pool });
  const hosts = async () => (await net.endpoints('dual-0')).map(({ host }) => host);
  expect(await hosts()).toEqual(['10.9.0.1', 'fd00::9']);

  await api.patch(
    Nodes,
    { name: name! },
    { metadata: { annotations: { 'shardkit.dev/public-address': '203.0.113.9' } } },
  );
  await eventually(async () => expect(await hosts()).toEqual(['203.0.113.9', 'fd00::9']));
  expect((await scope.get(Pods, 'dual-0')).metadata.annotations['shardkit.dev/address']).toMatch(
    /^203\.0\.113\.9:\d+$/,
  );
});
