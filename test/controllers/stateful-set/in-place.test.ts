import { Annotation, Gate, Label } from '../../../lib/api/game-server/keys';
import { findCondition } from '../../../lib/api/kubernetes/conditions';
import { envDigest } from '../../../lib/api/stateful-set/env-from-metadata';
import { holdsCondition, holdsOf } from '../../../lib/api/stateful-set/readiness-holds';
import { resizeRefusedWrite } from '../../../lib/controllers/stateful-set/policy/in-place-writes';
import { isServing, type Manifest, WorkloadModel } from './workload-model';

const running = ({ rollingUpdate, ...manifest }: Manifest = {}) =>
  WorkloadModel.running({ ...manifest, rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible', ...rollingUpdate } });
const grace = { inPlaceUpdateStrategy: { gracePeriodSeconds: 20 } };
const recorded = (model: WorkloadModel, key: string) =>
  JSON.parse(model.pods.get(0).metadata.annotations[key] ?? 'null');
const container = (model: WorkloadModel) => model.pods.get(0).status.containerStatuses[0];
const cpu = (cpu: string, more = {}) => ({ container: { resources: { requests: { cpu } }, ...more } });

test('a pod goes unready, waits out the grace period, changes, and comes back', () => {
  const model = running({ rollingUpdate: grace });
  const { imageID } = container(model);
  model.edit({ image: 'game:2' }).pass();
  expect([model.writes, model.states(), model.images()]).toEqual([['status 0', 'pod 0'], ['Updating'], ['game:1']]);
  expect(model.set.status).toMatchObject({ updatedReplicas: 1, readyReplicas: 0 });
  expect(recorded(model, Annotation.inPlaceGrace)).toMatchObject({
    graceSeconds: 20,
    containerImages: { game: 'game:2' },
  });

  model.nowMs += 19_999;
  expect(model.pass().images()).toEqual(['game:1']);
  model.nowMs += 1001;
  expect([model.pass().images(), model.pass().states()]).toEqual([['game:2'], ['Updating']]);
  expect(recorded(model, Annotation.inPlaceGrace)).toBeNull();
  expect(model.kubelet().pass().states()).toEqual(['Normal']);
  expect(recorded(model, Annotation.inPlaceState)).toMatchObject({
    revision: model.set.status.updateRevision,
    updateImages: true,
    lastContainerStatuses: { game: { imageID } },
  });
});

test('a second edit in the grace period is merged, and a rollback in it restarts nothing', () => {
  const model = running({ rollingUpdate: grace });
  model
    .edit({ image: 'game:2' })
    .pass()
    .edit({ labels: { season: 'winter' } })
    .settle();
  expect([model.images(), model.pods.get(0).metadata.labels.season]).toEqual([['game:2'], 'winter']);
  model.edit({ image: 'game:3' }).pass().edit({ image: 'game:2' }).settle();
  expect([model.images(), container(model).restartCount, model.states()]).toEqual([['game:2'], 1, ['Normal']]);
});

test('a rollback that the kubelet never noticed completes', () => {
  const model = running().edit({ image: 'game:2' }).pass().edit({ image: 'game:1' }).settle();
  expect([container(model).restartCount, model.condition('Ready').status]).toEqual([0, 'True']);
});

test('a new tag on one digest is done when the container is new, whichever tag the runtime reports', () => {
  const model = running().edit({ image: 'game:1-again' }).pass();
  const report = (status: object) => model.patch(0, { status: { containerStatuses: [{ name: 'game', ...status }] } });
  expect(report({ image: 'game:1-again' }).pass().states()).toEqual(['Updating']);
  expect(report({ image: 'game:1', containerID: 'new' }).pass().states()).toEqual(['Normal']);
});

test.each([
  { rule: 'a label', change: { labels: { season: 'winter' } } },
  { rule: 'a resize', change: cpu('2') },
  { rule: 'a pinned image', change: { image: 'game:2' } },
])('$rule restarts nothing, so the pod stays ready and has no grace period', ({ change }) => {
  const model = running({ ...cpu('1'), rollingUpdate: grace });
  model
    .patch(0, { metadata: { annotations: { [Annotation.pinnedImages]: 'voice,game' } } })
    .edit(change)
    .pass();
  expect([model.written('status', 'delete'), model.images()]).toEqual([[], ['game:1']]);
  expect(recorded(model, Annotation.inPlaceGrace)).toBeNull();
  expect(model.settle().condition('RolledOut').status).toBe('True');
});

test('a label that a container reads is done when the daemon reports the new value', () => {
  const env = [{ name: 'MAP', valueFrom: { fieldRef: { fieldPath: "metadata.labels['map']" } } }];
  const model = running({ labels: { map: 'dust' }, container: { env } })
    .edit({ labels: { map: 'snow' } })
    .settle();
  expect([isServing(model.pods.get(0)), model.states()]).toEqual([false, ['Updating']]);
  const hashes = { extractedEnvFromMetadataHash: envDigest({ MAP: 'snow' }) };
  const containers = [{ name: 'game', containerID: container(model).containerID, hashes }];
  model.patch(0, {
    metadata: { annotations: { 'apps.kruise.io/runtime-containers-meta': JSON.stringify({ containers }) } },
  });
  expect(model.settle().states()).toEqual(['Normal']);
});

test("a resize leaves a pod's pinned resources alone, and closes the gate if the container is to restart", () => {
  const policy = { resizePolicy: [{ resourceName: 'cpu', restartPolicy: 'RestartContainer' }] };
  const model = running({ replicas: 2, ...cpu('1', policy), rollingUpdate: { maxUnavailable: 2 } });
  model
    .patch(1, {
      metadata: { annotations: { [Annotation.pinnedResources]: 'game/requests/cpu' } },
      spec: { containers: [{ name: 'game', ...cpu('8').container }] },
    })
    .edit(cpu('2', policy))
    .pass();
  expect(model.each((pod) => [pod.spec.containers[0].resources.requests.cpu, isServing(pod)])).toEqual([
    ['2', false],
    ['8', true],
  ]);
});

test('a request that outgrows a default limit takes the limit with it', () => {
  const model = running(cpu('1'));
  const resources = { requests: { cpu: '1' }, limits: { cpu: '2' } };
  model
    .patch(0, { spec: { containers: [{ name: 'game', resources }] } })
    .edit(cpu('3'))
    .pass();
  expect(model.pods.get(0).spec.containers[0].resources).toEqual({ requests: { cpu: '3' }, limits: { cpu: '3' } });
});

describe.each([
  { podUpdatePolicy: 'InPlaceIfPossible', deleted: [0], stalled: undefined },
  { podUpdatePolicy: 'InPlaceOnly', deleted: [], stalled: 'ResizeFailed' },
])('under $podUpdatePolicy', ({ podUpdatePolicy, deleted, stalled }) => {
  const pending = (reason: string) => (model: WorkloadModel) =>
    model.pass().patch(0, { status: { conditions: [{ type: 'PodResizePending', status: 'True', reason }] } });
  const refuse = (model: WorkloadModel) =>
    model.pass(1).write(0, resizeRefusedWrite(model.pods.get(0), 'no', model.nowMs));

  test.each([
    { how: 'infeasible', fail: pending('Infeasible'), afterMs: 0 },
    { how: 'deferred for five minutes', fail: pending('Deferred'), afterMs: 300_000 },
    { how: 'refused', fail: refuse, afterMs: 0 },
  ])('a resize that is $how is not waited for', ({ fail, afterMs }) => {
    const model = fail(running({ ...cpu('1'), rollingUpdate: { podUpdatePolicy } }).edit(cpu('64')));
    if (afterMs) expect([model.pass().written('delete'), model.condition('Stalled')]).toEqual([[], undefined]);
    model.nowMs += afterMs;
    expect([model.pass().written('delete'), model.condition('Stalled')?.reason]).toEqual([deleted, stalled]);
    expect(model.edit(cpu('1')).settle().condition('Ready').status).toBe('True');
  });
});

test('an update that another controller began, with the unprefixed annotations, is resumed', () => {
  const model = running();
  const state = { revision: 'r', updateTimestamp: '2020-01-01T00:00:00Z', lastContainerStatuses: null };
  const metaDataPatch = Buffer.from('{"metadata":{"labels":{"map":"snow"}}}').toString('base64');
  const annotations = {
    'inplace-update-state': JSON.stringify(state),
    'inplace-update-grace': JSON.stringify({ graceSeconds: 5, containerImages: { game: 'game:2' }, metaDataPatch }),
  };
  model.patch(0, { metadata: { annotations } }).settle();
  expect([model.images(), model.pods.get(0).metadata.labels.map, model.states()]).toEqual([
    ['game:2'],
    'snow',
    ['Normal'],
  ]);
});

test.each(['{', 'null', '{"revision":7}'])('the malformed state annotation %s does not block an update', (json) => {
  const annotations = { [Annotation.inPlaceState]: json, [Annotation.inPlaceGrace]: json };
  const model = running().patch(0, { metadata: { annotations } }).edit({ image: 'game:2' }).settle();
  expect([model.images(), model.condition('Ready').status]).toEqual([['game:2'], 'True']);
});

describe('hooks', () => {
  const hook = { labelsHandler: { busy: 'true' }, markPodNotReady: true };
  const hooked = (lifecycle: object, more: Manifest = {}) =>
    running({ labels: { busy: 'true' }, spec: { lifecycle }, ...more });
  const look = (model: WorkloadModel) => [
    model.settle().states()[0],
    ...holdsOf(model.pods.get(0)).map(({ key }) => key),
  ];

  test.each([
    { rule: 'a rollback', change: { image: 'game:1' }, ends: ['Normal'] },
    { rule: 'a higher partition', change: { rollingUpdate: { partition: 1 } }, ends: ['Normal'] },
    { rule: 'a pause', change: { rollingUpdate: { paused: true } }, ends: ['PreparingUpdate', 'preUpdateHook'] },
  ])('$rule leaves a pod that waits for its update $ends', ({ change, ends }) => {
    const model = hooked({ inPlaceUpdate: hook }).edit({ image: 'game:2' });
    expect(look(model)).toEqual(['PreparingUpdate', 'preUpdateHook']);
    expect([look(model.edit(change)), model.images(), model.condition('Ready').status]).toEqual([
      ends,
      ['game:1'],
      'True',
    ]);
  });

  test('an Updated pod that is due for another update gets its hook labels back', () => {
    const model = hooked({ inPlaceUpdate: hook }).edit({ image: 'game:2' }).settle();
    expect(look(model.label(0, { busy: 'false' }))).toEqual(['Updated']);
    expect(look(model.edit({ image: 'game:3' }))).toEqual(['PreparingUpdate', 'preUpdateHook']);
    expect([model.pods.get(0).metadata.labels.busy, model.images()]).toEqual(['true', ['game:2']]);
  });

  test.each([
    { why: 'a scale-down', cause: (model: WorkloadModel) => model.edit({ replicas: 0 }) },
    {
      why: 'a held ordinal',
      cause: (model: WorkloadModel) => model.edit({ spec: { shardkit: { heldOrdinals: [0] } } }),
    },
    { why: 'a recreation', cause: (model: WorkloadModel) => model.edit({ container: { args: ['hard'] } }) },
    { why: 'specified-delete', cause: (model: WorkloadModel) => model.label(0, { [Label.specifiedDelete]: 'y' }) },
    { why: 'a finished pod', cause: (model: WorkloadModel) => model.patch(0, { status: { phase: 'Failed' } }) },
  ])('preDelete holds $why while the pod has any one of its handlers', ({ cause }) => {
    const model = hooked({ preDelete: { ...hook, finalizersHandler: ['example.com/match'] } });
    expect([look(cause(model)), model.written('delete')]).toEqual([['PreparingDelete', 'preDeleteHook'], []]);
    expect(model.label(0, { busy: 'false' }).pass().written('delete')).toEqual([0]);
  });

  test("an undone scale-down removes its own readiness hold and keeps another writer's", () => {
    const model = hooked({ preDelete: hook });
    const theirs = { userAgent: 'ContainerRecreateRequest', key: 'games/restart' };
    model.patch(0, { status: { conditions: [holdsCondition([theirs])] } }).edit({ replicas: 0 });
    expect(look(model)).toEqual(['PreparingDelete', 'games/restart', 'preDeleteHook']);
    expect(look(model.edit({ replicas: 1 }))).toEqual(['Normal', 'games/restart']);
    expect(findCondition<any>(model.pods.get(0).status.conditions, Gate.podReady).status).toBe('False');
  });
});
