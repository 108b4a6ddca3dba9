import fc from 'fast-check';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { PodProbeMarkers } from '../../../lib/api/probes/pod-probe-marker';
import { errorsOf } from '../../../lib/api/schema/validate';
import { adoptionAnnotationsOf } from '../../../lib/cli/adopt/server-annotations';
import { validateStoredSet } from '../../../lib/controllers/game-server-set/validation';
import { planActions } from '../../../lib/controllers/probes/policy/actions';
import { markerSpecOf } from '../../../lib/controllers/probes/policy/marker';
import { playersOf } from '../../../lib/controllers/probes/policy/players';
import { probingCondition } from '../../../lib/controllers/probes/policy/probing-condition';
import { qualityConditionsOf } from '../../../lib/controllers/probes/policy/record';
import { isServerOf } from '../../../lib/controllers/probes/policy/server-pod';
import { NOW, stored, time } from '../../daemon/objects';

const quality = (actions: object[], more = {}): any => ({
  name: 'q',
  permanent: false,
  exec: { command: ['x'] },
  serviceQualityAction: actions,
  ...more,
});
const fresh = () => stored('s-0', { spec: { opsState: 'None' } });

function pod(status: string, message = '', { at = 0, reason = 'ProbedWhileNone', ...metadata }: any = {}) {
  const condition = {
    type: 'game.kruise.io/q',
    status,
    message,
    reason,
    lastProbeTime: time(at),
    lastTransitionTime: time(at),
  };
  return stored('s-0', { status: { conditions: [condition] } }, metadata);
}

/** The server after one reconcile, as the API server would store it. */
function reconcile(qualities: any[], server: any, seen: any) {
  const { patch } = planActions({ qualities, server, pod: seen, nowMs: NOW }) ?? {};
  if (!patch) return server;
  const { labels, annotations, generation } = server.metadata;
  const metadata = {
    ...server.metadata,
    generation: generation + Number(Object.keys(patch.spec).length > 0),
    labels: { ...labels, ...patch.metadata.labels },
    annotations: { ...annotations, ...patch.metadata.annotations },
  };
  return { metadata, spec: { ...server.spec, ...patch.spec } };
}

test.each([
  { probe: { exec: { command: ['x'] } }, status: 'True', messages: ['idle', 'idle'] },
  { probe: { exec: undefined, tcpSocket: { port: 80 } }, status: 'False', messages: ['dial tcp', 'ECONNREFUSED'] },
])(
  'a $status verdict that OpenKruiseGame has acted on fires nothing, and a later one does',
  ({ probe, status, messages }) => {
    const qualities = [quality([{ state: status === 'True', deletionPriority: 5 }], probe)];
    const theirs = { ...fresh(), status: { serviceQualitiesConditions: [{ name: 'q', status, result: messages[0] }] } };
    const pods = [pod(status, messages[0], { reason: '' }), pod('Unknown'), pod(status, messages[1], { at: 5 })];
    const metadata = { ...theirs.metadata, annotations: adoptionAnnotationsOf({ spec: {} }, theirs, pods[0]) };
    const adopted = pods.reduce((server, seen) => reconcile(qualities, server, seen), { ...theirs, metadata });
    expect(adopted.spec.deletionPriority).toBeUndefined();
    expect(reconcile(qualities, adopted, pod(status, messages[1], { at: 9 })).spec.deletionPriority).toBe(5);
  },
);

describe('actions', () => {
  const labelActions = [
    { state: true, labels: { fired: 'up' } },
    { state: false, labels: { fired: 'down' } },
  ];
  const onlyUp = labelActions.slice(0, 1);

  test.each([
    { rule: 'an Unknown verdict fires no action', pods: [pod('Unknown')], fired: [undefined] },
    {
      rule: 'the first verdict fires its action, and a repeated one does not',
      pods: [pod('True'), pod('True')],
      fired: ['up', undefined],
    },
    {
      rule: 'a verdict with new output fires its action',
      pods: [pod('True', '1'), pod('True', '2')],
      fired: ['up', 'up'],
    },
    {
      rule: 'pipes and newlines in the output are ignored',
      pods: [pod('True', '1'), pod('True', '|1\n')],
      fired: ['up', undefined],
    },
    {
      rule: "a restarted container's equal verdict fires",
      pods: [pod('True'), pod('True', '', { at: 9 })],
      fired: ['up', 'up'],
    },
    {
      rule: 'an older copy of the pod fires nothing',
      pods: [pod('True'), pod('False', '', { resourceVersion: '9' })],
      fired: ['up', undefined],
    },
    {
      rule: 'a terminating pod fires nothing',
      pods: [pod('False', '', { deletionTimestamp: time() })],
      fired: [undefined],
    },
    {
      rule: 'a permanent quality fires once',
      permanent: true,
      pods: [pod('True'), pod('False'), pod('True')],
      fired: ['up', undefined, undefined],
    },
    {
      rule: 'a permanent quality can still fire after a verdict that matched no action',
      permanent: true,
      actions: onlyUp,
      pods: [pod('False'), pod('True')],
      fired: [undefined, 'up'],
    },
    {
      rule: 'a permanent quality fires again for a new pod',
      permanent: true,
      pods: [pod('True'), pod('True', '', { uid: 'next' })],
      fired: ['up', 'up'],
    },
  ])('$rule', ({ pods, fired, permanent = false, actions = labelActions }) => {
    let server = fresh();
    const seen = pods.map((each) => {
      server = reconcile(
        [quality(actions, { permanent })],
        { ...server, metadata: { ...server.metadata, labels: {} } },
        each,
      );
      return server.metadata.labels.fired;
    });
    expect(seen).toEqual(fired);
  });

  test('all matching actions apply in order, and only invalid values are skipped', () => {
    const actions = [
      { state: true, opsState: 'First', updatePriority: '7', networkDisabled: true },
      { state: true, result: 'other', opsState: 'Wrong' },
      { state: true, result: 'a b', opsState: 'Last', annotations: { said: '{{.Result}}' } },
      {
        state: true,
        opsState: '{{.Result}}',
        deletionPriority: '{{.Result}}',
        labels: { bad: '{{.Result}}', good: 'x' },
      },
    ];
    const plan = planActions({
      qualities: [quality(actions)],
      server: fresh(),
      pod: pod('True', 'a b\n'),
      nowMs: NOW,
    })!;
    expect(plan.patch.spec).toEqual({ opsState: 'Last', updatePriority: '7', networkDisabled: true });
    expect(plan.patch.metadata).toMatchObject({ labels: { good: 'x' }, annotations: { said: 'a b' } });
    expect(plan.warnings.map(({ reason }) => reason)).toEqual([
      'InvalidOpsState',
      'InvalidDeletionPriority',
      'InvalidLabel',
    ]);
  });

  test.each([
    { rule: 'that the probe saw', reason: 'ProbedWhileAllocated', setAt: 0, opsState: 'Idle' },
    {
      rule: 'set in the same second, after the probe began',
      reason: 'ProbedWhileNone',
      setAt: 0,
      opsState: 'Allocated',
    },
    { rule: 'set later, while the manager was down', reason: 'ProbedWhileNone', setAt: 60, opsState: 'Allocated' },
    { rule: 'set earlier, while the manager was down', reason: 'ProbedWhileNone', setAt: -60, opsState: 'Idle' },
    {
      rule: 'that was released and set again after the probe began',
      reason: 'ProbedWhileAllocated',
      setAt: 60,
      opsState: 'Allocated',
    },
    {
      rule: 'that the game manager set, and whose time comes from a later write,',
      reason: 'ProbedWhileAllocated',
      setAt: 60,
      manager: 'shardkit-game-manager',
      opsState: 'Idle',
    },
  ])('an opsState $rule ends as $opsState', ({ reason, setAt, opsState, manager = 'matchmaker' }) => {
    const managedFields = [{ manager, time: time(setAt), fieldsV1: { 'f:spec': { 'f:opsState': {} } } }];
    const server = stored('s-0', { spec: { opsState: 'Allocated' } }, { generation: 2, managedFields });
    const qualities = [quality([{ state: true, opsState: 'Idle', deletionPriority: 5 }])];
    expect(reconcile(qualities, server, pod('True', '', { reason })).spec).toEqual({ opsState, deletionPriority: 5 });
  });

  test('an opsState that an action set does not block the next action', () => {
    const qualities = [
      quality([
        { state: true, opsState: 'Busy' },
        { state: false, opsState: 'Idle' },
      ]),
    ];
    const busy = reconcile(qualities, fresh(), pod('True'));
    expect(reconcile(qualities, busy, pod('False')).spec.opsState).toBe('Idle');
  });

  test('each version of a pod is acted on at most once, whatever order the cache shows them in', () => {
    const qualities = [quality([{ state: true, annotations: { at: '{{.Result}}' } }])];
    const versions = Array.from({ length: 6 }, (_, at) => pod('True', `${at}`, { at, resourceVersion: `${at + 1}` }));
    const neverBack = (looks: any[]) => {
      let server = fresh();
      const acted = looks.flatMap((seen) => {
        const before = server;
        server = reconcile(qualities, server, seen);
        return server === before ? [] : [server.metadata.annotations.at];
      });
      expect(acted).toEqual([...new Set(acted)].sort());
    };
    fc.assert(fc.property(fc.array(fc.constantFrom(...versions)), neverBack), { seed: 1 });
  });

  test('the status is derived from the record', () => {
    const qualities = [quality(onlyUp), quality([], { name: 'other' })];
    const seen = pod('True', 'ok', { at: -5 });
    const entry = {
      status: 'True',
      result: 'ok',
      lastProbeTime: time(-5),
      lastActionTransitionTime: time(),
      lastTransitionTime: time(),
    };
    const server = reconcile(qualities, fresh(), seen);
    expect(qualityConditionsOf(qualities, server, seen)).toEqual([{ name: 'q', ...entry }, { name: 'other' }]);
    expect(qualityConditionsOf(qualities, server, undefined)).toEqual([{ name: 'q' }, { name: 'other' }]);
    expect(qualityConditionsOf([], server, seen)).toBeUndefined();
  });

  test("an earlier pod's server is not acted on", () => {
    const ownedBy = (uid: string) => stored('s-0', {}, { ownerReferences: [{ kind: 'Pod', uid, controller: true }] });
    expect(['uid-s-0', 'earlier'].map((uid) => isServerOf(ownedBy(uid), pod('True')))).toEqual([true, false]);
  });
});

describe("a set's marker", () => {
  const set = (spec: object) =>
    stored('s', { spec: { gameServerTemplate: { spec: { containers: [{ name: 'game', image: 'x' }] } }, ...spec } });

  test('is absent for an empty list', () => {
    expect([
      markerSpecOf(set({ serviceQualities: [] })),
      probingCondition(set({ serviceQualities: [] }), undefined),
    ]).toEqual([undefined, []]);
  });

  test('uses the default timing and the first container', () => {
    const timing = {
      initialDelaySeconds: 10,
      timeoutSeconds: 5,
      periodSeconds: 3,
      successThreshold: 1,
      failureThreshold: 3,
    };
    expect(markerSpecOf(set({ serviceQualities: [quality([], { periodSeconds: 0 })] }))?.probes).toEqual([
      {
        name: 'q',
        containerName: 'game',
        podConditionType: 'game.kruise.io/q',
        probe: { exec: { command: ['x'] }, ...timing },
      },
    ]);
  });

  test.each([
    { exec: undefined, grpc: { port: 1 } },
    { name: 'Ready' },
    { name: 'a#b' },
    { name: 'good' },
    { containerName: 'absent' },
    { exec: undefined, tcpSocket: { port: 'absent' } },
    { exec: undefined, httpGet: { port: 80, path: '/', host: 'example.com' } },
  ])('leaves out the invalid quality %j, which admission refuses, and keeps the valid one', (bad) => {
    const invalid = set({
      serviceQualities: [quality([], { name: 'good' }), quality([], bad)],
      shardkit: { players: {} },
    });
    const spec = markerSpecOf(invalid)!;
    expect([spec.probes.map(({ name }) => name), spec.shardkit]).toEqual([['good'], undefined]);
    expect(errorsOf(PodProbeMarkers, { spec } as any)).toEqual([]);
    expect(errorsOf(GameServerSets, invalid).map(({ path }) => path[1])).toEqual(['serviceQualities', 'shardkit']);
    expect(validateStoredSet(invalid, []).errors).toEqual([]);
    expect(probingCondition(invalid, undefined)).toMatchObject([{ status: 'False', reason: 'InvalidProbe' }]);
  });

  test('is reported as NameTaken when another owner controls it', () => {
    expect(probingCondition(set({ serviceQualities: [quality([])] }), stored('s'))).toMatchObject([
      { reason: 'NameTaken' },
    ]);
  });
});

test.each([
  { rule: 'the count on the pod is reported', written: '{"count":0}', players: { count: 0 } },
  { rule: 'the count is unknown without a daemon', written: '{"count":4}', daemon: false, players: { lastCount: 4 } },
  {
    rule: 'the count is unknown on a terminating pod',
    written: '{"count":4}',
    deletionTimestamp: time(),
    players: { lastCount: 4 },
  },
  { rule: 'an invalid annotation gives no count', written: '{"count":-1}', players: undefined },
  { rule: 'a game that has crashed has no count', written: '{"count":4}', state: { waiting: {} }, players: undefined },
])('players: $rule', ({ written, daemon = true, deletionTimestamp, state = { running: {} }, players }: any) => {
  const pod = stored('s-0', {}, { deletionTimestamp, annotations: { 'shardkit.dev/players': written } });
  expect(
    playersOf({ ...pod, status: { containerStatuses: [{ name: 'game', state }] } }, { containerName: 'game' }, daemon),
  ).toEqual(players);
});
