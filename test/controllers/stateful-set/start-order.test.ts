import { podProblemsOf } from '../../../lib/api/kubernetes/pod-problems';
import { containersWithStaleEnv } from '../../../lib/api/stateful-set/env-from-metadata';
import { ORDER_ANNOTATION, PRIORITY_VARIABLE, startWaitsOf } from '../../../lib/api/stateful-set/start-order';
import { linesOf } from '../../../lib/cli/plan/lines';
import { validateStoredSet } from '../../../lib/controllers/game-server-set/validation';
import { podNormal } from '../../../lib/controllers/game-server/policy/health';
import { startGateOpenings, withStartGates } from '../../../lib/controllers/stateful-set/policy/start-order';
import { arena as construct } from '../../constructs/charts';
import { imported, synthesisOf } from '../../support/imported';
import { arena, planOf } from '../../support/plan-cases';
import { WorkloadModel } from './workload-model';

const priority = (value: unknown) => ({ env: [{ name: PRIORITY_VARIABLE, value: String(value) }] });
const ORDERED = { [ORDER_ANNOTATION]: 'Ordered' };

/** The containers a, b, c and so on, with these priorities. */
const podOf = (priorities: unknown[], annotations = {}): any => ({
  metadata: { annotations },
  spec: { containers: priorities.map((value, i) => ({ name: 'abc'[i], ...(value !== null && priority(value)) })) },
});

test.each<[string, unknown[], object, string[]]>([
  ['no priority means no wait', [null, null], {}, []],
  ['a higher priority goes first, and the default is 0', [null, 1, -1], {}, ['a after b', 'c after a,b']],
  ['equal priorities start together', [5, 5, 2], {}, ['c after a,b']],
  ['the annotation orders as listed', [null, null, null], ORDERED, ['b after a', 'c after a,b']],
  ['priorities may agree with the annotation', [1, null], ORDERED, ['b after a']],
  ['priorities that contradict the annotation mean no order', [null, 1], ORDERED, []],
  ['a bad value means no order', [null, 1, 2 ** 31], {}, []],
])('%s', (_, priorities, annotations, expected) => {
  const waits = startWaitsOf(podOf(priorities, annotations));
  expect(waits.map(({ container, after }) => `${container} after ${after}`)).toEqual(expected);
});

describe('start gates', () => {
  const gated = (...containerStatuses: object[]): any => ({
    ...withStartGates(podOf([3, 2, 1])),
    status: { containerStatuses },
  });
  const ready = (name: string) => ({ name, ready: true, containerID: name });

  test('a pod with no order gets none', () => {
    const pod = podOf([null, null]);
    expect(withStartGates(pod)).toBe(pod);
  });

  test.each<[string, object[], string[]]>([
    ['none opens before the first container is ready', [{ name: 'a', ready: false }], []],
    ['they open one after another', [ready('a')], ['b']],
    ['a container that has run gets its gate opened again', [{ name: 'c', containerID: 'c' }], ['c']],
  ])('%s', (_, statuses, opened) => {
    const keys = Object.keys(startGateOpenings(gated(...statuses)) ?? {});
    expect(keys).toEqual(opened.map((name) => `start-gate.shardkit.dev/${name}`));
  });

  test('a closed gate is not reported as a problem, but a missing Secret is', () => {
    const held = (message: string) =>
      gated({ name: 'b', state: { waiting: { reason: 'CreateContainerConfigError', message } } });
    const [waiting, broken] = [held('missing value for SHARDKIT_START_IN_ORDER'), held('secret "key" not found')];
    expect([podProblemsOf(waiting), podNormal(waiting).status]).toEqual([[], 'True']);
    expect([podProblemsOf(broken).length, podNormal(broken).status]).toEqual([1, 'False']);
  });

  test("an update in place does not wait for the daemon to report a gate's variable", () => {
    expect(containersWithStaleEnv(gated())).toEqual([]);
  });
});

describe('an update in place', () => {
  const specOf = (...images: string[]) => {
    const containers = images.map((image, i) => ({ name: 'abc'[i], image, ...priority(i) }));
    const readinessGates = [{ conditionType: 'InPlaceUpdateReady' }];
    return { spec: { template: { metadata: { labels: { app: 'arena' } }, spec: { containers, readinessGates } } } };
  };
  const running = (more = {}) =>
    WorkloadModel.running({
      ...specOf('a:1', 'b:1', 'c:1'),
      rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible', ...more },
    });
  const imagesOf = (model: WorkloadModel) =>
    model.pods
      .get(0)
      .spec.containers.map(({ image }) => image)
      .join(' ');

  test.each([0, 20])('changes one image at a time, with a grace period of %i s', (gracePeriodSeconds) => {
    const model = running({ inPlaceUpdateStrategy: { gracePeriodSeconds } }).edit(specOf('a:2', 'b:2', 'c:2'));
    const seen = new Set<string>();
    for (let step = 0; step < 12; step++) {
      seen.add(imagesOf(model.pass(1).kubelet()));
      model.nowMs += 10_000;
    }
    expect([...seen]).toEqual(['a:1 b:1 c:1', 'a:1 b:1 c:2', 'a:1 b:2 c:2', 'a:2 b:2 c:2']);
    expect(model.settle().states()).toEqual(['Normal']);
  });

  test.each([
    ['a rollback', ['a:1', 'b:1', 'c:1'], 0],
    ['a fix', ['a:2', 'b:1', 'c:3'], 1],
  ])(
    'leaves the game running while an earlier container has a broken image, and continues after %s',
    (_, images, restartCount) => {
      const model = running()
        .edit(specOf('a:2', 'b:1', 'missing:2'))
        .settle();
      expect([imagesOf(model), model.condition('Stalled').reason]).toEqual(['a:1 b:1 missing:2', 'BadImage']);
      model.edit(specOf(...images)).settle();
      expect([imagesOf(model), model.states(), model.written('delete')]).toEqual([images.join(' '), ['Normal'], []]);
      expect(model.pods.get(0).status.containerStatuses[0].restartCount).toBe(restartCount);
    },
  );
});

describe('plan', () => {
  const WAIT = '    container game waits for container sidecar to be ready';
  const texts = (before: any, after: any) => linesOf(planOf(before, after).sets[0]).map(({ text }) => text);
  const ordered = arena({ sidecar: priority(1) });

  test('names the wait of a new pod, and of an update of both images', () => {
    const [game, sidecar] = [{ image: 'arena:2' }, { image: 'agent:2', ...priority(1) }];
    expect(texts([], ordered)).toContain(WAIT);
    expect(texts(arena(), ordered)).toContain(WAIT);
    expect(texts(ordered, arena({ game, sidecar }))).toContain(WAIT);
    expect(texts(ordered, arena({ game, sidecar: priority(1) }))).not.toContain(WAIT);
  });

  test('warns that the annotation takes effect only in the next pod', () => {
    const after = arena({ template: { metadata: { annotations: ORDERED } } });
    expect(planOf(arena(), after).sets[0].warnings).toMatchObject([{ reason: 'StartOrderLater' }]);
  });

  test('refuses a new bad value, and lets a set that has one be edited', () => {
    const sidecar = priority('high');
    expect(planOf(arena(), arena({ sidecar })).sets[0].change).toBe('refused');
    expect(planOf(arena({ sidecar }), arena({ sidecar, replicas: 4 })).sets[0].change).toBe('update');
  });
});

test('a stored set with a bad value keeps working, and says that its order is ignored', () => {
  expect(validateStoredSet(arena({ sidecar: priority('high') }), [])).toEqual({
    errors: [],
    warnings: [expect.stringContaining('the start order is ignored')],
  });
});

describe('the startPriority prop', () => {
  test('writes the variable', () => {
    const { pod } = construct({ startPriority: -1, sidecars: [{ name: 'proxy', image: 'proxy:1', startPriority: 2 }] });
    expect(pod().containers.map(({ env }) => env.at(-1))).toEqual([...priority(-1).env, ...priority(2).env]);
  });

  test.each<[object, RegExp]>([
    [{ startPriority: 1.5 }, /games\/arena: startPriority must be a whole number .* got 1.5/],
    [{ initContainers: [{ name: 'x', image: 'x:1', startPriority: 1 }] }, /"x": startPriority is not for init/],
    [{ startPriority: 1, env: { [PRIORITY_VARIABLE]: '2' } }, /a second time/],
    [{ env: { [PRIORITY_VARIABLE]: 'high' } }, /must be a whole number/],
  ])('refuses %j', (props, message) => expect(() => construct(props).pod()).toThrow(message));

  test.each([
    [priority(1).env, true],
    [[{ name: 'MAP', value: 'dust' }, ...priority(1).env], true],
    [[...priority(1).env, { name: 'MAP', value: 'dust' }], false],
  ])('is used by import where it yields the same variables: %j', (env, used) => {
    const set = JSON.parse(JSON.stringify(arena({ sidecar: { env }, template: { metadata: undefined } })));
    const { program } = imported([set]);
    expect([program.includes('startPriority: 1'), synthesisOf(program)]).toEqual([used, [set]]);
  });
});
