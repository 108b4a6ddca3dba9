// Tests every network type that needs a cloud or a gateway, against a real API server and mock vendor controllers.
import { GameServerSets } from '../../../lib/api/game-server-set';
import { apiVersionOf, type Resource } from '../../../lib/api/kubernetes/object';
import { Pods, Services } from '../../../lib/api/kubernetes/resources';
import { PROVIDER_NAMES } from '../../../lib/network/config';
import { NetworkKey } from '../../../lib/network/keys';
import { kindsOf } from '../../../lib/network/rbac';
import { cloudCases } from '../../network/cloud-cases';
import { auditMark, consistently, eventually, images, installCrds, useScope } from '../../support';
import { gameSets } from '../../support/game-sets';
import { networks } from '../../support/networks';
import { PUBLIC_IP, runCloudStandIn, Vendor, VENDOR_CRDS } from '../../support/stand-ins/cloud';

beforeAll(() => installCrds(VENDOR_CRDS));
const scope = useScope({
  platform: { network: { providers: PROVIDER_NAMES } },
  providerConfig: '[aws]\nenable = true\n[jdcloud]\nenable = true\n',
});
beforeAll(() => runCloudStandIn(scope));
const net = networks(scope);
const sets = gameSets(scope);

const addGateway = (name: string, listeners: object[]) =>
  scope.apply({ apiVersion: 'gateway.networking.k8s.io/v1', kind: 'Gateway', metadata: { name }, spec: { listeners } });

describe('independent sets', () => {
  test.concurrent.each(cloudCases(scope.namespace))('$type as $set', async (row) => {
    const { set, type, conf, external, objects, cuts } = row;
    const server = `${set}-0`;
    await net.start(set, type, conf);
    expect((await net.inState(server, 'Ready')).externalAddresses).toEqual(external);
    const expectObjects = async () => {
      for (const [kind, name, shape] of objects)
        await eventually(async () => expect(await scope.get(kind, name)).toMatchObject(shape));
    };
    await expectObjects();
    if (!cuts) return;

    await net.disable(server);
    expect((await net.inState(server, 'NotReady')).externalAddresses).toEqual(external);
    await eventually(async () => cuts((kind, name) => scope.find(kind, name)));
    await net.disable(server, false);
    expect((await net.inState(server, 'Ready')).externalAddresses).toEqual(external);
    await expectObjects();
  });

  test.concurrent('Gateway: servers take free listeners, including one that is added later', async () => {
    const listeners = (...ports: number[]) =>
      ports.flatMap((port) =>
        ['TCP', 'UDP'].map((protocol) => ({ name: `${protocol.toLowerCase()}-${port}`, port, protocol })),
      );
    await net.start(
      'routed',
      'Kubernetes-Gateway',
      { Gateways: 'edge', PortProtocols: '7777/TCPUDP' },
      { replicas: 2 },
    );
    expect(await net.stalled('routed', 'NoGateway')).toContain(`${scope.namespace}/edge`);
    await addGateway('edge', listeners(9000));
    expect(await net.stalled('routed', 'PortsExhausted')).toContain('add listeners');
    await addGateway('edge', listeners(9000, 9001));

    const endpoints = await Promise.all([0, 1].map((id) => net.endpoints(`routed-${id}`)));
    expect(
      endpoints
        .flat()
        .map(({ host, port, protocol }) => `${host}:${port}/${protocol}`)
        .sort(),
    ).toEqual(['9000/TCP', '9000/UDP', '9001/TCP', '9001/UDP'].map((port) => `${PUBLIC_IP}:${port}`));
    const { port } = endpoints[0]![0]!;
    expect((await scope.get(Vendor.UdpRoutes, `routed-0-${port}`)).spec).toEqual({
      parentRefs: [{ namespace: scope.namespace, name: 'edge', sectionName: `udp-${port}` }],
      rules: [{ backendRefs: [{ name: 'routed-0', port: 7777 }] }],
    });
    await sets.edit('routed', { replicas: 0 });
    await eventually(async () =>
      expect([await net.claims('routed'), await scope.names(Vendor.TcpRoutes)]).toEqual([[], []]),
    );
  });

  test.concurrent('Gateway: a host makes an HTTPRoute', async () => {
    await addGateway('web', [{ name: 'http', port: 80, protocol: 'HTTP' }]);
    await net.start('web', 'Kubernetes-Gateway', { Gateways: 'web', PortProtocols: '3000', Host: 's<id>.example' });
    expect((await net.inState('web-0', 'Ready')).externalAddresses).toEqual([
      { ip: '', endPoint: 's0.example', ports: [{ name: '/', port: 3000 }] },
    ]);
    expect((await scope.get(Vendor.HttpRoutes, 'web-0')).spec.hostnames).toEqual(['s0.example']);
  });

  test.concurrent(
    'AutoNLBs-V2 without retention deletes Services, then NLBs, then IPs, even at zero replicas',
    async () => {
      const conf = {
        PortProtocols: '7777/UDP',
        ZoneMaps: 'vpc@a:v1,b:v2',
        MaxPort: '1001',
        ReserveNlbNum: '0',
        RetainNLBOnDelete: 'false',
      };
      await net.start('brief', 'AlibabaCloud-AutoNLBs-V2', conf);
      await net.endpoints('brief-0');
      await sets.edit('brief', { replicas: 0 });
      await sets.settled('brief', []);
      await eventually(async () => (await net.services('brief')).length === 2);

      const exists = async (kind: Resource, name: string) =>
        (await scope.find(kind, name))?.metadata.deletionTimestamp === undefined;
      const hold = (kind: Resource, name: string, finalizers: string[] | null) =>
        scope.patch(kind, name, { metadata: { finalizers } });
      const order = [
        [Services, 'brief-1-bgp'],
        [Vendor.Nlbs, 'brief-bgp-0'],
        [Vendor.Eips, 'brief-eip-bgp-0-z1'],
      ] as const;
      for (const [kind, name] of order) await hold(kind, name, ['test.shardkit.dev/cloud']);
      await scope.delete(GameServerSets, 'brief');
      for (const [index, [kind, name]] of order.entries()) {
        await eventually(async () => !(await exists(kind, name)));
        for (const [later, laterName] of order.slice(index + 1)) expect(await exists(later, laterName)).toBe(true);
        await scope.get(GameServerSets, 'brief');
        await hold(kind, name, null);
      }
      await eventually(async () => !(await scope.find(GameServerSets, 'brief')));
    },
  );

  test.concurrent(
    'a shared Service publishes unready pods from before the first in-place update until after the last',
    async () => {
      const id = `lb-${scope.namespace}-hall`;
      const seen: boolean[] = [];
      await scope.watch(
        Services,
        ({ spec }) => seen.push(spec.publishNotReadyAddresses ?? false),
        'game.kruise.io/owner-gss=hall',
      );
      const spec = { updateStrategy: { rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible' } } };
      await net.start(
        'hall',
        'AlibabaCloud-NLB-SharedPort',
        { NlbIds: id, PortProtocols: '80', AllowNotReadyContainers: 'game' },
        { replicas: 2, spec },
      );
      await Promise.all([net.endpoints('hall-0'), net.endpoints('hall-1'), sets.settled('hall')]);
      await sets.edit('hall', {
        gameServerTemplate: { spec: { containers: [{ name: 'game', image: images.busybox2 }] } },
      });
      await sets.settled('hall');
      expect((await scope.get(Pods, 'hall-0')).spec.containers[0].image).toBe(images.busybox2);
      await eventually(() =>
        expect(seen.filter((flag, index) => flag !== seen[index - 1])).toEqual([false, true, false]),
      );
    },
  );
});

test('an object of any kind is repaired after an edit, and removed if its server does not want it', async () => {
  await Promise.all([
    net.start('door', 'Kubernetes-Ingress', { Host: 's<id>.example', Path: '/', PathType: 'Prefix', Port: '80' }),
    sets.edit('routed', { replicas: 1 }),
  ]);
  const owned = kindsOf({ providers: PROVIDER_NAMES }).owned;
  const versionsOf = (plural: string) => owned.filter((kind) => kind.plural === plural);
  const check = async (plural: string) => {
    const { kind, object } = await eventually(
      async () => {
        for (const kind of versionsOf(plural)) {
          const all = await scope.list(kind, 'game.kruise.io/owner-gss').catch(() => []);
          const object = all.find(({ metadata }) => !metadata.deletionTimestamp);
          if (object) return { kind, object };
        }
        throw new Error(`no network has made ${plural}`);
      },
      { timeoutMs: 15_000 },
    );
    const { name, labels, annotations, ownerReferences } = object.metadata;
    await scope.patch(kind, name, { metadata: { annotations: { [NetworkKey.fields]: 'edited' } } });
    await eventually(async () => expect((await scope.get(kind, name)).metadata).toMatchObject({ name, annotations }), {
      timeoutMs: 15_000,
    });

    // Objects that a whole set shares are deleted with the set, which the teardown test covers.
    if (!labels[NetworkKey.server] || kind === Services) return;
    const metadata = { name: `${name}-left-over`, labels, ownerReferences };
    await scope.apply({ apiVersion: apiVersionOf(kind), kind: kind.kind, metadata, spec: object.spec });
    await eventually(async () => expect(await scope.find(kind, metadata.name)).toBeUndefined(), { timeoutMs: 15_000 });
  };
  await Promise.all([...new Set(owned.map(({ plural }) => plural))].map(check));
});

test('a restarted manager writes no network object', async () => {
  const [mark, startedMs] = [auditMark(), Date.now()];
  await scope.crashAndRestart('game');
  const others = ['events', 'secrets', 'gameserversets', 'gameservers', 'statefulsets'];
  const ours = () =>
    scope
      .writes(mark)
      // The last test's final write may be logged after the mark.
      .filter(({ requestReceivedTimestamp }: any) => Date.parse(requestReceivedTimestamp) >= startedMs)
      .filter(({ objectRef }) => !others.includes(objectRef?.resource ?? ''));
  await consistently(() => expect(ours()).toEqual([]));
});
