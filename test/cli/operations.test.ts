import { PART_OF } from '../../lib/api/schema/crd';
import { parseDuration } from '../../lib/cli/common/duration';
import { printJson } from '../../lib/cli/common/print';
import { sharesKruiseNames } from '../../lib/cli/operations/installation';
import { ProgressPoller, type WaitProgress } from '../../lib/cli/operations/progress-poller';
import { RUNNING, SUPPORTING } from '../../lib/cli/operations/removal';
import { formatEndpoint, rowOf } from '../../lib/cli/operations/servers';
import { printStatus } from '../../lib/cli/status';
import { printExplanation } from '../../lib/cli/why';
import { formatDuration } from '../../lib/support/duration';
import { operate, screen } from '../support/operations';
import { platformObjects } from '../support/platform-objects';

/** Waits on a fake clock for one object whose state is a function of the time. */
async function waitFor(at: (seconds: number) => Partial<WaitProgress>) {
  let nowMs = 0;
  const sleep = async (ms: number) => {
    nowMs += ms;
  };
  const clock: any = { monotonic: () => nowMs, sleep };
  const { output, text } = screen();
  const base = { title: 'arena', state: 'stalled', reason: '', message: 'the cause' } as const;
  const waiting = new ProgressPoller(output, clock, 600_000).until(async () => [{ ...base, ...at(nowMs / 1000) }]);
  const error = await waiting.catch(({ message }) => message);
  return { seconds: nowMs / 1000, error, lines: text().split('\n').length - 1 };
}

test.each<[string, (seconds: number) => Partial<WaitProgress>, number, string?]>([
  ['an invalid spec fails at once', () => ({ reason: 'InvalidSpec' }), 1, 'arena is stalled (InvalidSpec): the cause'],
  [
    'a missing image fails after a second pull',
    () => ({ reason: 'BadImage' }),
    20,
    'arena is stalled (BadImage): the cause',
  ],
  [
    'an unschedulable pod waits until the timeout',
    () => ({ reason: 'Unschedulable' }),
    600,
    'timed out after 10m waiting for arena: the cause',
  ],
  [
    'a stall that clears does not fail',
    (s) => (s < 16 ? { reason: 'FailedCreate' } : { state: 'ready' }),
    16,
    undefined,
  ],
  [
    'each stall reason has its own timer',
    (s) => (s < 30 ? { reason: s < 15 ? 'A' : 'B' } : { state: 'ready' }),
    30,
    undefined,
  ],
])('waiting: %s', async (_, at, seconds, error) => {
  expect(await waitFor(at)).toMatchObject({ seconds, error });
});

test('a constantly changing progress message is printed once every five seconds', async () => {
  const { lines } = await waitFor((s) => ({ state: s < 20 ? 'reconciling' : 'ready', message: `at ${s}` }));
  expect(lines).toBe(5);
});

test.each([
  ['90', '1m30s'],
  ['5m', '5m'],
  ['1h30m', '1h30m'],
  ['0', '0s'],
])('the duration %s is %s', (written, shown) => {
  expect(formatDuration(parseDuration(written))).toBe(shown);
});

test.each([
  [['wait', 'arena', '--timeout', '5 minutes'], /Write it as 90s/],
  [['wait', 'arena', '--timeout', '500ms'], /Write it as 90s/],
  [['wait'], /missing required argument/],
  [['why', 'a,b=c'], /is not a Kubernetes name/],
  [['status', '-o', 'yaml'], /Allowed choices are json/],
  [['deploy', '-'], /holds no manifests/],
])('%j is a usage error', async (args, message) => {
  expect(await operate(args, { env: {} })).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test.each(['deploy', 'wait', 'status', 'why', 'uninstall'])('%s --help has examples', async (name) => {
  expect((await operate([name, '--help'])).stdout).toMatch(new RegExp(`Examples:\n.*\n  shardkit ${name}`));
});

test('uninstall knows every kind that a platform can hold', () => {
  const made = platformObjects({
    cluster: 'openshift',
    monitoring: {},
    networkPolicies: { metricsFrom: ['monitoring'] },
  }).map(({ kind }) => kind);
  const handled = [...RUNNING, ...SUPPORTING].map(({ kind }) => kind);
  expect(new Set(made)).toEqual(new Set([...handled, 'Namespace', 'CustomResourceDefinition']));
});

test.each([
  ['CustomResourceDefinition', undefined, true],
  ['Deployment', 'kruise-game-system', true],
  ['Deployment', 'shardkit-hub', false],
])('deploying our %s in %s looks for OpenKruise first: %s', (kind, namespace, expected) => {
  expect(sharesKruiseNames({ kind, metadata: { namespace, labels: PART_OF } })).toBe(expected);
});

const serverWith = (status: object, opsState = 'None') =>
  rowOf({ metadata: { name: 'arena-0', namespace: 'games' }, spec: { opsState }, status } as any);

test.each([
  [{ ip: '192.0.2.1', ports: [{ port: 80, protocol: 'TCP' }, { port: '81' }] }, ['192.0.2.1:80/TCP', '192.0.2.1:81']],
  [{ ip: '2001:db8::1', ports: [{ port: 80 }] }, ['[2001:db8::1]:80']],
  [{ ip: '', endPoint: 'play.example.com' }, ['play.example.com']],
  [{ ip: '', endPoint: 'play.example.com', ports: [{ name: '/ws', port: 3000 }] }, ['play.example.com/ws']],
  [{ ip: '', endPoint: 'a.example/BGP,b.example/PRO', ports: [{ port: 80, protocol: 'UDP' }] }, ['a.example:80/UDP']],
  [{ ip: '' }, []],
])('the address %j', (address, shown) => {
  expect(serverWith({ networkStatus: { externalAddresses: [address] } }).addresses.map(formatEndpoint)).toEqual(shown);
});

function printAll(text: string, isTTY: boolean) {
  const { output, text: printed } = screen(isTTY);
  const counts = { replicas: 2, readyReplicas: 1, updatedReplicas: 2, players: { count: 3, capacity: 16, unknown: 1 } };
  const cause = { reason: 'Reason', message: text };
  const status = {
    platform: [{ name: 'game-manager', state: 'up', message: text } as const],
    sets: [{ namespace: 'games', name: 'arena', state: 'stalled', ...cause, ...counts, warnings: [cause] } as const],
    servers: [serverWith({ currentState: 'Ready', shardkit: { players: { count: 3, capacity: 16 } } }, text)],
  };
  printStatus(output, status, false);
  const reasons = [{ level: 'waiting', ...cause, remedy: text, until: '1970-01-01T01:30:00Z' } as const];
  printExplanation(output, { name: 'arena-0', namespace: 'games', state: 'Ready', verdict: 'waiting', reasons }, 0);
  return printed();
}

test('status and why print their tables and text', () => {
  expect(printAll('some text', false).split('\n')).toEqual([
    'PLATFORM      STATE  DETAIL',
    'game-manager  up     some text',
    '',
    'SET    STATE    READY  UPDATED  PLAYERS           DETAIL',
    'arena  Stalled  1/2    2        3/16 (1 unknown)  some text',
    '',
    'SERVER   STATE  OPSSTATE   PLAYERS',
    'arena-0  Ready  some text  3/16',
    '',
    'warning: arena: some text',
    'arena-0 is Ready.',
    '',
    '  waiting   Some text.',
    '            Until 1970-01-01T01:30:00Z at the latest, in 1h30m.',
    '            Next: some text',
    '',
  ]);
});

test('control characters from the cluster are never printed, and colour is used only on a terminal', async () => {
  const text = 'a\x1b[2Jb\x9b1mc\r\nd\u202ee\x07';
  const acted = /[^\P{Cc}\n]|\u202e/u;
  expect(printAll(text, false)).not.toMatch(acted);
  const coloured = printAll(text, true);
  expect(coloured).toContain('\x1b[31mStalled');
  expect(coloured.replace(/\p{Cc}\[(1|2|22|3\d)m/gu, '')).toBe(printAll(text, false));

  const [json, progress] = [screen(), screen()];
  printJson(json.output, text);
  expect(JSON.parse(json.text())).toBe(text);
  const clock: any = { monotonic: () => 0 };
  await new ProgressPoller(progress.output, clock, 0).until(async () => [
    { title: text, state: 'ready', reason: '', message: text },
  ]);
  expect(json.text() + progress.text()).not.toMatch(acted);
});
