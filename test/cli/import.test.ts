import fc from 'fast-check';
import { imported, synthesisOf } from '../support/imported';
import { HOSTILE, randomObject, randomSet } from './random-manifests';

const set = (game: object = {}, spec: object = {}, name = 'arena') => ({
  apiVersion: 'game.kruise.io/v1alpha1',
  kind: 'GameServerSet',
  metadata: { name },
  spec: { gameServerTemplate: { spec: { containers: [{ name: 'game', image: 'arena:1', ...game }] } }, ...spec },
});
const configMap = (data: object, name = 'settings') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data,
});

function roundTrip(...objects: object[]) {
  const { program, problems } = imported(objects);
  expect(problems.filter((problem) => problem.startsWith('error'))).toEqual([]);
  expect(synthesisOf(program)).toEqual(objects);
  return { program, problems };
}

test('any set becomes a construct that synthesises it field for field', () => {
  fc.assert(
    fc.property(randomSet, (object) => void expect(roundTrip(object).program).toContain('new GameServerSet(')),
    { seed: 7, numRuns: 60 },
  );
});

test('any other object survives the round trip, with its nulls', () => {
  fc.assert(
    fc.property(randomObject, (object) => void roundTrip(object)),
    { seed: 7, numRuns: 60 },
  );
});

test('no string becomes code, as a value, a key, a name or a comment', () => {
  const { program } = roundTrip(
    set({ args: HOSTILE, env: HOSTILE.map((value, index) => ({ name: `V${index}`, value })) }),
    configMap(Object.fromEntries(HOSTILE.map((text) => [text, text]))),
    ...HOSTILE.filter(Boolean).map((text) => ({ apiVersion: 'agones.dev/v1', kind: text, metadata: { name: text } })),
  );
  expect(program).not.toMatch(/[^\P{C}\n]|[\u2028\u2029]/u);
});

test('keys that cdk8s cannot write, and an object with no name, are patched in', () => {
  const { program } = imported(
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {generateName: a-}\ndata: {constructor: a, __proto__: b}`,
  );
  const [{ metadata, data }] = synthesisOf(program);
  expect([metadata, Object.entries(data).sort()]).toEqual([
    { generateName: 'a-' },
    [
      ['__proto__', 'b'],
      ['constructor', 'a'],
    ],
  ]);
});

test('a set that no construct can write becomes a plain object', () => {
  const object = set({}, { lifecycle: { preDelete: { labelsHandler: { constructor: 'busy' } } } });
  const { program, problems } = imported([object]);
  expect(JSON.stringify(synthesisOf(program)[0].spec.lifecycle)).toContain('{"constructor":"busy"}');
  expect(problems).toEqual([expect.stringContaining('is a plain ApiObject')]);
});

test('a string that cdk8s would turn into a number is refused', () => {
  expect(imported([configMap({ mode: '0o17' })])).toEqual({
    program: undefined,
    problems: [
      expect.stringMatching(
        /^error f.yaml:1: ConfigMap\/settings: data.mode: would come out of cdk8s as another value/,
      ),
    ],
  });
});

test('a field that pods ignore is kept in a verbatim template, with a warning', () => {
  const { program, problems } = roundTrip(set({ imagePullPolicey: 'Always' }));
  expect(program).toContain('template: {');
  expect(problems).toEqual([expect.stringMatching(/^warning .*did you mean "imagePullPolicy"/)]);
});

test('a manifest that a cluster would refuse gives no program', () => {
  expect(imported([set({}, { replicas: 'two' })])).toEqual({
    program: undefined,
    problems: [expect.stringContaining('spec.replicas')],
  });
});

test('sets of one name in two namespaces keep both', () => {
  roundTrip(...['eu', 'us'].map((namespace) => ({ ...set(), metadata: { name: 'arena', namespace } })));
});

test('an object that a controller owns is left out', () => {
  const made = {
    ...configMap({}),
    metadata: { name: 'made', ownerReferences: [{ kind: 'GameServerSet', name: 'arena', controller: true }] },
  };
  const { program, problems } = imported([set(), made]);
  expect([synthesisOf(program), problems]).toEqual([
    [set()],
    [expect.stringContaining('the GameServerSet arena makes it')],
  ]);
});

describe('an Agones Fleet', () => {
  const fleet = (server: object = {}, spec: object = {}, pod: object = {}) => ({
    apiVersion: 'agones.dev/v1',
    kind: 'Fleet',
    metadata: { name: 'duel' },
    spec: {
      ...spec,
      template: {
        spec: { ...server, template: { spec: { containers: [{ name: 'game', image: 'duel:1' }], ...pod } } },
      },
    },
  });
  const scaler = (policy: object, fleetName = 'duel') => ({
    apiVersion: 'autoscaling.agones.dev/v1',
    kind: 'FleetAutoscaler',
    metadata: { name: 'scaler' },
    spec: { fleetName, policy },
  });
  const buffer = { type: 'Buffer', buffer: { bufferSize: 5, minReplicas: 0, maxReplicas: 20 } };
  const specOf = (...objects: object[]) => synthesisOf(imported(objects).program)[0].spec;

  test.each([
    [{ containerPort: 7777 }, 'game:7777/UDP', [{ containerPort: 7777, protocol: 'UDP' }]],
    [
      { name: 'game', containerPort: 7777, protocol: 'TCPUDP' },
      'game:7777/TCPUDP',
      [
        { name: 'game-tcp', containerPort: 7777, protocol: 'TCP' },
        { name: 'game-udp', containerPort: 7777, protocol: 'UDP' },
      ],
    ],
    [{ portPolicy: 'Passthrough' }, 'game:SameAsHost/UDP', undefined],
    [
      { portPolicy: 'Static', containerPort: 1, hostPort: 2 },
      undefined,
      [{ containerPort: 1, hostPort: 2, protocol: 'UDP' }],
    ],
    [
      { portPolicy: 'None', name: 'Not a port name', containerPort: 1 },
      undefined,
      [{ containerPort: 1, protocol: 'UDP' }],
    ],
  ])('with the port %j', (port, drawn, declared) => {
    const { network, gameServerTemplate } = specOf(fleet({ ports: [port] }));
    expect([network?.networkConf?.[0].value, gameServerTemplate.spec.containers[0].ports]).toEqual([drawn, declared]);
  });

  test('has its static ports among its addresses, and tells its game the names of all', () => {
    const ports = [
      { name: 'Voice Chat', portPolicy: 'Static', containerPort: 1, hostPort: 2, protocol: 'TCP' },
      { name: 'query', portPolicy: 'None', containerPort: 3 },
    ];
    const { network, shardkit } = specOf(fleet({ ports }));
    expect([network, shardkit.agonesSdk.ports]).toEqual([
      { networkType: 'Kubernetes-HostPort' },
      [
        { name: 'Voice Chat', port: 1, protocol: 'TCP' },
        { name: 'query', port: 3 },
      ],
    ]);
  });

  test.each([
    [undefined, '25%', undefined],
    [{ type: 'Recreate' }, undefined, '100%'],
    [{ rollingUpdate: { maxUnavailable: 0, maxSurge: 2 } }, 2, undefined],
    [{ rollingUpdate: { maxUnavailable: '10%' } }, '25%', '10%'],
    [{ rollingUpdate: { maxSurge: 0 } }, undefined, '25%'],
  ])('with the strategy %j', (strategy, maxSurge, maxUnavailable) => {
    const { replicas, shardkit, updateStrategy } = specOf(fleet({}, { strategy }));
    expect([replicas, shardkit.maxSurge, updateStrategy?.rollingUpdate.maxUnavailable]).toEqual([
      0,
      maxSurge,
      maxUnavailable,
    ]);
  });

  test('with a Static port, a rollout needs no spare node', () => {
    const ports = [{ portPolicy: 'Static', containerPort: 7654, hostPort: 7654 }];
    expect(specOf(fleet({ ports })).updateStrategy.rollingUpdate.maxUnavailable).toBe(1);
  });

  test('keeps its health, SDK server, counters, lists, players and eviction, as props', () => {
    const server = {
      health: { periodSeconds: 10, initialDelaySeconds: 0 },
      sdkServer: { logLevel: 'Debug', grpcPort: 9400 },
      counters: { rooms: { count: 1, capacity: 2 ** 63 } },
      lists: { maps: { values: ['dust'] } },
      players: { initialCapacity: 8 },
      eviction: { safe: 'OnUpgrade' },
    };
    const { program, problems } = imported([
      fleet(server, { scheduling: 'Distributed' }, { serviceAccountName: 'agones-sdk' }),
    ]);
    const [{ spec }] = synthesisOf(program);
    expect([problems, program.includes('specOverrides'), spec.gameServerTemplate.spec.serviceAccountName]).toEqual([
      [],
      false,
      undefined,
    ]);
    expect(spec.shardkit).toEqual({
      agonesSdk: { health: { periodSeconds: 10 }, logLevel: 'debug', grpcPort: 9400, ports: [] },
      counters: { rooms: { count: 1, capacity: Number.MAX_SAFE_INTEGER } },
      lists: { players: { capacity: 8 }, maps: { values: ['dust'] } },
      protection: { evictions: 'AllowDrains' },
      placement: 'Spread',
      maxSurge: '25%',
      onKill: 'Replace',
    });
  });

  const counter = { type: 'Counter', counter: { key: 'rooms', bufferSize: '20%', minCapacity: 9, maxCapacity: 42 } };
  const during = (schedule: object, policy: object = counter) => ({
    type: 'Schedule',
    schedule: { ...schedule, policy },
  });
  const evenings = {
    activePeriod: { startCron: '0 18 * * *', timezone: 'Europe/Berlin', duration: '4h' },
    between: { end: '2031-01-01T00:00:00+01:00' },
  };
  test.each<any>([
    { policy: buffer, autoscaling: { idle: 5, max: 20 } },
    { policy: counter, autoscaling: { freeSeats: '20%', min: 3, max: 10 }, seats: { counter: 'rooms' } },
    {
      policy: { type: 'List', list: { key: 'players', bufferSize: 7, maxCapacity: 100 } },
      autoscaling: { freeSeats: 7, min: 1, max: 20 },
      seats: { list: 'players' },
    },
    {
      policy: {
        type: 'Chain',
        chain: [
          { id: 'peak', ...during(evenings) },
          { id: 'else', ...buffer },
        ],
      },
      autoscaling: {
        idle: 5,
        max: 20,
        schedules: [
          {
            start: '0 18 * * *',
            timeZone: 'Europe/Berlin',
            durationSeconds: 14_400,
            until: '2031-01-01T00:00:00+01:00',
            idle: 0,
            freeSeats: '20%',
            min: 3,
            max: 10,
          },
        ],
      },
      seats: { counter: 'rooms' },
    },
    {
      policy: during({ between: { start: '2030-05-01T12:00:00-07:00' }, activePeriod: { duration: '1h' } }, buffer),
      autoscaling: {
        idle: 0,
        min: 3,
        max: 20,
        schedules: [{ start: '2030-05-01T19:00:00', durationSeconds: 3600, idle: 5, min: 0, max: 20 }],
      },
    },
  ])(
    'gets autoscaling from a $policy.type policy instead of replicas, in any file order',
    ({ policy, autoscaling, seats }) => {
      const lobby = { counters: { rooms: { capacity: 4 } }, lists: { players: { capacity: 5 } } };
      const { replicas, shardkit } = specOf(scaler(policy), fleet(lobby, { replicas: 3 }));
      expect([replicas, shardkit.autoscaling, shardkit.seats]).toEqual([undefined, autoscaling, seats]);
    },
  );

  test.each([
    [counter, 'counter.key: must name a counter of the Fleet'],
    [{ type: 'Buffer' }, 'policy.buffer: is required'],
    [during({ activePeriod: { duration: 'a while' } }, buffer), 'activePeriod.duration: must be a duration'],
    [during({ activePeriod: { duration: '1h' } }, buffer), 'startCron: is required with a duration'],
    [during({ between: { start: 'tomorrow' } }, buffer), 'between.start: must be a time'],
  ])('is refused with a wrong policy: %#', (policy, error) => {
    const { program, problems } = imported([fleet(), scaler(policy)]);
    expect([program, problems]).toEqual([undefined, [expect.stringContaining(error)]]);
  });

  test('lists what has no equivalent, in the program too', () => {
    const { program, problems } = imported([
      fleet({ counters: { rooms: {} }, novelty: 1 }, { replicas: 3, priorities: [] }, { restartPolicy: 'Never' }),
      scaler({ type: 'Webhook' }),
      scaler(buffer, 'elsewhere'),
    ]);
    for (const lost of ['novelty', 'priorities', 'restartPolicy', 'is Webhook', 'not among the files']) {
      expect([program.replaceAll('\n//  ', ''), problems.join()]).toEqual([
        expect.stringContaining(lost),
        expect.stringContaining(lost),
      ]);
    }
    expect(synthesisOf(program)).toMatchObject([{ spec: { replicas: 3 } }, { kind: 'FleetAutoscaler' }]);
  });

  test.each([
    [fleet({ ports: [{}] }), 'ports[0].containerPort: is required'],
    [fleet({ container: 'other' }), "container: must name the game's container"],
    [fleet({}, { replicas: 'many' }), 'spec.replicas: must be a number'],
    [fleet({}, {}, { hostNetwork: 'yes' }), 'hostNetwork: must be true or false'],
  ])('is refused when it is wrong: %#', (object, error) => {
    const { program, problems } = imported([object]);
    expect([program, problems.filter((problem) => problem.startsWith('error'))]).toEqual([
      undefined,
      [expect.stringContaining(error)],
    ]);
  });
});
