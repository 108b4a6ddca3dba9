import { Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { GameServerSet, Network } from 'shardkit';
import { arena } from './charts';

const OWN_PODS = { 'game.kruise.io/owner-gss': 'arena' };
const ports = [
  { name: 'game', port: 8303, protocol: 'UDP' },
  { name: 'rcon', port: 8304 },
] as const;

test('addContainer takes the props of cdk8s-plus, and none of its defaults', () => {
  const { set, pod } = arena({ hardened: false });
  set.addContainer({ name: 'web', image: 'web:1', portNumber: 80, envVariables: { A: kplus.EnvValue.fromValue('1') } });
  set.addInitContainer({ image: 'init:1', securityContext: { capabilities: { add: [kplus.Capability.CHOWN] } } });
  expect(pod().containers[1]).toEqual({
    name: 'web',
    image: 'web:1',
    ports: [{ containerPort: 80, protocol: 'TCP' }],
    env: [{ name: 'A', value: '1' }],
  });
  expect(pod().initContainers).toEqual([
    { name: 'init-0', image: 'init:1', securityContext: { capabilities: { add: ['CHOWN'] } } },
  ]);
});

test('a set can start empty, and its network sees ports that are added later', () => {
  const { set, spec } = arena({ image: undefined, network: Network.hostPort() });
  set.addContainer({ image: 'game:1' }).addPort({ number: 7777, protocol: kplus.Protocol.UDP });
  expect(spec().network.networkConf).toEqual([{ name: 'ContainerPorts', value: 'main:7777/UDP' }]);
});

test('an attached cdk8s-plus container is synthesised as cdk8s-plus would synthesise it', () => {
  const { set, pod } = arena();
  set.attachContainer(new kplus.Container({ name: 'theirs', image: 'a' }));
  expect(pod().containers[1]).toMatchObject({ imagePullPolicy: 'Always', resources: { requests: { cpu: '1000m' } } });
});

test('a set accepts cdk8s-plus Secrets, ConfigMaps and volumes', () => {
  const { chart, set, pod, game } = arena({ hardened: false, mounts: [{ path: '/late', volume: 'late' }] });
  const secret = new kplus.Secret(chart, 'secret', { metadata: { name: 'keys' } });
  const config = new kplus.ConfigMap(chart, 'config', { metadata: { name: 'rules' } });
  const volume = kplus.Volume.fromConfigMap(chart, 'volume', config, { name: 'rules' });
  set.addVolume(kplus.Volume.fromEmptyDir(chart, 'late', 'late'));
  set.container.mount('/rules', volume, { readOnly: true });
  set.container.env.addVariable('KEY', kplus.EnvValue.fromSecretValue({ secret, key: 'rcon' }));
  set.container.env.addVariable(
    'MB',
    kplus.EnvValue.fromResource(kplus.ResourceFieldPaths.MEMORY_LIMIT, { divisor: '1Mi' }),
  );
  set.container.env.copyFrom(kplus.Env.fromConfigMap(config));
  set.addContainer({ name: 'b', image: 'b', mounts: [{ path: '/r', volume }], env: { K: { secret, key: 'k' } } });
  set.podMetadata.addLabel('mode', 'ctf');

  expect(game()).toMatchObject({
    volumeMounts: [{ name: 'late' }, { name: 'rules', mountPath: '/rules', readOnly: true }],
    env: [
      { name: 'KEY', valueFrom: { secretKeyRef: { name: 'keys', key: 'rcon' } } },
      { name: 'MB', valueFrom: { resourceFieldRef: { resource: 'limits.memory', divisor: '1Mi' } } },
    ],
    envFrom: [{ configMapRef: { name: 'rules' } }],
  });
  expect(pod().containers[1].env[0].valueFrom.secretKeyRef.name).toBe('keys');
  expect(pod().volumes).toEqual([
    { name: 'late', emptyDir: {} },
    { name: 'rules', configMap: { name: 'rules' } },
  ]);
  expect(chart.toJson().find(({ kind }) => kind === 'GameServerSet').spec.gameServerTemplate.metadata).toEqual({
    labels: { mode: 'ctf' },
  });
});

test('a probe that names no port takes the first TCP port', () => {
  const { game } = arena({ ports, readiness: kplus.Probe.fromTcpSocket() });
  expect(game().readinessProbe.tcpSocket).toEqual({ port: 8304 });
});

test('cdk8s-plus scheduling works, and gives the same result at each synthesis', () => {
  const { set, pod } = arena({ spread: true, tolerations: [{ key: 'a', operator: 'Exists' }] });
  set.scheduling.attract(kplus.Node.labeled(kplus.NodeLabelQuery.is('pool', 'games')));
  set.scheduling.tolerate(
    kplus.Node.tainted(
      kplus.NodeTaintQuery.exists('b', { effect: kplus.TaintEffect.NO_EXECUTE, evictAfter: Duration.seconds(9) }),
    ),
  );
  set.scheduling.spread({ weight: 5 });
  expect(pod()).toEqual(pod());
  expect(pod()).toMatchObject({
    tolerations: [{ key: 'a' }, { key: 'b', tolerationSeconds: 9 }],
    topologySpreadConstraints: ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
      topologyKey,
      whenUnsatisfiable: 'ScheduleAnyway',
      labelSelector: { matchLabels: OWN_PODS },
    })),
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchExpressions: [{ key: 'pool' }] }],
        },
      },
      podAntiAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [
          { podAffinityTerm: { labelSelector: { matchLabels: OWN_PODS } } },
        ],
      },
    },
  });
});

test('a Service selects its pods', () => {
  const { chart, set, all } = arena({ headlessService: false });
  new kplus.Service(chart, 'any', { selector: set, ports: [{ port: 80 }] });
  expect(all('Service').map(({ spec }) => spec.selector)).toEqual([OWN_PODS]);
});

describe('a HorizontalPodAutoscaler', () => {
  function autoscaled(props = {}) {
    const made = arena({ resources: { cpu: { request: 1 } }, ...props });
    new kplus.HorizontalPodAutoscaler(made.chart, 'hpa', { target: made.set, maxReplicas: 9 });
    return made;
  }

  test('owns the number of replicas', () => {
    const { all, spec } = autoscaled();
    const target = { apiVersion: 'game.kruise.io/v1alpha1', kind: 'GameServerSet', name: 'arena' };
    expect(all('HorizontalPodAutoscaler')[0].spec.scaleTargetRef).toEqual(target);
    expect(Object.keys(spec())).toEqual(['gameServerTemplate', 'shardkit', 'updateStrategy']);
  });

  test('conflicts with the replicas prop, except on stock OpenKruiseGame, which requires it', () => {
    expect(() => autoscaled({ replicas: 2 }).spec()).toThrow('cannot have a fixed number of replicas');
    expect(autoscaled({ replicas: 2, target: 'OpenKruiseGame' }).spec().replicas).toBe(2);
  });
});

describe('network policies', () => {
  const opened = [
    { port: 8303, protocol: 'UDP' },
    { port: 8304, protocol: 'TCP' },
  ];

  test('open UDP as UDP, and put no policy on the peer', () => {
    const { chart, set, all } = arena({ ports });
    set.connections.allowFrom(new kplus.Deployment(chart, 'proxy', { containers: [{ image: 'proxy' }] }));
    expect(all('NetworkPolicy')).toMatchObject([
      { spec: { podSelector: { matchLabels: OWN_PODS }, ingress: [{ ports: opened }] } },
    ]);
  });

  test("use the peer's protocols for egress", () => {
    const { chart, set, all } = arena();
    set.connections.allowTo(new GameServerSet(chart, 'next', { image: 'a', ports }));
    set.connections.allowTo(
      new kplus.Pod(chart, 'dns', {
        containers: [{ image: 'a', ports: [{ number: 53, protocol: kplus.Protocol.UDP }] }],
      }),
    );
    expect(all('NetworkPolicy').map(({ spec }) => spec.egress[0].ports)).toEqual([
      opened,
      [{ port: 53, protocol: 'UDP' }],
    ]);
  });

  test('isolate denies both ingress and egress', () => {
    expect(arena({ isolate: true }).all('NetworkPolicy')).toMatchObject([
      { spec: { podSelector: { matchLabels: OWN_PODS }, policyTypes: ['Egress', 'Ingress'] } },
    ]);
  });
});

test('a set can be the resource or the subject of an RBAC grant', () => {
  const { chart, set, all } = arena({ serviceAccount: 'game' });
  set.permissions.grantRead(set);
  expect(all('Role')[0].rules).toMatchObject([
    { apiGroups: ['game.kruise.io'], resources: ['gameserversets'], resourceNames: ['arena'] },
  ]);
  expect(all('RoleBinding')[0].subjects).toEqual([
    { apiGroup: '', kind: 'ServiceAccount', name: 'game', namespace: 'play' },
  ]);

  const nobody = new GameServerSet(chart, 'nobody', { image: 'a' });
  set.permissions.grantRead(nobody);
  expect(() => chart.toJson()).toThrow('games/nobody: has no identity to grant rights to; give it a serviceAccount');
});
