import { Annotation, Label } from '../../../lib/api/game-server/keys';
import { PROTECTED_LABEL } from '../../../lib/api/protection';
import { decide } from '../../../lib/controllers/stateful-set/policy/decide';
import { nextDeadlineMs } from '../../../lib/controllers/stateful-set/policy/progress';
import { simulate } from '../../support/stand-ins/simulation';
import { WorkloadModel } from './workload-model';

const by = (priorityStrategy: object) => ({ unorderedUpdate: { priorityStrategy } });
const byKeys = (...keys: string[]) => by({ orderPriority: keys.map((orderedKey) => ({ orderedKey })) });
const weight = (weight: number, key: string) => ({ weight, matchSelector: { matchLabels: { [key]: 'y' } } });
const ranks = (...values: number[]) => values.map((value) => ({ rank: String(value) }));
const unready = (model: WorkloadModel, ordinal: number) =>
  model.patch(ordinal, { metadata: { annotations: { [simulate.unready]: 'true' } } }).kubelet([ordinal]);

test.each<{ rule: string; rollingUpdate: object; labels: Record<string, string>[]; order: number[] }>([
  { rule: 'highest ordinal first', rollingUpdate: {}, labels: ranks(9, 0, 0), order: [2, 1, 0] },
  { rule: 'a partition is a count', rollingUpdate: { partition: 2 }, labels: ranks(0, 0, 0), order: [2] },
  { rule: 'a partition above replicas', rollingUpdate: { partition: 9, ...by({}) }, labels: ranks(0, 0), order: [] },
  { rule: 'a pause', rollingUpdate: { paused: true }, labels: ranks(0, 0), order: [] },
  {
    rule: 'larger numbers first, ties by ordinal',
    rollingUpdate: { partition: 2, ...byKeys('rank') },
    labels: ranks(0, 50, 0, 7, 50),
    order: [4, 1, 3],
  },
  {
    rule: 'earlier keys first, by trailing digits, and unlabelled pods last',
    rollingUpdate: byKeys('zone', 'rank'),
    labels: [{ zone: 'z-12' }, { zone: 'z-9' }, { zone: 'none' }, { rank: '99' }, {}],
    order: [0, 1, 2, 3, 4],
  },
  {
    rule: 'weights add up',
    rollingUpdate: by({ weightPriority: [weight(30, 'a'), weight(30, 'b'), weight(50, 'c')] }),
    labels: [{ a: 'y', b: 'y' }, { c: 'y' }, { a: 'y' }, {}],
    order: [0, 1, 2, 3],
  },
  {
    rule: 'a protected pod is skipped in favour of the next',
    rollingUpdate: { partition: 1, ...by({}) },
    labels: [{}, {}, { [PROTECTED_LABEL]: 'true' }],
    order: [1, 0],
  },
])('update order: $rule', ({ rollingUpdate, labels, order }) => {
  const model = WorkloadModel.running({ replicas: labels.length, rollingUpdate });
  labels.forEach((own, ordinal) => model.label(ordinal, own));
  expect(model.edit({ image: 'game:2' }).settle().written('delete')).toEqual(order);
  expect(model.images()).toEqual(labels.map((_, ordinal) => (order.includes(ordinal) ? 'game:2' : 'game:1')));
  expect(model.condition('Ready').status).toBe('True');
  expect(model.condition('RolledOut').status).toBe(order.length === labels.length ? 'True' : 'False');
});

test('a negative priority goes after zero', () => {
  const model = WorkloadModel.running({ replicas: 3, labels: { rank: '0' }, rollingUpdate: byKeys('rank') });
  model.patch(2, { metadata: { annotations: { [Annotation.updatePriority]: '-5' } } });
  model.patch(1, { metadata: { annotations: { [Annotation.updatePriority]: '-1' } } });
  expect(model.edit({ image: 'game:2' }).settle().written('delete')).toEqual([0, 1, 2]);
});

test('an ordered partition counts wanted ordinals', () => {
  const manifest = { replicas: 4, spec: { reserveOrdinals: [1, '3-5'] }, rollingUpdate: { partition: 3 } };
  expect(WorkloadModel.running(manifest).edit({ image: 'game:2' }).settle().written('delete')).toEqual([7]);
});

test.each([
  { rule: 'the budget is spent at once', maxUnavailable: 2, out: [], held: [], first: [4, 3] },
  { rule: 'a percentage is rounded down', maxUnavailable: '59%', out: [], held: [], first: [4, 3] },
  {
    rule: 'an unavailable pod uses budget, and is updated without needing more',
    maxUnavailable: 2,
    out: [0],
    held: [],
    first: [0, 4],
  },
  {
    rule: 'every unavailable pod is updated, even if the budget is spent',
    maxUnavailable: 1,
    out: [0, 1],
    held: [],
    first: [0, 1],
  },
  { rule: 'a held ordinal uses no budget', maxUnavailable: 1, out: [], held: [4], first: [3] },
])('$rule', ({ maxUnavailable, out, held, first }) => {
  const spec = { shardkit: { heldOrdinals: held } };
  const model = WorkloadModel.running({ replicas: 5, rollingUpdate: { maxUnavailable }, spec });
  for (const ordinal of out) unready(model, ordinal);
  expect(model.edit({ image: 'game:2' }).pass().written('delete')).toEqual(first);
});

test.each([{}, by({})])(
  'a lost or held pod returns on its side of the partition, and no other pod changes (%j)',
  (order) => {
    const model = WorkloadModel.running({ replicas: 3, rollingUpdate: { partition: 2, ...order } });
    const canary = ['game:1', 'game:1', 'game:2'];
    expect(model.edit({ image: 'game:2' }).settle().images()).toEqual(canary);
    for (const ordinal of [0, 2]) {
      model.pods.delete(ordinal);
      expect(model.settle().images()).toEqual(canary);
      model.edit({ spec: { shardkit: { heldOrdinals: [ordinal] } } }).settle();
      expect(
        model
          .edit({ spec: { shardkit: {} } })
          .settle()
          .images(),
      ).toEqual(canary);
    }
    expect(
      model
        .edit({ rollingUpdate: { partition: 3 } })
        .settle()
        .images(),
    ).toEqual(canary);
    expect(model.written('delete', 'create')).not.toContain(1);
  },
);

test('OnDelete updates only replacements, and ignores specified-delete', () => {
  const model = WorkloadModel.running({ replicas: 2, spec: { updateStrategy: { type: 'OnDelete' } } });
  const { currentRevision } = model.set.status;
  model
    .label(1, { [Label.specifiedDelete]: '' })
    .edit({ image: 'game:2' })
    .pods.delete(0);
  expect(model.settle().images()).toEqual(['game:2', 'game:1']);
  expect([model.condition('Ready').status, model.condition('RolledOut').reason]).toEqual(['True', 'OnDelete']);
  model.pods.delete(1);
  expect(model.settle().set.status).toMatchObject({ currentRevision, updatedReplicas: 2 });
});

test('specified-delete ignores the partition, and obeys the budget and a pause', () => {
  const model = WorkloadModel.running({ replicas: 3, rollingUpdate: { partition: 3, paused: true } });
  for (const ordinal of [0, 1]) model.label(ordinal, { [Label.specifiedDelete]: 'true' });
  expect(model.settle().writes).toEqual([]);
  expect(model.edit({ rollingUpdate: { paused: false } }).pass().writes).toEqual(['delete 1']);
  expect(model.settle().written('create')).toEqual([1, 0]);
});

describe.each(['Parallel', 'OrderedReady'])('under %s', (podManagementPolicy) => {
  describe.each(['ReCreate', 'InPlaceOnly'])('and %s', (podUpdatePolicy) => {
    test.each([
      { cure: 'a fix', image: 'game:3', partition: 0, ends: ['game:3', 'game:3', 'game:3'] },
      { cure: 'a rollback', image: 'game:1', partition: 0, ends: ['game:1', 'game:1', 'game:1'] },
      { cure: "a canary's fix", image: 'game:3', partition: 2, ends: ['game:1', 'game:1', 'game:3'] },
      { cure: "a canary's rollback", image: 'game:1', partition: 2, ends: ['game:1', 'game:1', 'game:1'] },
    ])('$cure recovers from a broken image', ({ image, partition, ends }) => {
      const manifest = { replicas: 3, rollingUpdate: { podUpdatePolicy, partition }, spec: { podManagementPolicy } };
      const model = WorkloadModel.running(manifest).edit({ image: 'crash:2' }).settle();
      expect(model.images()).toEqual(['game:1', 'game:1', 'crash:2']);
      expect(model.condition('Stalled')).toMatchObject({
        reason: 'CrashLoop',
        message: expect.stringMatching(/^pod arena-2 .*exit code 1/),
      });
      expect(model.edit({ image }).pass().condition('Stalled')).toBeUndefined();
      expect([model.settle().images(), model.condition('Ready').status]).toEqual([ends, 'True']);
    });
  });
});

test('minReadySeconds holds back the next pod, and sets a timer', () => {
  const model = WorkloadModel.running({ replicas: 2, rollingUpdate: { minReadySeconds: 30 } });
  model.edit({ image: 'game:2' }).pass().kubelet().pass().pass().kubelet().pass();
  expect(model.set.status).toMatchObject({ readyReplicas: 2, availableReplicas: 1, updatedAvailableReplicas: 0 });
  expect(model.condition('Ready').message).toMatch(/arena-1 .*minReadySeconds.*arena-0 is next/);
  expect(nextDeadlineMs(model.podIndex(), model.nowMs)).toBe(model.nowMs + 30_000);
  model.nowMs += 30_000;
  expect(model.pass().written('delete')).toEqual([1, 0]);
});

test('a recreation names the fields that cause it', () => {
  const model = WorkloadModel.running({ rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible' } });
  model.edit({ image: 'game:2', container: { args: ['hard'] } });
  expect([...decide(model.podIndex(), model.nowMs).intents.values()]).toEqual([
    { to: 'delete', why: 'Outdated', fields: [['spec', 'containers', 0, 'args']] },
  ]);
});

test('a pod whose revision is gone is recreated, or under InPlaceOnly reported', () => {
  const model = WorkloadModel.running({ rollingUpdate: { podUpdatePolicy: 'InPlaceOnly' } });
  model.label(0, { [Label.revision]: 'lost' }).settle();
  expect([model.writes, model.condition('Stalled').reason]).toEqual([[], 'CannotUpdateInPlace']);
  expect(model.edit({ rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible' } }).pass().writes).toEqual(['delete 0']);
});
