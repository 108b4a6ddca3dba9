// The API server's checks of a resize are real. The storage driver is mocked, by the harness or by the test itself.
import { Claims, Pods, StorageClasses } from '../../../lib/api/kubernetes/resources';
import { api, consistently, eventually, gameServerSetManifest, useScope } from '../../support';
import { auditMark } from '../../support/audit';
import { claimSpec, storedSets } from '../../support/claims';

const scope = useScope();
const { settled, edit, workload, bound, podUid, says, why, plan } = storedSets(scope);

const sized = (name: string, size: string, storageClass: string, replicas = 1, spec = {}) =>
  gameServerSetManifest(name, {
    replicas,
    spec,
    container: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
    template: { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec(size, storageClass) }] },
  });
const requested = async (server: string) => (await scope.get(Claims, `data-${server}`)).spec.resources.requests.storage;

async function open(name: string, storageClass: string, replicas = 1) {
  await scope.apply(sized(name, '1Gi', storageClass, replicas));
  await settled(name);
  await bound(`data-${name}-0`);
}

/** Starts a set on a volume that no driver serves. By default its StorageClass is named after the set. */
async function openUnserved(name: string, allowVolumeExpansion: boolean, className = `${scope.namespace}-${name}`) {
  const storageClass = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', provisioner: 'example.com/none' };
  if (className) await scope.apply({ ...storageClass, metadata: { name: className }, allowVolumeExpansion });
  await scope.apply({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `${scope.namespace}-${name}` },
    spec: {
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '1Gi' },
      storageClassName: className,
      claimRef: scope.ref(`data-${name}-0`),
      hostPath: { path: scope.dir },
    },
  });
  await open(name, className);
  return className;
}

test.concurrent(
  "claims grow without a restart, a scaled-in server's claim grows when it returns, and no claim shrinks",
  async () => {
    await open('realm', 'expandable', 3);
    await edit('realm', { replicas: 2 });
    await settled('realm');
    const running = async () => [await podUid('realm-0'), (await workload('realm')).status.updateRevision];
    const before = await running();

    const larger = sized('realm', '2Gi', 'expandable', 2);
    expect(await plan(larger)).toMatch(/grow volumes data-realm-\{0,1\}/);
    await scope.apply(larger);
    await says('realm', 'StorageSized', /^True Sized/);
    expect(await Promise.all(['realm-0', 'realm-1', 'realm-2'].map(requested))).toEqual(['2Gi', '2Gi', '1Gi']);

    await edit('realm', { replicas: 3 });
    await eventually(async () => (await scope.get(Claims, 'data-realm-2')).status.capacity.storage === '2Gi');

    const smaller = sized('realm', '1Gi', 'expandable', 3);
    expect(await plan(smaller)).toContain('never shrinks');
    await scope.apply(smaller);
    await says('realm', 'StorageSized', /^True NeverShrinks: claim data-realm-0 .*2Gi.*2 more/);
    expect([await requested('realm-0'), await running()]).toEqual(['2Gi', before]);
  },
);

test.concurrent('the claim of a stopped server grows', async () => {
  await open('asleep', 'expandable');
  await scope.apply(sized('asleep', '2Gi', 'expandable', 1, { shardkit: { heldIds: [0] } }));
  await eventually(async () => (await requested('asleep-0')) === '2Gi');
});

test.concurrent('a claim without a class cannot grow, and the set says so', async () => {
  await openUnserved('static', false, '');
  await scope.apply(sized('static', '2Gi', ''));
  await says('static', 'StorageSized', /^False ExpansionNotAllowed: .*no StorageClass/);
});

test.concurrent('a pending resize and a failed one are reported, and restart nothing', async () => {
  const className = await openUnserved('slow', true);
  const pod = await podUid('slow-0');
  const report = (status: object) => scope.patch(Claims, 'data-slow-0', { status }, { subresource: 'status' });
  await scope.apply(sized('slow', '2Gi', className));
  await says('slow', 'StorageSized', /^False Expanding/);
  expect(await why('slow-0')).toEqual(['waiting Expanding']);
  await report({ conditions: [{ type: 'ControllerResizeError', status: 'True', message: 'the pool is full' }] });
  await says('slow', 'StorageSized', /^False ExpansionFailed: .*the pool is full/);
  await report({ conditions: [{ type: 'FileSystemResizePending', status: 'True' }] });
  await says('slow', 'StorageSized', /^False FileSystemResizePending/);
  await report({ conditions: null, capacity: { storage: '2Gi' } });
  await says('slow', 'StorageSized', /^True Sized/);
  expect(await podUid('slow-0')).toBe(pod);
});

test('a class without expansion causes no write and blocks no pod, and the claim grows once the class allows it', async () => {
  const className = await openUnserved('fixed', false);
  const larger = sized('fixed', '2Gi', className);
  expect(await plan(larger)).toMatch(/warning: claim data-fixed-0 cannot grow.*allowVolumeExpansion/);
  const mark = auditMark();
  await scope.apply(larger);
  await says('fixed', 'StorageSized', /^False ExpansionNotAllowed: .*allowVolumeExpansion/);
  await says('fixed', 'Ready', /^True .*cannot grow/);
  expect(await why('fixed-0')).toEqual(['stuck ExpansionNotAllowed']);

  const first = await podUid('fixed-0');
  await scope.delete(Pods, 'fixed-0');
  await eventually(async () => ![first, undefined].includes(await podUid('fixed-0')));
  await consistently(() => expect(JSON.stringify(scope.writes(mark))).not.toMatch(/"name":"data-fixed-0"/));

  await api.patch(StorageClasses, { name: className }, { allowVolumeExpansion: true });
  await eventually(async () => (await requested('fixed-0')) === '2Gi');
});

test('a refusal by a quota is reported, and the claim grows once the quota is deleted', async () => {
  await open('capped', 'expandable');
  const spec = { hard: { 'requests.storage': '100Gi' } };
  await scope.apply({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'disk' }, spec });
  await scope.kubectl(['wait', 'quota/disk', '--for=jsonpath={.status.used}']);
  await scope.apply(sized('capped', '200Gi', 'expandable'));
  await says('capped', 'StorageSized', /^False ExpansionRefused: .*exceeded quota: disk/);
  expect(await why('capped-0')).toEqual(['stuck ExpansionRefused']);
  await scope.kubectl(['delete', 'quota', 'disk']);
  await says('capped', 'StorageSized', /^True Sized/);
});
