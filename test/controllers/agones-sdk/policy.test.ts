import { readyTimeOf } from '../../../lib/api/agones-sdk/pod';
import { podProblemsOf } from '../../../lib/api/kubernetes/pod-problems';
import { settledServer, withCalls } from '../../../lib/controllers/agones-sdk/policy/calls';
import { sdkPortsOf } from '../../../lib/controllers/agones-sdk/policy/ports';
import { withSdkSettings, withSidecar } from '../../../lib/controllers/agones-sdk/policy/sidecar';

const NOW = '2030-01-01T00:10:00.000Z';
const podOf = (sdk: object = {}, container: object = {}): any => {
  const { metadata, spec } = withSdkSettings({ spec: { containers: [{ name: 'game', ...container }] } }, sdk);
  const game = { name: 'game', restartCount: 0, state: { running: { startedAt: '2030-01-01T00:00:00Z' } } };
  return { metadata: { ...metadata, name: 'arena-0', uid: 'pod' }, spec, status: { containerStatuses: [game] } };
};
const gameOf = (opsState: string, record?: object): any => ({
  pod: podOf(),
  spec: { shardkit: { counters: { rooms: { capacity: 5 } } } },
  server: {
    metadata: { annotations: record && { 'shardkit.dev/allocation': JSON.stringify(record) } },
    spec: { opsState },
  },
});
const after = (game: any, ...calls: object[]) =>
  withCalls(
    game,
    { session: 's', calls: calls.map((call, index): any => ({ time: NOW, sequence: index + 1, ...call })) },
    { nowMs: Date.parse(NOW), id: 'own' },
  ).server;

const match = { id: 'match', time: NOW, host: 'pod' };
const ready = (seen = '') => ({ call: 'Ready', seen });
test.each<any>([
  {
    rule: 'Ready ends the match that the game has seen',
    from: ['Allocated', match],
    calls: [ready('match')],
    to: 'None',
  },
  { rule: 'Ready does not end a match that it has not', from: ['Allocated', match], calls: [ready()], to: 'Allocated' },
  {
    rule: "Ready does not end a script's match that it has not seen",
    from: ['Allocated'],
    calls: [ready()],
    to: 'Allocated',
  },
  {
    rule: 'Ready does not end a lobby that a party has joined since',
    from: ['Allocated', { ...match, joined: NOW }],
    calls: [ready('match')],
    to: 'Allocated',
  },
  {
    rule: "Ready ends the game's own allocation, also in one batch",
    from: ['None'],
    calls: [{ call: 'Allocate' }, ready()],
    to: 'None',
  },
  {
    rule: 'Reserve does not take an allocated server',
    from: ['Allocated', match],
    calls: [{ call: 'Reserve', seen: '', seconds: 5 }],
    to: 'Allocated',
  },
  {
    rule: "Ready leaves an operator's Maintaining",
    from: ['Maintaining', match],
    calls: [ready('match')],
    to: 'Maintaining',
  },
  { rule: 'Allocate does not bring a killed server back', from: ['Kill'], calls: [{ call: 'Allocate' }], to: 'Kill' },
  {
    rule: 'no state call follows Shutdown',
    from: ['None'],
    calls: [{ call: 'Shutdown' }, { call: 'Allocate' }],
    to: 'None',
  },
])('$rule', ({ from, calls, to }) => expect(after(gameOf(from[0], from[1]), ...calls).spec.opsState).toBe(to));

test('a batch that is sent again changes nothing', () => {
  const increment = { call: 'UpdateCounter', name: 'rooms', countDiff: 2 };
  const server = after(gameOf('None'), increment);
  expect(after({ ...gameOf('None'), server }, increment)).toBe(server);
  expect(after({ ...gameOf('None'), server }, increment, increment).spec.shardkit?.counters?.rooms?.count).toBe(4);
});

test('a report about an earlier process does not replace the pod', () => {
  const reports = ['2029-12-31T23:00:00Z', '2030-01-01T00:00:00Z'].map((gameStart) => ({
    call: 'Unhealthy',
    gameStart,
  }));
  expect(reports.map((call) => after(gameOf('None'), call).spec.shardkit?.sdk?.ended)).toEqual([
    undefined,
    'Unhealthy',
  ]);
});

test.each([
  { ready: '00:09:59.9', exit: '00:10:00', start: '00:10:00', isReady: false, ended: undefined },
  { ready: '00:10:00.1', exit: '00:10:00', start: '00:10:01', isReady: false, ended: undefined },
  { ready: '00:10:00.1', exit: '00:10:00', start: '00:10:00', isReady: false, ended: 'Restarted' },
  { ready: '00:10:01.9', exit: '00:10:00', start: '00:10:02', isReady: true, ended: undefined },
])('Ready at $ready, with an exit at $exit and a start at $start', ({ ready: at, exit, start, ...expected }) => {
  const [time, finishedAt, startedAt] = [at, exit, start].map((clock) => `2030-01-01T${clock}Z`);
  const game = gameOf('None');
  game.server = after(game, { ...ready(), time });
  game.pod.status.containerStatuses = [
    { name: 'game', restartCount: 1, state: { running: { startedAt } }, lastState: { terminated: { finishedAt } } },
  ];
  const server = settledServer(game, 0);
  expect({ isReady: !!readyTimeOf(server, game.pod), ended: server.spec.shardkit?.sdk?.ended }).toEqual(expected);
});

test('a game keeps the capacities that it started with, and one under maintenance is not replaced for silence', () => {
  const server = after(gameOf('Maintaining'), ready(), { call: 'Unhealthy', gameStart: '2030-01-01T00:00:00Z' });
  expect([server.spec.shardkit?.counters, server.spec.shardkit?.sdk?.ended]).toEqual([
    { rooms: { count: 0, capacity: 5 } },
    undefined,
  ]);
});

test('each Passthrough port gets a number of its own protocol, and a Service port its public number', () => {
  const same = (port: number, protocol: string) => ({ containerPort: port, hostPort: port, protocol });
  const named = [
    { name: 'a', port: 'SameAsHost' },
    { name: 'b', port: 'SameAsHost', protocol: 'TCPUDP' },
    { name: 'c', port: 7777 },
  ];
  const pod = podOf({ ports: named }, { ports: [same(8001, 'TCP'), same(8001, 'UDP'), same(8002, 'UDP')] });
  const at = (port: number) => [{ ip: '', ports: [{ name: '7777', protocol: 'UDP', port }] }];
  const status = { networkStatus: { internalAddresses: at(7777), externalAddresses: at(30123) } };
  expect(sdkPortsOf(pod, { spec: {}, status })).toEqual([
    { name: 'a', port: 8002 },
    { name: 'b-tcp', port: 8001 },
    { name: 'b-udp', port: 8001 },
    { name: 'c', port: 30123 },
  ]);
});

test('the sidecar keeps a Guaranteed pod so, and only it mounts the token', () => {
  const { spec } = withSidecar(podOf({}, { resources: { limits: { cpu: '2', memory: '1Gi' } } }), 'node');
  expect(spec!.initContainers![0]!.resources).toEqual({ limits: { cpu: '250m', memory: '128Mi' } });
  expect(spec!.containers[0]!.volumeMounts).toBeUndefined();
});

test('a cluster without native sidecars is named as the cause', () => {
  const pod = withSidecar(podOf(), 'node');
  expect(podProblemsOf(pod)).toEqual([]);
  delete pod.spec!.initContainers![0]!.restartPolicy;
  expect(podProblemsOf(pod)).toMatchObject([{ message: expect.stringContaining('from 1.29') }]);
});
