import { formatFieldError } from '../../lib/support/field-error';
import { PodProbeMarkers } from '../../lib/api/probes/pod-probe-marker';
import { errorsOf } from '../../lib/api/schema/validate';
import { withAnswer, withFailedQuery, parseHeadCount, type PlayerCountState } from '../../lib/daemon/probes/head-count';
import { podPatchOf } from '../../lib/daemon/probes/pod-patch';
import { noVerdict, withResult } from '../../lib/daemon/probes/verdict';
import { markerStatusOf } from '../../lib/controllers/probes/policy/marker-status';
import { probeEntryOf } from '../../lib/controllers/probes/policy/node-pod-probe';
import { NOW, stored, time } from './objects';

describe('a verdict', () => {
  const attempt = (second: number, probe = {}) => ({ probe, startedMs: NOW + second * 1000, reason: 'Probed' });

  test.each([
    ['thresholds act as 1', {}, '+-+', 'SFS'],
    ['only results in a row count', { failureThreshold: 3 }, '--+--+---', 'UUSSSSSSF'],
    ['success has its own threshold', { successThreshold: 2 }, '+-++', 'UFFS'],
  ])('%s', (_, probe, results, states) => {
    let tally = noVerdict(NOW);
    const next = (result: string, second: number) =>
      (tally = withResult(tally, { succeeded: result === '+', message: '' }, attempt(second, probe))).verdict.state[0];
    expect([...results].map(next).join('')).toBe(states);
  });

  test('changes with its message, and otherwise not at all', () => {
    const first = withResult(noVerdict(NOW), { succeeded: true, message: '1' }, attempt(1));
    expect(withResult(first, { succeeded: true, message: '1' }, attempt(2)).verdict).toBe(first.verdict);
    const { verdict } = withResult(first, { succeeded: true, message: `a${'é'.repeat(600)}` }, attempt(3));
    expect(verdict).toMatchObject({
      message: `a${'é'.repeat(511)}`,
      lastProbeTime: time(3),
      lastTransitionTime: time(1),
    });
  });
});

describe('what the daemon writes on a pod', () => {
  const markerPolicy = [
    { state: 'Succeeded', labels: { seats: 'free', up: 'yes' } },
    { state: 'Failed', labels: { seats: 'none' } },
  ];
  const finding = (state: string): any => ({
    listed: { shardkit: { podConditionType: 'c', markerPolicy } },
    verdict: { state },
  });
  const pod = stored(
    'p',
    { status: { conditions: [{ type: 'c', status: 'True', lastProbeTime: null }] } },
    { labels: { seats: 'free', up: 'yes' } },
  );

  test('nothing that it shows already', () =>
    expect(podPatchOf(pod, [finding('Succeeded')], undefined)).toBeUndefined());

  test.each([
    ['Failed', 'False', { seats: 'none', up: null }],
    ['Unknown', 'Unknown', {}],
  ])('for %s, the status %s and the labels %j', (state, status, labels) => {
    const patch = podPatchOf(pod, [finding(state)], undefined)!;
    expect([patch.status.conditions?.[0]?.status, patch.metadata.labels]).toEqual([status, labels]);
  });

  test('a count that nobody keeps current is taken away', () => {
    const counted = stored('p', {}, { annotations: { 'shardkit.dev/players': '{"count":0}' } });
    expect(podPatchOf(counted, [], undefined)?.metadata.annotations).toEqual({ 'shardkit.dev/players': null });
  });
});

describe('a player count', () => {
  test.each([
    ['3\r\n', {}, { count: 3 }],
    ['\ufeff3 / 16', {}, { count: 3, capacity: 16 }],
    ['{"count": "0", "capacity": 8}', {}, { count: 0, capacity: 8 }],
    ['["ann", "bo"]', {}, { count: 2 }],
    ['{"a": {"who": [1], "max": 4}}', { countField: 'a.who', capacityField: 'a.max' }, { count: 1, capacity: 4 }],
  ])('is read from %j', (output, fields, expected) => expect(parseHeadCount(output, fields)).toEqual(expected));

  test.each([
    '',
    'null',
    '{}',
    '{"count": null}',
    '{"count": ""}',
    '{"count": false}',
    '-1',
    '1.5',
    '99999999999',
    '0 errors',
  ])('is not guessed from %j', (output) =>
    expect(() => parseHeadCount(output, {})).toThrow('expected 3, 3/16 or JSON'),
  );

  // One query a second. A "?" is no answer, or shows as unknown, with the last count after it.
  test.each([
    ['is absent until the first answer', '? ? 0', '- - 0'],
    ['survives one miss, and then is unknown', '3 ? 3 ? ? ? 0', '3 3 3 3 ?3 ?3 0'],
    ['of a busy server waits its turn', '1 2 3 4 5 6 7', '1 1 1 1 1 6 6'],
    ['never waits on its way to or from empty', '1 0 2 0', '1 0 2 0'],
    ['is remembered as last answered, not as last written', '1 2 ? ?', '1 1 1 ?2'],
  ])('%s', (_, answers, shown) => {
    let tally: PlayerCountState = { shown: undefined, shownAtMs: -Infinity, latest: undefined, misses: 0 };
    const next = (answer: string, second: number) => {
      tally =
        answer === '?'
          ? withFailedQuery(tally, 2)
          : withAnswer(tally, { count: Number(answer), capacity: 8 }, NOW + second * 1000);
      return tally.shown ? (tally.shown.count ?? `?${tally.shown.lastCount}`) : '-';
    };
    expect(answers.split(' ').map(next).join(' ')).toBe(shown);
  });
});

describe("a node's work list", () => {
  const probe = (more = {}) => ({
    name: 'p',
    containerName: 'game',
    podConditionType: 'c',
    probe: { tcpSocket: { port: 'web' } },
    ...more,
  });
  const marker = (name: string, probes: object[] = [probe()]) =>
    stored(name, { spec: { selector: { matchLabels: { app: 'a' } }, probes } });
  const pod = ({ metadata = {}, nodeName = 'n', initialized = 'True', phase = 'Running' } = {}) =>
    stored(
      'pod',
      {
        spec: { nodeName, containers: [{ name: 'game', ports: [{ name: 'web', containerPort: 80 }] }] },
        status: { phase, conditions: [{ type: 'Initialized', status: initialized }] },
      },
      { labels: { app: 'a' }, ...metadata },
    );
  const reasonOf = (markers: any[], hasDaemon = true, cannotRun: string[] = []) =>
    markerStatusOf({
      marker: markers.at(-1),
      error: undefined,
      markers,
      pods: [pod()],
      hasDaemon: () => hasDaemon,
      startFailuresOf: () => cannotRun.map((name) => ({ name, message: 'no such file' })),
      nowMs: NOW,
    }).conditions![0]!.reason;

  test('names probes by marker, with ports as numbers', () => {
    const { entry } = probeEntryOf(pod(), [marker('web'), marker('my-web', [probe({ podConditionType: 'd' })])]);
    expect(entry?.probes).toMatchObject(
      ['my-web#p', 'web#p'].map((name) => ({ name, probe: { tcpSocket: { port: 80 } } })),
    );
  });

  test.each([
    { metadata: { labels: {} } },
    { metadata: { deletionTimestamp: time() } },
    { nodeName: '' },
    { initialized: 'False' },
    { phase: 'Failed' },
  ])('leaves out a pod with %j', (unfit) => expect(probeEntryOf(pod(unfit), [marker('m')]).entry).toBeUndefined());

  test('a marker says why it does not run', () => {
    expect(reasonOf([marker('m')])).toBe('Probing');
    expect(reasonOf([marker('m')], false)).toBe('NoDaemon');
    expect(reasonOf([marker('m')], true, ['m#p'])).toBe('ProbeCannotRun');
    expect(reasonOf([marker('m')], true, ['other#p', 'players'])).toBe('Probing');
    expect(reasonOf([marker('m')], false, ['m#p'])).toBe('NoDaemon');
    expect(reasonOf([marker('m', [probe({ containerName: 'absent' })])])).toBe('ProbeDoesNotFit');
    expect(reasonOf([marker('first'), marker('second')])).toBe('ProbeDoesNotFit');
  });

  test.each([
    [{ podConditionType: 'Ready' }, 'podConditionType: "Ready" is a pod condition that others write'],
    [{ podConditionType: undefined }, 'would have no effect'],
    [{ probe: {} }, 'exactly one of exec, httpGet, tcpSocket, got none'],
    [{ probe: { exec: { command: [] } } }, 'must name a program'],
    [{ probe: { tcpSocket: { port: '80' } } }, 'without quotes'],
    [
      { probe: { httpGet: { port: 80, path: '/', httpHeaders: [{ name: 'a', value: 'b\r\nc: d' }] } } },
      'is not an HTTP header',
    ],
    [{ markerPolicy: [{ state: 'Failed' }] }, 'must have labels or annotations'],
  ])('a marker with %j is refused', (bad, message) => {
    expect(errorsOf(PodProbeMarkers, marker('m', [probe(bad)])).map(formatFieldError)).toEqual([
      expect.stringContaining(message),
    ]);
  });
});
