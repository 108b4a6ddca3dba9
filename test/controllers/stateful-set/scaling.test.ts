import { Label } from '../../../lib/api/game-server/keys';
import { PROTECTED_LABEL } from '../../../lib/api/protection';
import {
  claimOwnerOf,
  correctedOwners,
  isDueForDeletion,
  newClaim,
} from '../../../lib/controllers/stateful-set/policy/claims';
import { decide } from '../../../lib/controllers/stateful-set/policy/decide';
import { newPod } from '../../../lib/controllers/stateful-set/policy/new-pod';
import { refusalOf } from '../../../lib/controllers/stateful-set/policy/progress';
import { simulate } from '../../support/stand-ins/simulation';
import { WorkloadModel } from './workload-model';

const orderedReady = { podManagementPolicy: 'OrderedReady' };
const steer = (model: WorkloadModel, ordinal: number, how: string) =>
  model.patch(ordinal, { metadata: { annotations: { [how]: 'true' } } }).kubelet([ordinal]);

test.each([
  { rule: 'skips reserved ordinals', replicas: 4, spec: { reserveOrdinals: [1, '3-5'] }, run: [0, 2, 6, 7] },
  {
    rule: 'counts from ordinals.start',
    replicas: 2,
    spec: { ordinals: { start: 5 }, reserveOrdinals: [6] },
    run: [5, 7],
  },
  { rule: 'never expands a range', replicas: 1, spec: { reserveOrdinals: ['0-2000000000'] }, run: [2000000001] },
  { rule: 'does not replace a held ordinal', replicas: 3, spec: { shardkit: { heldOrdinals: [1] } }, run: [0, 2] },
])('$rule', ({ replicas, spec, run }) => {
  const model = WorkloadModel.running({ replicas: 3 }).edit({ replicas, spec }).settle();
  expect([model.ordinals(), model.condition('Ready').status]).toEqual([run, 'True']);
});

test.each([
  { rule: 'Parallel creates all at once', spec: {}, unready: [0], create: [2, 3, 4, 5] },
  { rule: 'a budget limits creation', spec: { scaleStrategy: { maxUnavailable: 3 } }, unready: [], create: [2, 3, 4] },
  {
    rule: 'unavailable pods use up the creation budget',
    spec: { scaleStrategy: { maxUnavailable: '50%' } },
    unready: [0],
    create: [2, 3],
  },
  { rule: 'a percentage is at least 1', spec: { scaleStrategy: { maxUnavailable: '1%' } }, unready: [], create: [2] },
  { rule: 'OrderedReady creates one', spec: orderedReady, unready: [], create: [2] },
  { rule: 'OrderedReady waits for lower pods', spec: orderedReady, unready: [1], create: [] },
])('$rule', ({ spec, unready, create }) => {
  const model = WorkloadModel.running({ replicas: 2, spec });
  for (const ordinal of unready) steer(model, ordinal, simulate.unready);
  expect(model.edit({ replicas: 6 }).pass().written('create')).toEqual(create);
});

test.each([
  { rule: 'Parallel removes all, highest first', spec: {}, unready: [0], remove: [3, 2, 1] },
  { rule: 'OrderedReady removes the highest', spec: orderedReady, unready: [], remove: [3] },
  { rule: 'OrderedReady waits for the pods that stay', spec: orderedReady, unready: [0], remove: [] },
  { rule: 'OrderedReady removes the only unready pod', spec: orderedReady, unready: [3], remove: [3] },
  { rule: 'OrderedReady keeps an unready pod above another', spec: orderedReady, unready: [2, 3], remove: [] },
])('$rule', ({ spec, unready, remove }) => {
  const model = WorkloadModel.running({ replicas: 4, spec });
  for (const ordinal of unready) steer(model, ordinal, simulate.unready);
  expect(model.edit({ replicas: 1 }).pass().written('delete')).toEqual(remove);
});

test('OrderedReady removes pods that all crash', () => {
  const model = WorkloadModel.running({ replicas: 2, spec: orderedReady });
  for (const ordinal of [0, 1]) model.patch(ordinal, { spec: { containers: [{ name: 'game', image: 'crash:1' }] } });
  expect(model.kubelet().edit({ replicas: 0 }).settle().written('delete')).toEqual([1, 0]);
});

test('a finished pod is replaced even when the budget is 1', () => {
  const model = WorkloadModel.running({ replicas: 3, spec: { scaleStrategy: { maxUnavailable: 1 } } });
  steer(steer(model, 0, simulate.failed), 2, simulate.failed).settle();
  expect([model.written('create'), model.condition('Ready').status]).toEqual([[0, 2], 'True']);
});

test('a protected pod survives a scale-down, and blocks neither other pods nor Ready', () => {
  const model = WorkloadModel.running({ replicas: 3, spec: orderedReady }).label(2, { [PROTECTED_LABEL]: 'true' });
  model.edit({ replicas: 1 }).settle();
  expect([model.ordinals(), model.condition('Ready').status]).toEqual([[0, 2], 'True']);
  expect(
    model
      .label(2, { [PROTECTED_LABEL]: null })
      .settle()
      .ordinals(),
  ).toEqual([0]);
});

test('a decision examines only the unsettled pods', () => {
  const model = steer(WorkloadModel.running({ replicas: 200 }), 7, simulate.unready);
  expect([...decide(model.podIndex(), model.nowMs).intents.keys()].map(({ ordinal }) => ordinal)).toEqual([7]);
});

describe('claims', () => {
  const template = { metadata: { name: 'world', labels: { tier: 'ssd' } }, spec: { accessModes: ['ReadWriteOnce'] } };
  const podIndexOf = (whenDeleted: string, whenScaled: string) =>
    new WorkloadModel({
      replicas: 2,
      spec: {
        volumeClaimTemplates: [template],
        persistentVolumeClaimRetentionPolicy: { whenDeleted, whenScaled },
        shardkit: { heldOrdinals: [1, 9] },
      },
    }).podIndex();

  test.each([
    ['Retain', 'Retain', undefined, undefined],
    ['Delete', 'Retain', 'set', 'set'],
    ['Retain', 'Delete', undefined, 'pod'],
    ['Delete', 'Delete', 'set', 'pod'],
  ])('whenDeleted %s and whenScaled %s: owned by %s, and once surplus by %s', (deleted, scaled, wanted, surplus) => {
    const { settings } = podIndexOf(deleted, scaled);
    expect([0, 1, 9, 5].map((ordinal) => claimOwnerOf(ordinal, settings))).toEqual([wanted, wanted, wanted, surplus]);
  });

  const owner = (kind: string, name: string, uid: string) => {
    return { apiVersion: kind === 'StatefulSet' ? 'apps.kruise.io/v1beta1' : 'v1', kind, name, uid };
  };
  const backup = owner('Backup', 'nightly', 'theirs');
  const earlier = (ordinal: number) => owner('Pod', `arena-${ordinal}`, 'earlier');

  test.each([
    {
      rule: 'a surplus pod becomes the owner of its claim',
      ordinal: 5,
      pod: true,
      has: [backup],
      gets: ['theirs', 'pod'],
    },
    {
      rule: 'an undone scale-down saves the claim',
      ordinal: 0,
      pod: true,
      has: [earlier(0), backup],
      gets: ['theirs'],
    },
    { rule: 'holding an ordinal saves its claim', ordinal: 1, has: [earlier(1)], gets: [] },
    { rule: 'the claim of a surplus ordinal without a pod is left alone', ordinal: 5, has: [] },
    {
      rule: 'a new pod waits until the claim of a scaled-away pod is deleted',
      ordinal: 0,
      has: [earlier(0)],
      condemned: true,
    },
    {
      rule: 'a new pod waits until the claim of an earlier set is deleted',
      ordinal: 0,
      has: [owner('StatefulSet', 'arena', 'old')],
      condemned: true,
    },
  ])('$rule', ({ ordinal, pod, has, gets, condemned = false }) => {
    const { settings } = podIndexOf('Retain', 'Delete');
    const claim: any = { metadata: { ownerReferences: has } };
    const slot: any = { ordinal, pod: pod && { metadata: { uid: 'pod' } } };
    expect(correctedOwners(claim, slot, settings)?.map(({ uid }) => uid)).toEqual(gets);
    if (!pod) expect(isDueForDeletion(claim, ordinal, settings)).toBe(condemned);
  });

  test('a claim is named and labelled for its pod, and takes the place of a volume of its name', () => {
    const { settings, history } = podIndexOf('Retain', 'Retain');
    history.template(history.update).spec!.volumes = [{ name: 'world', emptyDir: {} }, { name: 'tmp' }];
    expect(newClaim(template, 3, settings).metadata).toMatchObject({
      name: 'world-arena-3',
      labels: { tier: 'ssd', app: 'arena', [Label.workload]: 'arena' },
    });
    expect(newPod({ ordinal: 3, revision: history.update }, settings, history, 0).spec?.volumes).toEqual([
      { name: 'world', persistentVolumeClaim: { claimName: 'world-arena-3' } },
      { name: 'tmp' },
    ]);
  });
});

test.each([
  { code: 403, message: 'exceeded quota: pods', state: 'stalled', ends: 'exceeded quota: pods' },
  { code: 403, message: 'violates PodSecurity: hostPort', state: 'stalled', ends: 'privileged on namespace games' },
  { code: 403, message: 'violates PodSecurity: runAsNonRoot', state: 'stalled', ends: 'enforce on namespace games' },
  { code: 403, message: 'serviceaccount "default" not found', state: 'reconciling', ends: 'not found' },
  { code: 403, message: 'cannot find RESTMapping for a kind', state: 'reconciling', ends: 'a kind' },
  { code: 503, message: 'etcd is down', state: 'reconciling', ends: 'etcd is down' },
])('a create that is answered "$message" leaves the set $state', ({ state, ends, ...answer }) => {
  const cause = refusalOf('FailedCreate', 'create pod arena-0', 'games', answer);
  expect(cause).toMatchObject({ state, message: expect.stringMatching(`^cannot create pod arena-0: .*${ends}$`) });
});
