import { Network } from '../../lib/constructs/network';
import { formatProviderConfig, optionErrors, providerConfig } from '../../lib/network/config';
import { parseProviderConfig } from '../../lib/network/config-file';
import { factoryCallOf, holdsInPlaceUpdates, keepsAddress, networkProblemsOf } from '../../lib/network/network-spec';
import { shardkitOnlyFeatureIn } from '../../lib/network/openkruisegame-support';
import { BY_FACTORY } from '../../lib/network/providers';
import { networkRbacRules } from '../../lib/network/rbac';
import { formatFieldError } from '../../lib/support/field-error';
import { arena } from '../constructs/charts';
import { networkBlock } from '../support/network-block';

const containers = [
  { name: 'game', ports: [{ containerPort: 7777, protocol: 'UDP' }, { containerPort: 7777 }, { containerPort: 80 }] },
  { name: 'admin', ports: [{ containerPort: 9000 }] },
];
const confOf = (network: Network) =>
  network._toSpec(containers).networkConf?.map(({ name, value }) => `${name}=${value}`);
const NODE_PORT = 'Kubernetes-NodePort';
const ports = [{ port: 7777, protocol: 'UDP' }] as const;

describe('factories', () => {
  test("the game container's ports are exposed by default, and a sidecar's only when listed", () => {
    expect(confOf(Network.hostPort())).toEqual(['ContainerPorts=game:7777/TCPUDP,80/TCP']);
    expect(confOf(Network.nodePort({ fixed: true }))).toEqual(['PortProtocols=7777/TCPUDP,80/TCP', 'Fixed=true']);
    expect(confOf(Network.hostPort({ ports: [{ port: 9000 }, { port: 'SameAsHost' }] }))).toEqual([
      'ContainerPorts=admin:9000',
      'ContainerPorts=game:SameAsHost',
    ]);
    expect(confOf(Network.ingress({ host: 'a<id>.example' }))).toEqual([
      'Host=a<id>.example',
      'Path=/',
      'PathType=Prefix',
      'Port=7777',
    ]);
  });

  const zoneMaps = {
    vpcId: 'v',
    zones: [
      { zoneId: 'a', vSwitchId: 'b' },
      { zoneId: 'c', vSwitchId: 'd' },
    ],
  };
  const samples: Record<keyof typeof BY_FACTORY, Network> = {
    hostPort: Network.hostPort({ ipFamilies: ['IPv4', 'IPv6'] }),
    nodePort: Network.nodePort({ allowNotReadyContainers: ['admin'] }),
    ingress: Network.ingress({ annotations: { 'a/b': 'c: d' }, tlsHosts: ['a.example'] }),
    loadBalancer: Network.loadBalancer({ preset: 'MetalLB', addresses: ['192.0.2.1'] }),
    gateway: Network.gateway({ gateways: ['edge/games'] }),
    alibabaSlb: Network.alibabaSlb({ ids: ['a'], healthCheckType: 'http', healthCheckUri: '/ok' }),
    alibabaNlb: Network.alibabaNlb({ ids: ['a', 'b'] }),
    alibabaMultiNlbs: Network.alibabaMultiNlbs({ balancers: [{ id: 'a', line: 'BGP' }] }),
    alibabaSlbSharedPort: Network.alibabaSlbSharedPort({ ids: ['a'] }),
    alibabaNlbSharedPort: Network.alibabaNlbSharedPort({ id: 'a' }),
    alibabaEip: Network.alibabaEip(),
    alibabaNatGateway: Network.alibabaNatGateway({ fixed: true }),
    alibabaAutoNlbs: Network.alibabaAutoNlbs({ zoneMaps: 'a:b,c:d' }),
    alibabaAutoNlbsV2: Network.alibabaAutoNlbsV2({ zoneMaps, retain: false }),
    awsNlb: Network.awsNlb({
      arns: ['arn:aws:elasticloadbalancing:r:1:loadbalancer/net/n/h'],
      vpcId: 'v',
      healthCheck: { healthyThresholdCount: 2 },
    }),
    huaweiElb: Network.huaweiElb({ ids: ['a'], class: 'shared' }),
    huaweiCceElb: Network.huaweiCceElb({ id: 'a', annotations: { 'kubernetes.io/elb.class': 'union' } }),
    huaweiCceEip: Network.huaweiCceEip({ allocate: true }),
    jdNlb: Network.jdNlb({ ids: ['a'], ports }),
    jdEip: Network.jdEip({ bandwidthMbps: 5 }),
    tencentClb: Network.tencentClb(),
    volcengineClb: Network.volcengineClb({ ids: ['a'], annotations: { a: 'b:c' } }),
    volcengineEip: Network.volcengineEip({ attributes: { isp: 'BGP' } }),
  };

  test.each(Object.entries(samples))('the block of %s turns back into the same call', (factory, network) => {
    const spec = network._toSpec(containers);
    const call = factoryCallOf(spec)!;
    expect(call.factory).toBe(factory);
    expect((Network as any)[factory](call.props)._toSpec(containers)).toEqual(spec);
  });

  test('a block that no factory would write has no factory call, and Network.raw keeps it unchanged', () => {
    const { networkType, networkConf } = networkBlock(NODE_PORT, { Fixed: 'T', PortProtocols: '1', Other: '' });
    expect(factoryCallOf({ networkType, networkConf })).toBeUndefined();
    expect(Network.raw(networkType, networkConf)._toSpec(containers)).toEqual({ networkType, networkConf });
  });

  test.each<[string, unknown, string]>([
    ['nodePort', { fixd: true }, 'network.fixd: is no setting of Network.nodePort(); did you mean fixed?'],
    ['nodePort', { fixed: 'yes' }, 'network.fixed: must be true or false, got "yes"'],
    ['nodePort', { ports: [{ port: 70000 }] }, 'network.ports: must be a whole number from 1 to 65535, got "70000"'],
    ['nodePort', { ports: [{ port: 1, protocl: 'UDP' }] }, 'network.ports: has no field "protocl"'],
    ['nodePort', { ports: '7777' }, 'network.ports: does not take "7777"'],
    ['nodePort', { ports: [] }, 'network.ports: has no port to expose'],
    ['nodePort', { allowNotReadyContainers: ['x'] }, 'names "x", which is no container'],
    ['hostPort', { ports: [{ port: 1, container: 'x' }] }, 'names container "x", which is not among game, admin'],
    ['alibabaNlb', {}, 'network.ids: is required'],
    ['volcengineClb', { ids: ['a'], annotations: { a: 'b,c:d' } }, 'network.annotations: cannot hold a comma'],
    ['raw', 'Kubernetes-Hostport', 'did you mean Kubernetes-HostPort?'],
  ])('Network.%s(%j) fails at synth time', (factory, props, message) => {
    expect(() => (Network as any)[factory](props)._toSpec(containers)).toThrow(message);
  });
});

test.each<any>([
  {
    type: NODE_PORT,
    conf: { PortProtocols: '1,x' },
    warning: 'networkConf[0].value: PortProtocols must be a whole number from 1 to 65535, got "x"; it is ignored',
  },
  { type: NODE_PORT, conf: { PortProtocols: '1,1/TCPUDP' }, warning: 'free of repeats' },
  { type: NODE_PORT, conf: { PortProtocols: '1', fixed: 'true' }, warning: 'did you mean Fixed?' },
  { type: NODE_PORT, conf: { PortProtocols: '1/udp' }, error: 'in capitals' },
  { type: NODE_PORT, conf: { PortProtocols: '1', Fixed: 'yes' }, error: 'Fixed must be true or false' },
  { type: NODE_PORT, conf: {}, error: 'needs PortProtocols' },
  { type: 'Kubernetes-HostPort', conf: {}, warning: 'exposes no port' },
  {
    type: 'Kubernetes-HostPort',
    conf: { ContainerPorts: 'game:1' },
    pod: { hostNetwork: true },
    error: 'use SameAsHost',
  },
  {
    type: 'Kubernetes-Ingress',
    conf: { Path: '/<id>/<id>', PathType: 'Exact', Port: '1' },
    error: '`<id>` at most once',
  },
  {
    type: 'Kubernetes-LoadBalancer',
    conf: { PortProtocols: '1', Preset: 'Cilium', Addresses: '192.0.2.1', ExternalTrafficPolicyType: 'local' },
    error: 'shares no address',
  },
  { type: 'Kubernetes-LoadBalancer', conf: { PortProtocols: '1', Addresses: 'my-ip' }, error: 'no IP address' },
  {
    type: 'Kubernetes-Gateway',
    conf: { PortProtocols: '1/UDP', Gateways: 'a', Path: '/' },
    error: 'exactly one port, of TCP',
  },
  { type: 'AlibabaCloud-SLB', conf: { PortProtocols: '1', SlbIds: 'a', Fixed: 'yes' }, warning: 'it is ignored' },
  {
    type: 'AlibabaCloud-NLB',
    conf: { PortProtocols: '1', NlbIds: 'a', LBHealthCheckDomain: 'a--b' },
    error: 'LBHealthCheckDomain must be',
  },
  {
    type: 'AlibabaCloud-Multi-NLBs',
    conf: { PortProtocols: '1', NlbIdNames: 'a/x,b/x,c/y' },
    error: 'the same number',
  },
  {
    type: 'AlibabaCloud-AutoNLBs',
    conf: { PortProtocols: '1,2', ZoneMaps: 'z', MaxPort: '1000' },
    error: 'too few ports',
  },
  { type: 'HwCloud-CCE-ELB', conf: { PortProtocols: '1' }, error: 'needs either' },
  { type: 'JdCloud-EIP', conf: {}, enabled: ['kubernetes'], error: 'add "jdcloud"' },
])('a manifest of $type with $conf', ({ type, conf, pod, enabled, error, warning }) => {
  const { errors, warnings } = networkProblemsOf(networkBlock(type, conf), { spec: { containers, ...pod } }, enabled);
  const one = (text?: string) => (text ? [expect.stringContaining(text)] : []);
  expect([errors.map(formatFieldError), warnings.map(formatFieldError)]).toEqual([one(error), one(warning)]);
});

test('the network block decides whether the address lasts, updates are held and OpenKruiseGame supports it', () => {
  const plain = networkBlock(NODE_PORT, { PortProtocols: '1' });
  const rich = networkBlock(NODE_PORT, {
    PortProtocols: '1',
    Fixed: '1',
    AllowNotReadyContainers: 'a',
    IPFamilies: 'IPv4',
  });
  const unsupported = networkBlock('Kubernetes-HostPort', { Fixed: '1', AllowNotReadyContainers: 'a' });
  expect(
    [plain, rich, unsupported].map((block) => [
      keepsAddress(block),
      holdsInPlaceUpdates(block),
      shardkitOnlyFeatureIn(block),
    ]),
  ).toEqual([
    [false, false, undefined],
    [true, true, 'IPFamilies'],
    [false, false, undefined],
  ]);
});

describe('the provider configuration', () => {
  const parse = (text: string) => parseProviderConfig(Buffer.from(text));
  const config = providerConfig({ providers: ['aws'], portRanges: { jdNlb: { min: 1, max: 9, blocked: [5] } } });

  test('reads back what was written, with a BOM, CRLF or UTF-16', () => {
    const text = `\uFEFF${formatProviderConfig(config).replaceAll('\n', '\r\n')}`;
    for (const encoding of ['utf8', 'utf16le'] as const)
      expect(parseProviderConfig(Buffer.from(text, encoding))).toEqual(config);
    expect(parse('')).toEqual(providerConfig());
  });

  test('excludes max_port where OpenKruiseGame does', () => {
    expect(parse('[volcengine.clb]\nmin_port = 10\nmax_port = 20').portRanges.volcengineClb).toEqual({
      min: 10,
      max: 19,
      blocked: [],
    });
  });

  test.each([
    ['[kubernetes.hostport]\nmin_port = 1', 'did you mean kubernetes.hostPort.min_port?'],
    ['[kubernetes.hostPort]\nmin_port = 9500', '[kubernetes.hostPort] must run upward'],
    ['[aws]\nenable = "yes"', 'aws.enable must be true or false'],
    ['[aws.nlb]\nmax_port = 30051', 'at most 50'],
    ['[hwcloud.elb]\nblock_ports = [1]', 'blocks port 1'],
  ])('refuses %j', (text, message) => expect(() => parse(text)).toThrow(message));

  test('checks props, and grants only what the enabled providers need', () => {
    expect(optionErrors({ providers: ['azure' as any] }).map(formatFieldError)).toEqual([
      expect.stringContaining('providers[0]: is no provider'),
    ]);
    const groups = (providers: any[]) =>
      [...new Set(networkRbacRules({ providers }).flatMap(({ apiGroups }) => apiGroups))].sort();
    expect(groups(['kubernetes'])).toEqual([
      '',
      'discovery.k8s.io',
      'gateway.networking.k8s.io',
      'networking.k8s.io',
      'shardkit.dev',
    ]);
    expect(groups(['aws'])).toEqual([
      '',
      'discovery.k8s.io',
      'elbv2.k8s.aws',
      'elbv2.services.k8s.aws',
      'shardkit.dev',
    ]);
  });
});

test('a set that targets OpenKruiseGame refuses a network type that only shardkit has', () => {
  const specOf = (network: Network) => arena({ target: 'OpenKruiseGame', replicas: 1, network }).spec();
  expect(specOf(Network.nodePort({ ports })).network.networkType).toBe(NODE_PORT);
  expect(() => specOf(Network.loadBalancer({ ports }))).toThrow("Kubernetes-LoadBalancer needs shardkit's controllers");
});
