import { isStableService, retargetingOf } from '../../lib/network/stable-service';

/** Ports such as `game:7777/UDP` or `80`, with spaces between. */
const portsOf = (text: string) =>
  text.split(' ').map((port) => {
    const [, name, number, protocol] = /^(?:(\w+):)?(\d+)(?:\/(\w+))?$/.exec(port)!;
    return { name, containerPort: Number(number), protocol };
  });
const specOf = (ports: string) => ({ containers: [{ name: 'game', ports: portsOf(ports) }] });
const setOf = (ports: string): any => ({ spec: { gameServerTemplate: { spec: specOf(ports) } } });
const serviceOf = (ports: string) => ({
  spec: { ports: portsOf(ports).map(({ containerPort: port, protocol }) => ({ port, protocol, targetPort: port })) },
});
const targetsIn = (patch: any) => patch?.spec.ports.map(({ targetPort }: any) => targetPort);

test.each([
  { rule: 'unchanged ports need no write', running: 'a:1 2', wanted: 'a:1 2', targets: undefined },
  { rule: 'a port is followed by its name', running: 'a:1 b:2', wanted: 'a:2 b:1', targets: [1, 2] },
  { rule: 'an unnamed port keeps its number', running: '1 2', wanted: '3 1', targets: [2, 1] },
  { rule: 'unnamed ports pair up in order', running: '1 2', wanted: '3 4', targets: [1, 2] },
  { rule: 'TCP and UDP ports are not paired', running: '1/UDP 2', wanted: '3 4/UDP', targets: [2, 1] },
  { rule: 'a renamed port needs no write', running: 'a:1 b:2', wanted: 'c:1 b:2', targets: undefined },
  { rule: 'the only port may change name and number', running: 'a:1', wanted: 'b:2', targets: [1] },
  { rule: 'a port that the running pod lacks is not redirected', running: '1', wanted: '2 1', targets: undefined },
  {
    rule: 'a removed port is not reopened under another name',
    running: 'a:1 admin:2',
    wanted: 'a:1 query:3',
    targets: undefined,
  },
])('$rule', ({ running, wanted, targets }) => {
  expect(targetsIn(retargetingOf(serviceOf(wanted), setOf(wanted), { spec: specOf(running) }))).toEqual(targets);
});

test('a redirection lasts until the old pod is gone', () => {
  const redirected = retargetingOf(serviceOf('2'), setOf('2'), { spec: specOf('1') })!;
  expect(retargetingOf(redirected, setOf('2'), { spec: specOf('1') })).toBeUndefined();
  expect(retargetingOf(redirected, setOf('3'), { spec: specOf('1') })).toBeUndefined();
  expect(retargetingOf(redirected, setOf('2'), undefined)).toEqual({
    metadata: { annotations: { 'shardkit.dev/redirected-ports': null } },
    ...serviceOf('2'),
  });
});

test("a user's own targetPort and Service are left alone", () => {
  const service = { spec: { ports: [{ port: 2, targetPort: 9 }] } };
  expect(retargetingOf(service, setOf('2'), { spec: specOf('1') })).toBeUndefined();
  const selector = { 'game.kruise.io/owner-gss': 'realm', 'statefulset.kubernetes.io/pod-name': 'realm-0' };
  expect(['realm', 'other'].map((name) => isStableService({ metadata: { name }, spec: { selector } }))).toEqual([
    true,
    false,
  ]);
});
