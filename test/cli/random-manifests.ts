import fc from 'fast-check';

/** Strings that would become code, or another string, if they were printed carelessly. */
export const HOSTILE = [
  `'); throw new Error('ran'); ('`,
  '"; throw 1; "',
  '${process.exit(1)}',
  'a\n`+(() => { throw 1 })()+`\n${1}\\',
  'ends in a backslash\\',
  '*/ throw 1 /*',
  'a\u2028throw 1\u2029',
  'a\r\nb\rc',
  'trailing \nspace',
  '\u0000\u001b[2J\u202e',
  '\\u0041 \\x41 \\${',
  '</script>',
  '世界'.repeat(30),
  '🎮',
  'yes',
  '0755',
  '',
];

const some = <T extends object>(fields: { [K in keyof T]: fc.Arbitrary<T[K]> }, ...requiredKeys: (keyof T)[]) =>
  fc.record(fields, { requiredKeys, noNullPrototype: true });
const one = <const T>(...values: T[]) => fc.constantFrom(...values);
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 });
const named = <T extends { name: string }>(item: fc.Arbitrary<T>, minLength = 0) =>
  fc.uniqueArray(item, { selector: ({ name }) => name, minLength, maxLength: 3 });

const text = fc.oneof(
  one(...HOSTILE),
  fc.string(),
  fc.integer({ min: 60, max: 125 }).map((n) => 'x'.repeat(n)),
);
const map = <T>(value: fc.Arbitrary<T>) =>
  fc.dictionary(one('a', 'id', 'app', 'tier', 'example.com/key', 'a-b', '7'), value, {
    maxKeys: 3,
    noNullPrototype: true,
  });
const labels = map(one('x', 'true', ''));
const count = one(0, 1, 60, 90, 120, 300);
const probe = fc
  .tuple(
    one<object>(
      { exec: { command: ['check'] } },
      { tcpSocket: { port: 80 } },
      { httpGet: { port: 80 } },
      { httpGet: { port: 'web', path: '/ok' } },
      { grpc: { port: 80 } },
    ),
    some({ periodSeconds: count, initialDelaySeconds: count, successThreshold: one(1) }),
  )
  .map(([handler, timing]) => ({ ...handler, ...timing }));
const variable = fc.oneof(
  some({ name: one('A', 'B', '2', '1'), value: text }, 'name'),
  some(
    {
      name: one('C', 'D'),
      valueFrom: one<object>(
        { fieldRef: { fieldPath: 'metadata.name' } },
        { fieldRef: { apiVersion: 'v1', fieldPath: 'status.podIP' } },
        { configMapKeyRef: { name: 'c', key: 'k', optional: true } },
        { resourceFieldRef: { resource: 'limits.cpu' } },
      ),
    },
    'name',
    'valueFrom',
  ),
);
const container = (...names: string[]) =>
  some(
    {
      name: one(...names),
      image: one('arena:1'),
      imagePullPolicy: one('Always', ''),
      args: few(text),
      env: few(variable),
      envFrom: few(one<object>({ secretRef: { name: 's' } }, { prefix: 'P', configMapRef: { name: 'c' } })),
      ports: fc.subarray<object>([
        { containerPort: 80 },
        { containerPort: 81, protocol: 'TCP', name: 'web' },
        { containerPort: 82, protocol: 'UDP' },
      ]),
      resources: some({
        requests: some({ cpu: one<unknown>(1, '500m'), memory: one('1Gi') }),
        limits: some({ 'example.com/gpu': one(1) }),
      }),
      volumeMounts: fc.subarray<object>([
        { name: 'data', mountPath: '/data' },
        { name: 'tmp', mountPath: '/tmp', mountPropagation: 'None' },
      ]),
      readinessProbe: probe,
      lifecycle: some({ preStop: one<object>({ exec: { command: ['save'] } }, { sleep: { seconds: 5 } }) }),
      securityContext: some({ runAsUser: one(0, 1000) }),
    },
    'name',
    'image',
  );
const claim = some(
  {
    metadata: some({ name: one('data'), labels }, 'name'),
    spec: some(
      {
        accessModes: one(['ReadWriteOnce'], ['ReadWriteMany']),
        resources: one({ requests: { storage: '1Gi' } }),
        storageClassName: one('', 'ssd'),
      },
      'accessModes',
      'resources',
    ),
  },
  'metadata',
  'spec',
);
const pod = some(
  {
    containers: named(container('game', 'main', 'logs'), 1),
    initContainers: one([], [{ name: 'fetch', image: 'fetch:1', command: ['get'] }]),
    volumes: one([{ name: 'tmp', emptyDir: {} }]),
    terminationGracePeriodSeconds: count,
    serviceAccountName: one('', 'game'),
    hostNetwork: one(false),
    nodeSelector: labels,
    tolerations: few(some({ key: one('k'), operator: one('Exists') })),
    imagePullSecrets: few(some({ name: one('pull') })),
    securityContext: some({ supplementalGroups: fc.array(fc.nat(), { maxLength: 30, size: 'max' }) }),
  },
  'containers',
  'volumes',
);
const hook = some({ labelsHandler: labels, markPodNotReady: fc.boolean() });
const spec = some(
  {
    replicas: count,
    gameServerTemplate: some(
      {
        metadata: some({ labels, annotations: map(text) }),
        spec: pod,
        volumeClaimTemplates: fc.tuple(claim),
        reclaimPolicy: one('Delete'),
      },
      'spec',
      'volumeClaimTemplates',
    ),
    reserveGameServerIds: fc.subarray<unknown>([1, '4-6']),
    scaleStrategy: some({ scaleDownStrategyType: one('ReserveIds'), maxUnavailable: one<unknown>(1, '10%') }),
    updateStrategy: some({
      type: one('OnDelete', 'RollingUpdate'),
      rollingUpdate: some({
        partition: count,
        paused: fc.boolean(),
        minReadySeconds: count,
        inPlaceUpdateStrategy: some({ gracePeriodSeconds: count }),
      }),
    }),
    lifecycle: some({ preDelete: hook, inPlaceUpdate: hook }),
    network: one<object>(
      { networkType: 'AlibabaCloud-EIP' },
      { networkType: 'Kubernetes-NodePort', networkConf: [{ name: 'PortProtocols', value: '80' }] },
    ),
    shardkit: some({
      protection: some({ maxWaitSeconds: one(7200) }),
      autoscaling: some({ idle: one<unknown>(2, '10%'), max: one(9), settleSeconds: count }, 'idle', 'max'),
      players: one<object>({ exec: { command: ['count'] } }, { httpGet: { port: 80, path: '/' }, countField: 'n' }),
    }),
  },
  'gameServerTemplate',
);

/** A valid GameServerSet, in any of the spellings that decide between a typed prop and an override. */
export const randomSet = spec.map((spec) => ({
  apiVersion: 'game.kruise.io/v1alpha1',
  kind: 'GameServerSet',
  metadata: { name: 'arena' },
  spec,
}));

const { value } = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, fc.integer(), fc.boolean(), one(null, 1.5)),
    few(tie('value')),
    map(tie('value')),
  ),
}));

/** An object of somebody else's kind. */
export const randomObject = map(value).map((spec) => ({
  apiVersion: 'example.com/v1',
  kind: 'Thing',
  metadata: { name: 'thing' },
  spec,
}));
