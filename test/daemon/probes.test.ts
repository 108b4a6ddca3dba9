import { PodProbeMarkers } from '../../lib/api/probes/pod-probe-marker';
import { errorsOf } from '../../lib/api/schema/validate';
import { markerStatusOf } from '../../lib/controllers/probes/policy/marker-status';
import { probeEntryOf } from '../../lib/controllers/probes/policy/node-pod-probe';
import {
  parsePlayerCount,
  type PlayerCountState,
  withAnswer,
  withFailedQuery,
} from '../../lib/daemon/probes/player-count';
import { podPatchOf } from '../../lib/daemon/probes/pod-patch';
import { noVerdict, withResult } from '../../lib/daemon/probes/verdict';
import { formatFieldError } from '../../lib/support/field-error';
import { NOW, stored, time } from './objects';

describe('a verdict', () => {
  const attempt = (second: number, probe = {}) => ({ probe, startedMs: NOW + second * 1000, reason: 'Probed' });

  test.each([
    ['treats unset thresholds as 1', {}, '+-+', 'SFS'],
    ['counts only consecutive failures towards failureThreshold', { failureThreshold: 3 }, '--+--+---', 'UUSSSSSSF'],
    ['counts successes towards successThreshold', { successThreshold: 2 }, '+-++', 'UFFS'],
  ])('%s', (_, probe, results, states) => {
    let current = noVerdict(NOW);
    const next = (result: string, second: number) => {
      current = withResult(current, { succeeded: result === '+', message: '' }, attempt(second, probe));
      return current.verdict.state[0];
    };
    expect([...results].map(next).join('')).toBe(states);
  });

  test('changes when its message changes, and is otherwise the same object', () => {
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

describe("the daemon's pod patch", () => {
  const markerPolicy = [
    { state: 'Succeeded', labels: { seats: 'free', up: 'yes' } },
    { state: 'Failed', labels: { seats: 'none' } },
  ];
  const report = (state: string): any => ({
    listed: { shardkit: { podConditionType: 'c', markerPolicy } },
    verdict: { state },
  });
  const pod = stored(
    'p',
    { status: { conditions: [{ type: 'c', status: 'True', lastProbeTime: null }] } },
    { labels: { seats: 'free', up: 'yes' } },
  );

  test('is empty when the pod is up to date', () =>
    expect(podPatchOf(pod, [report('Succeeded')], undefined)).toBeUndefined());

  test.each([
    ['Failed', 'False', { seats: 'none', up: null }],
    ['Unknown', 'Unknown', {}],
  ])('for a %s verdict sets the status %s and the labels %j', (state, status, labels) => {
    const patch = podPatchOf(pod, [report(state)], undefined)!;
    expect([patch.status.conditions?.[0]?.status, patch.metadata.labels]).toEqual([status, labels]);
  });

  test('removes the player count from a pod that has no player query', () => {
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
  ])('is read from %j', (output, fields, expected) => expect(parsePlayerCount(output, fields)).toEqual(expected));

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
    expect(() => parsePlayerCount(output, {})).toThrow('expected 3, 3/16 or JSON'),
  );

  // One query a second. In the answers, "?" is a failed query. In the output, "?3" is unknown with a last count of 3.
  test.each([
    ['is absent until the first answer', '? ? 0', '- - 0'],
    ['survives one failed query, and becomes unknown at the second', '3 ? 3 ? ? ? 0', '3 3 3 3 ?3 ?3 0'],
    ['is written at most every 5 seconds while it changes', '1 2 3 4 5 6 7', '1 1 1 1 1 6 6'],
    ['is written at once when it changes to or from zero', '1 0 2 0', '1 0 2 0'],
    ['keeps the last answer as lastCount, even if that answer was never written', '1 2 ? ?', '1 1 1 ?2'],
  ])('%s', (_, answers, shown) => {
    let current: PlayerCountState = { shown: undefined, shownAtMs: -Infinity, latest: undefined, misses: 0 };
    const next = (answer: string, second: number) => {
      current =
        answer === '?'
          ? withFailedQuery(current, 2)
          : withAnswer(current, { count: Number(answer), capacity: 8 }, NOW + second * 1000);
      return current.shown ? (current.shown.count ?? `?${current.shown.lastCount}`) : '-';
    };
    expect(answers.split(' ').map(next).join(' ')).toBe(shown);
  });
});

describe('a NodePodProbe', () => {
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

  test("a marker's status reports why its probes do not run", () => {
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
