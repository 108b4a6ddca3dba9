import fc from 'fast-check';
import { Label } from '../../../lib/api/game-server/keys';
import { decide } from '../../../lib/controllers/stateful-set/policy/decide';
import type { PodIndex } from '../../../lib/controllers/stateful-set/policy/pod-index';
import { statusOf } from '../../../lib/controllers/stateful-set/policy/status';
import { isServing, type Manifest, WorkloadModel } from './workload-model';

const SEED = { seed: 20301, numRuns: 60 };
const ordinal = fc.nat(5);
const ordinals = fc.uniqueArray(ordinal, { maxLength: 2 });

const strategy = fc.record({
  podUpdatePolicy: fc.constantFrom('ReCreate', 'InPlaceIfPossible'),
  maxUnavailable: fc.integer({ min: 1, max: 3 }),
  minReadySeconds: fc.constantFrom(0, 5),
  inPlaceUpdateStrategy: fc.record({ gracePeriodSeconds: fc.constantFrom(0, 5) }),
  unorderedUpdate: fc.constantFrom(undefined, { priorityStrategy: { orderPriority: [{ orderedKey: 'rank' }] } }),
});

type Step = (model: WorkloadModel) => unknown;
const step = <T>(name: string, values: fc.Arbitrary<T>, run: (model: WorkloadModel, value: T) => unknown) =>
  values.map((value): Step => {
    const toString = () => `${name} ${JSON.stringify(value)}`;
    return Object.assign((model: WorkloadModel) => run(model, value), { toString });
  });
const edit = (manifest: fc.Arbitrary<Manifest>) => step('edit', manifest, (model, changes) => model.edit(changes));

const healthyEdit = edit(
  fc.oneof(
    fc.record({ image: fc.constantFrom('game:1', 'game:2', 'game:3') }),
    fc.record({ labels: fc.constantFrom<Record<string, string>>({}, { map: 'dust' }, { map: 'snow' }) }),
    fc.record({ container: fc.constantFrom({}, { args: ['hard'] }) }),
    fc.record({ rollingUpdate: fc.record({ partition: fc.nat(4), paused: fc.boolean() }) }),
  ),
);
const course = [
  { weight: 4, arbitrary: step('pass', fc.constantFrom(1, 2, 3, Infinity), (model, limit) => model.pass(limit)) },
  { weight: 2, arbitrary: step('kubelet', fc.subarray([0, 1, 2, 3, 4, 5]), (model, some) => model.kubelet(some)) },
  step('wait', fc.constantFrom(1000, 7000), (model, ms) => {
    model.nowMs += ms;
  }),
  step('rank', fc.tuple(ordinal, fc.nat(3)), (model, [at, rank]) => model.label(at, { rank: String(rank) })),
];
const upset = fc.oneof(
  edit(fc.record({ image: fc.constantFrom('crash:1', 'missing:1') })),
  edit(fc.record({ replicas: fc.nat(5) })),
  edit(fc.record({ spec: fc.record({ reserveOrdinals: ordinals, shardkit: fc.record({ heldOrdinals: ordinals }) }) })),
  step('lose', ordinal, (model, at) => model.pods.delete(at)),
  step('request', ordinal, (model, at) => model.label(at, { [Label.specifiedDelete]: 'true' })),
);
const story = (...steps: fc.Arbitrary<Step>[]) =>
  fc.array(fc.oneof(...course, ...steps.map((arbitrary) => ({ weight: 2, arbitrary }))), {
    maxLength: 40,
    size: 'max',
  });

test('after any edits, losses and crashes, a good template reaches every wanted pod without intervention', () => {
  const property = fc.property(
    strategy,
    fc.boolean(),
    story(healthyEdit, upset),
    (rollingUpdate, orderedReady, steps) => {
      const ordered = { maxUnavailable: 1, unorderedUpdate: undefined };
      const model = WorkloadModel.running({
        replicas: 4,
        rollingUpdate: { ...rollingUpdate, ...(orderedReady && ordered) },
        spec: { podManagementPolicy: orderedReady ? 'OrderedReady' : 'Parallel' },
      });
      for (const run of steps) run(model);
      model.edit({ image: 'game:2', rollingUpdate: { partition: 0, paused: false } }).settle();

      const { metadata, spec } = model.set.spec.template;
      expect(model.ordinals()).toEqual([...model.podIndex().settings.running]);
      for (const pod of model.pods.values()) {
        const [{ image }, { args }] = [pod.status.containerStatuses[0], pod.spec.containers[0]];
        const found = [image, args, pod.metadata.labels.map, isServing(pod)];
        expect(found).toEqual(['game:2', spec.containers[0].args, metadata.labels.map, true]);
      }
      expect(model.set.status.conditions.map(({ type, status }: any) => `${type} ${status}`)).toEqual([
        'Ready True',
        'RolledOut True',
      ]);
    },
  );
  fc.assert(property, SEED);
});

test('updates never take more than maxUnavailable pods out of service', () => {
  const property = fc.property(strategy, story(healthyEdit), (rollingUpdate, steps) => {
    const model = WorkloadModel.running({ replicas: 6, rollingUpdate });
    for (const run of steps) {
      run(model);
      expect(6 - model.each(isServing).filter(Boolean).length).toBeLessThanOrEqual(rollingUpdate.maxUnavailable);
    }
  });
  fc.assert(property, SEED);
});

test('a rollout updates exactly what its partition allows, and each pod once', () => {
  const property = fc.property(strategy, fc.nat(7), story(), (rollingUpdate, partition, steps) => {
    const model = WorkloadModel.running({ replicas: 6, rollingUpdate: { ...rollingUpdate, partition } });
    model.edit({ image: 'game:2' });
    for (const run of steps) run(model);
    const updated = model
      .settle()
      .images()
      .filter((image) => image === 'game:2').length;
    const restarts = model.each(({ status }) => status.containerStatuses[0].restartCount).reduce((a, b) => a + b);
    const recreations = model.writes.filter((write) => write.startsWith('delete')).length;
    expect([updated, restarts + recreations]).toEqual(Array(2).fill(Math.max(0, 6 - partition)));
  });
  fc.assert(property, SEED);
});

test('a pod index that is updated incrementally gives the same plan and status as a new one', () => {
  const property = fc.property(strategy, story(healthyEdit, upset), (rollingUpdate, steps) => {
    const model = WorkloadModel.running({ replicas: 4, rollingUpdate });
    const says = (podIndex: PodIndex) => {
      const plan = decide(podIndex, model.nowMs);
      const status = statusOf(undefined, podIndex, plan, { nowMs: model.nowMs, collisionCount: 0 });
      return JSON.stringify([plan.create, [...plan.intents].map(([{ ordinal }, intent]) => [ordinal, intent]), status]);
    };
    let kept = model.podIndex();
    for (const run of steps) {
      const before = new Map(model.pods);
      run(model);
      const fresh = model.podIndex();
      if (kept.settings.set !== model.set || kept.history.current !== fresh.history.current) kept = model.podIndex();
      for (const ordinal of new Set([...before.keys(), ...model.pods.keys()])) {
        const pod = model.pods.get(ordinal);
        if (pod !== before.get(ordinal)) kept.put({ ordinal, pod, claims: [] }, model.nowMs);
      }
      kept.advance(model.nowMs);
      expect(says(kept)).toBe(says(fresh));
    }
  });
  fc.assert(property, SEED);
});
