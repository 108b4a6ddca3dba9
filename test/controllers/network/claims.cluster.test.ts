// Tests the load-balancer port allocator and a server's network objects under crashes and edits by others.
import { GameServerSets } from '../../../lib/api/game-server-set';
import { findCondition } from '../../../lib/api/kubernetes/conditions';
import { Pods, Services } from '../../../lib/api/kubernetes/resources';
import { auditMark, consistently, eventually, simulate, useScope } from '../../support';
import { gameSets } from '../../support/game-sets';
import { networks } from '../../support/networks';
import { runBalancerStandIn } from '../../support/stand-ins/cloud';

const scope = useScope({ env: { NETWORK_PROBE_INTERVAL_TIME: '1' } });
const net = networks(scope);
const sets = gameSets(scope);

const TYPE = 'Kubernetes-LoadBalancer';
const NODE_PORT = 'Kubernetes-NodePort';
/** Port claims are cluster-scoped, so each test scope uses its own addresses. */
const address = (last: number) => `198.19.${Number(scope.namespace.split('-').at(-1)) % 256}.${last}`;
const shared = (...lasts: number[]) => ({
  Preset: 'GKE',
  PortProtocols: '7777/UDP',
  Addresses: lasts.map(address).join(),
  AllocateLoadBalancerNodePorts: 'false',
});

const listenersOf = ({ spec }: any): string[] => spec.ports.map(({ port }: any) => `${spec.loadBalancerIP}:${port}`);
const claimed = async (set: string) =>
  (await net.claims(set)).map(({ spec }) => `${spec.balancer}:${spec.port}`).sort();
const inUse = async (set: string) => (await net.services(set)).flatMap(listenersOf).sort();
async function allReady(set: string, count: number) {
  for (let id = 0; id < count; id++) await net.endpoints(`${set}-${id}`);
}

/** Ports on which two Services listened at the same time, during any test of this file. */
const clashes: string[] = [];
beforeAll(async () => {
  await runBalancerStandIn(scope);
  const live = new Map<string, string[]>();
  await scope.watch(Services, (service, gone) => {
    live.delete(service.metadata.name);
    if (gone || !service.spec.loadBalancerIP) return;
    const others = [...live.values()].flat();
    clashes.push(...listenersOf(service).filter((port) => others.includes(port)));
    live.set(service.metadata.name, listenersOf(service));
  });
});
afterEach(() => expect(clashes).toEqual([]));

test('a leader that is killed during a scale-up assigns no port twice and leaks none', async () => {
  const conf = { ...shared(1, 2), PortProtocols: '7777/UDP,7778/UDP', MinPort: '7000', MaxPort: '7019' };
  let killed: Promise<void> | undefined;
  const kill = () => {
    killed ??= scope.game.stop('SIGKILL');
  };
  const watch = await scope.watch(Services, kill, 'shardkit.dev/server');
  await net.start('surge', TYPE, conf, { replicas: 20 });
  await eventually(() => killed !== undefined);
  watch.stop();
  await killed;
  const early = await net.services('surge');
  expect(early.length).toBeLessThan(20);
  await scope.crashAndRestart('game');

  await allReady('surge', 20);
  expect(new Set(await inUse('surge')).size).toBe(40);
  expect(await claimed('surge')).toEqual(await inUse('surge'));
  for (const service of early)
    expect(listenersOf(await scope.get(Services, service.metadata.name))).toEqual(listenersOf(service));

  await sets.settled('surge');
  await scope.crashAndRestart('game', () => scope.delete(GameServerSets, 'surge'));
  await eventually(async () => expect(await claimed('surge')).toEqual([]));
});

describe('independent sets', () => {
  test.concurrent('a set that is recreated while its pods terminate takes no port that is still in use', async () => {
    const conf = { ...shared(3), Fixed: 'true' };
    await net.start('again', TYPE, conf, { replicas: 2 });
    await allReady('again', 2);
    const [oldPort] = listenersOf(await scope.get(Services, 'again-1'));
    // The cloud is slow to remove one listener, and the pods are slow to stop.
    await scope.patch(Services, 'again-1', { metadata: { finalizers: ['test.shardkit.dev/listener'] } });
    for (const pod of ['again-0', 'again-1']) await scope.steer(Pods, pod, simulate.terminating);
    await scope.delete(GameServerSets, 'again');
    await eventually(async () => Boolean((await scope.get(Services, 'again-1')).metadata.deletionTimestamp));

    const { metadata } = await net.start('again', TYPE, conf, { replicas: 1 });
    await net.start('other', TYPE, conf, { replicas: 2 });
    await allReady('other', 2);
    expect(await inUse('other')).not.toContain(oldPort);
    await eventually(async () =>
      expect(await scope.names(Services, 'game.kruise.io/owner-gss=again')).toEqual(['again-1']),
    );

    for (const pod of ['again-0', 'again-1']) await scope.steer(Pods, pod, simulate.terminating, false);
    await sets.settled('again', [0]);
    await net.endpoints('again-0');
    expect((await scope.get(Services, 'again-0')).metadata.ownerReferences).toMatchObject([{ uid: metadata.uid }]);
    expect(await claimed('again-1')).toEqual([oldPort]);

    await scope.patch(Services, 'again-1', { metadata: { finalizers: null } });
    await eventually(async () =>
      expect(await claimed('again')).toEqual(listenersOf(await scope.get(Services, 'again-0'))),
    );
  });

  test.concurrent("an exhausted range says what to widen, counts a foreign Service's port, and recovers", async () => {
    const spec = { type: 'LoadBalancer', loadBalancerIP: address(4), ports: [{ port: 7000 }] };
    await scope.apply({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'stranger' }, spec });
    await net.start('tight', TYPE, { ...shared(4), MaxPort: '7001' }, { replicas: 2 });
    expect(await net.stalled('tight', 'PortsExhausted')).toContain('widen MinPort to MaxPort (7000-7001)');
    expect(await claimed('tight')).toEqual([`${address(4)}:7001`]);
    expect(await scope.game.metrics()).toMatch(/^shardkit_network_servers_without_port 1$/m);

    await scope.delete(Services, 'stranger');
    await allReady('tight', 2);
    await sets.settled('tight');
  });

  test.concurrent('adding or removing a port in place does not move the other ports', async () => {
    const spec = { updateStrategy: { rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible' } } };
    await net.start('grow', TYPE, { ...shared(5), Annotation: 'example.com/server: <id> at <address>' }, { spec });
    const ports = async () => (await net.endpoints('grow-0')).map(({ port, protocol }) => `${port}/${protocol}`);
    expect(await ports()).toEqual(['7000/UDP']);
    expect((await scope.get(Services, 'grow-0')).metadata.annotations['example.com/server']).toBe(`0 at ${address(5)}`);

    await net.reconfigure('grow', TYPE, { ...shared(5), PortProtocols: '80,7777/UDP' });
    await eventually(async () => expect(await ports()).toEqual(['7001/TCP', '7000/UDP']));
    expect((await scope.get(Services, 'grow-0')).metadata.annotations['example.com/server']).toBeUndefined();
    await net.reconfigure('grow', TYPE, { ...shared(5), PortProtocols: '80' });
    await eventually(async () => expect(await claimed('grow')).toEqual([`${address(5)}:7001`]));

    await sets.edit('grow', { network: null });
    await eventually(async () => expect([await claimed('grow'), await net.services('grow')]).toEqual([[], []]));
    await eventually(async () => expect(await net.status('grow-0')).toBeUndefined());
  });

  test.concurrent("an edited or deleted Service is repaired, and others' annotations are kept", async () => {
    await net.start('mend', NODE_PORT, { PortProtocols: '7777/UDP' });
    await net.endpoints('mend-0');
    const { spec, metadata } = await scope.get(Services, 'mend-0');
    const edit = { selector: { app: 'x' }, ports: [{ ...spec.ports[0], targetPort: 1 }] };
    await scope.patch(Services, 'mend-0', { metadata: { annotations: { note: 'mine' } }, spec: edit });
    await eventually(async () => expect((await scope.get(Services, 'mend-0')).spec).toEqual(spec));
    expect((await scope.get(Services, 'mend-0')).metadata.annotations.note).toBe('mine');

    await scope.delete(Services, 'mend-0');
    await eventually(async () => {
      const again = await scope.get(Services, 'mend-0');
      expect(again.metadata.uid).not.toBe(metadata.uid);
      expect(await net.endpoints('mend-0')).toMatchObject([{ port: again.spec.ports[0].nodePort }]);
    });
  });

  test.concurrent("an earlier pod's Service that the garbage collector has missed is replaced", async () => {
    await net.start('missed', TYPE, shared(9));
    const endpoints = await net.endpoints('missed-0');
    // The garbage collector ignores an object whose owner has an unknown API group.
    const owner = { apiVersion: 'absent.example/v1', kind: 'Pod', name: 'missed-0', uid: 'earlier', controller: true };
    const { metadata } = await scope.patch(Services, 'missed-0', { metadata: { ownerReferences: [owner] } });
    await eventually(async () => expect((await scope.get(Services, 'missed-0')).metadata.uid).not.toBe(metadata.uid));
    expect(await net.endpoints('missed-0')).toEqual(endpoints);
  });

  test.concurrent("someone else's Service is never taken over", async () => {
    const theirs = await scope.apply({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'taken-0' },
      spec: { ports: [{ port: 80 }] },
    });
    await net.start('taken', NODE_PORT, { PortProtocols: '7777/UDP' });
    expect(await net.stalled('taken', 'NameTaken')).toContain('Service taken-0 was made by someone else');
    expect((await scope.get(Services, 'taken-0')).metadata.resourceVersion).toBe(theirs.metadata.resourceVersion);
    await scope.delete(Services, 'taken-0');
    await net.endpoints('taken-0');
  });

  test.concurrent('a mistyped setting, and an object that the API server refuses, show on the set', async () => {
    await net.start('typo', NODE_PORT, { PortProtocols: '7777/UDP', Fixd: 'true' });
    await eventually(async () => {
      const { status } = await scope.get(GameServerSets, 'typo');
      expect(findCondition<any>(status?.conditions, 'SettingsIgnored')?.message).toContain('did you mean Fixed?');
    });
    // The test cluster has no IPv6.
    await net.start('refused', NODE_PORT, { PortProtocols: '7777/UDP', IPFamilies: 'IPv4,IPv6' });
    expect(await net.stalled('refused', 'Refused')).toContain('the API server refuses Service refused-0');
    await scope.delete(GameServerSets, 'refused');
    await eventually(async () => !(await scope.find(Pods, 'refused-0')));
  });
});

test('a restarted manager writes no Service or port claim', async () => {
  const mark = auditMark();
  await scope.crashAndRestart('game');
  const ours = () =>
    scope.writes(mark).filter(({ objectRef }) => ['services', 'portclaims'].includes(objectRef?.resource ?? ''));
  await consistently(() => expect(ours()).toEqual([]));
});
