// `npm test` runs this file on the oldest Kubernetes as well.
import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { KINDS } from '../../lib/api/kinds';
import { ValidatingWebhooks } from '../../lib/api/kubernetes/resources';
import { crdGuardOf } from '../../lib/api/platform/crd-guard';
import { STANDALONE } from '../../lib/api/platform/install-mode';
import { CRD_GUARD } from '../../lib/api/platform/workload-manager';
import { crdNameOf, crdOf } from '../../lib/api/schema/crd';
import { type Kind, withDefaults } from '../../lib/api/schema/kind';
import { admissionErrorsOf, errorsOf } from '../../lib/api/schema/validate';
import { StatefulSets } from '../../lib/api/stateful-set';
import { Kube } from '../../lib/runtime/kube/client';
import { connect } from '../../lib/runtime/kube/kubeconfig';
import { syncCrdGuard } from '../../lib/runtime/webhook/crd-guard';
import { formatFieldError } from '../../lib/support/field-error';
import {
  api,
  ApiError,
  cluster,
  eventually,
  gameServerSetManifest,
  hostPortNetwork,
  kubectl,
  statefulSetManifest,
  useScope,
} from '../support';
import { Crds } from '../support/crds';
import { kruise } from '../support/daemon';

const scope = useScope({ managers: [] });

const set = (spec: object = {}, name = 'set') => gameServerSetManifest(name, { spec });
const workload = (spec: object = {}, name = 'workload') => statefulSetManifest(name, { spec });
const server = (spec?: object, name = 'server') => ({
  apiVersion: 'game.kruise.io/v1alpha1',
  kind: 'GameServer',
  metadata: { name },
  spec,
});
const pull = (spec: object = {}, name = 'pull') => kruise('ImagePullJob', name, { image: 'arena:1', ...spec });
const restart = (spec: object = {}, name = 'restart') =>
  kruise('ContainerRecreateRequest', name, { podName: 'a', containers: [{ name: 'game' }], ...spec });
const rolling = (rollingUpdate: object) => ({ updateStrategy: { rollingUpdate } });
const kindOf = (manifest: any) => KINDS.find(({ kind }) => kind === manifest.kind) as Kind<any>;

/** The API server's complaint, or '' when it accepts the write. */
const verdictOn = (write: Promise<unknown>) =>
  write.then(
    () => '',
    (error) => (error instanceof ApiError && [400, 422].includes(error.code) ? error.message : Promise.reject(error)),
  );

describe.each(KINDS)('$kind', (kind) => {
  const crd = crdOf(kind);

  test('is small enough for client-side apply, and accepted whole', async () => {
    expect(Buffer.byteLength(JSON.stringify(crd))).toBeLessThan(200 * 1024);
    const { spec, status } = await api.get(Crds, crd.metadata);
    expect(spec).toMatchObject(JSON.parse(JSON.stringify(crd.spec)));
    expect(status.conditions.map(({ type, status }: any) => `${type}=${status}`).sort()).toEqual([
      'Established=True',
      'NamesAccepted=True',
    ]);
  });
});

test('kubectl explains a field', async () => {
  await eventually(async () => {
    expect(await kubectl(['explain', 'gss.spec.updateStrategy.rollingUpdate.partition'])).toContain(
      'stay on the old revision',
    );
  });
  expect(await kubectl(['explain', 'gs.spec'])).toMatch(/opsState\s+<string>\s+None, Allocated/);
});

test('kubectl gets and scales by short name', async () => {
  await scope.apply(set({ replicas: 2 }, 'arena'));
  await scope.apply(workload({}, 'arena'));
  await scope.apply(server({ opsState: 'Allocated' }, 'arena-0'));
  await scope.patch(
    GameServers,
    'arena-0',
    { status: { currentState: 'Ready', updatePriority: '7', deletionPriority: '3' } },
    { subresource: 'status' },
  );
  await scope.kubectl(['scale', 'gss/arena', 'asts/arena', '--replicas=5']);
  expect((await scope.get(GameServerSets, 'arena')).spec.replicas).toBe(5);
  expect((await scope.get(StatefulSets, 'arena')).spec.replicas).toBe(5);

  const table = (await scope.kubectl(['get', 'gss,gs'])).replace(/ +/g, ' ');
  expect(table).toContain('NAME DESIRED CURRENT UPDATED READY MAINTAINING WAITTOBEDELETED PREDELETE AGE');
  expect(table).toContain('gameserverset.game.kruise.io/arena 5 ');
  expect(table).toContain('NAME STATE OPSSTATE DP UP AGE');
  expect(table).toContain('gameserver.game.kruise.io/arena-0 Ready Allocated 3 7 ');
});

test.each([set({}, 'unseen'), workload({}, 'unseen')])('a $kind that no manager has seen says so', async (manifest) => {
  await scope.apply(manifest);
  expect(await scope.get(kindOf(manifest), 'unseen')).toMatchObject({
    metadata: { generation: 1 },
    status: { observedGeneration: 0, readyReplicas: 0 },
  });
});

test('our StatefulSet leaves the short name sts to the built-in one', async () => {
  await scope.apply(workload({}, 'ours'));
  expect(await scope.kubectl(['get', 'sts', '-o', 'name'])).toBe('');
});

test.each([set(), workload(), workload(rolling({ paused: true })), server(), server({}), pull(), restart()])(
  'the API server fills in the defaults that we predict: $kind %#',
  async (manifest) => {
    const stored = await scope.apply(manifest, { dryRun: 'All' });
    expect(stored.spec).toEqual(withDefaults(kindOf(manifest), manifest.spec ?? {}));
  },
);

test('fields of a pod that are newer than this package are stored', async () => {
  const manifest = gameServerSetManifest('future', { podSpec: { fromTheFuture: { depth: 1 } } as object });
  expect((await scope.apply(manifest)).spec.gameServerTemplate.spec.fromTheFuture).toEqual({ depth: 1 });
});

describe('the API server and our validation agree', () => {
  test.each([
    { rule: 'no replicas', manifest: set() },
    { rule: 'negative replicas', manifest: set({ replicas: -1 }), field: 'replicas' },
    { rule: 'replicas in quotes', manifest: set({ replicas: '3' }), field: 'replicas' },
    { rule: 'half a replica', manifest: set({ replicas: 1.5 }), field: 'replicas' },
    { rule: 'a mistyped field', manifest: set({ replcas: 1 }), field: 'replcas' },
    { rule: 'ids and ranges', manifest: set({ reserveGameServerIds: [0, '3-5'] }) },
    { rule: 'a negative id', manifest: set({ reserveGameServerIds: [-1] }), field: 'reserveGameServerIds' },
    { rule: 'an id in quotes', manifest: set({ reserveGameServerIds: ['3'] }), field: 'reserveGameServerIds' },
    { rule: 'an id past 32 bits', manifest: set({ reserveGameServerIds: [2 ** 31] }), field: 'reserveGameServerIds' },
    { rule: 'a budget of 100%', manifest: set(rolling({ maxUnavailable: '100%' })) },
    { rule: 'a budget of 0', manifest: set(rolling({ maxUnavailable: 0 })), field: 'maxUnavailable' },
    { rule: 'a budget of 0%', manifest: set(rolling({ maxUnavailable: '0%' })), field: 'maxUnavailable' },
    {
      rule: 'a budget of 0 with a surge',
      manifest: set({ ...rolling({ maxUnavailable: 0 }), shardkit: { maxSurge: 1 } }),
    },
    { rule: 'a budget of 101%', manifest: set(rolling({ maxUnavailable: '101%' })), field: 'maxUnavailable' },
    { rule: 'an unknown policy', manifest: set(rolling({ podUpdatePolicy: 'InPlace' })), field: 'podUpdatePolicy' },
    { rule: 'a network with no type', manifest: set({ network: {} }), field: 'networkType' },
    { rule: 'the longest name', manifest: set({}, 'a'.repeat(GameServerSets.maxNameLength!)) },
    { rule: 'a longer name', manifest: set({}, 'a'.repeat(GameServerSets.maxNameLength! + 1)), field: 'metadata.name' },
    { rule: 'a name with a dot', manifest: set({}, 'eu.west'), field: 'metadata.name' },
    { rule: 'a set with no spec', manifest: { ...set(), spec: undefined }, field: 'spec' },
    { rule: 'a workload with no selector', manifest: workload({ selector: undefined }), field: 'selector' },
    { rule: 'too long a wait', manifest: workload(rolling({ minReadySeconds: 301 })), field: 'minReadySeconds' },
    { rule: 'a pull job with an image alone', manifest: pull() },
    { rule: 'a share of nodes', manifest: pull({ parallelism: '50%' }), field: 'parallelism' },
    { rule: 'a restart of nothing', manifest: restart({ containers: [] }), field: 'containers' },
    { rule: 'a pod name with a slash', manifest: restart({ podName: 'pod/arena-0' }), field: 'podName' },
    { rule: 'a pod name that is a path', manifest: restart({ podName: '..' }), field: 'podName' },
    { rule: 'a pod name with a dot', manifest: restart({ podName: 'eu.arena-0' }) },
    { rule: 'priorities of both types', manifest: server({ updatePriority: -1, deletionPriority: '10' }) },
    { rule: 'a priority that is a list', manifest: server({ updatePriority: [1] }), field: 'updatePriority' },
    {
      rule: 'a quantity that is none',
      manifest: server({ containers: [{ name: 'game', resources: { limits: { cpu: 'lots' } } }] }),
      field: 'cpu',
    },
  ])('on $rule', async ({ manifest, field }: any) => {
    const kind = kindOf(manifest);
    const object = JSON.parse(JSON.stringify({ ...manifest, metadata: scope.ref(manifest.metadata.name) }));
    const theirs = await verdictOn(api.create(kind, object, { dryRun: 'All', fieldValidation: 'Strict' }));
    const ours = errorsOf(kind, object).map(formatFieldError).join('\n');
    const expected = field ? expect.stringContaining(field) : '';
    expect({ theirs, ours }).toEqual({ theirs: expected, ours: expected });
  });

  const network = hostPortNetwork();
  const edits = [
    {
      rule: 'a new network type',
      make: set,
      from: { network },
      to: { network: { ...network, networkType: 'Kubernetes-NodePort' } },
      field: 'networkType',
    },
    { rule: 'new network settings', make: set, from: { network }, to: { network: hostPortNetwork('9000/UDP') } },
    { rule: 'adding a network', make: set, from: {}, to: { network } },
    { rule: 'dropping a network', make: set, from: { network }, to: { network: null } },
    {
      rule: 'a new selector',
      make: workload,
      from: {},
      to: { selector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] } },
      field: 'selector',
    },
    {
      rule: 'a new management policy',
      make: workload,
      from: {},
      to: { podManagementPolicy: 'Parallel' },
      field: 'podManagementPolicy',
    },
    {
      rule: 'dropping a policy that is the default',
      make: workload,
      from: { podManagementPolicy: 'OrderedReady' },
      to: { podManagementPolicy: null },
    },
    {
      rule: 'a new service name',
      make: workload,
      from: { serviceName: 'a' },
      to: { serviceName: 'b' },
      field: 'serviceName',
    },
    { rule: 'adding a service name', make: workload, from: {}, to: { serviceName: 'b' }, field: 'serviceName' },
    {
      rule: 'dropping a service name',
      make: workload,
      from: { serviceName: 'a' },
      to: { serviceName: null },
      field: 'serviceName',
    },
    { rule: 'a new parallelism', make: pull, from: { pullSecrets: ['a'] }, to: { parallelism: 2 } },
    { rule: 'adding a pull secret', make: pull, from: {}, to: { pullSecrets: ['a'] }, field: 'pullSecrets' },
    { rule: 'another pod to restart', make: restart, from: {}, to: { podName: 'b' }, field: 'cannot be changed' },
    { rule: 'dropping an empty service name', make: workload, from: { serviceName: '' }, to: { serviceName: null } },
  ];

  test.each(edits.map((edit, index) => ({ ...edit, name: `edit-${index}` })))(
    'on $rule',
    async ({ make, from, to, field, name }: any) => {
      const before = await scope.apply(make(from, name));
      const kind = kindOf(before);
      const spec = Object.fromEntries(Object.entries({ ...before.spec, ...to }).filter(([, value]) => value !== null));
      const after = { ...before, spec };
      const theirs = await verdictOn(api.replace(kind, after));
      const ours = admissionErrorsOf(kind, after, before).map(formatFieldError).join('\n');
      const expected = field ? expect.stringContaining(field) : '';
      expect({ theirs, ours }).toEqual({ theirs: expected, ours: expected });
    },
  );
});

test('with no manager to ask, the guard holds a CRD that has objects and no other', async () => {
  const kube = new Kube(await connect({ kubeconfig: cluster.kubeconfig, env: {} }), { fieldManager: 'test' });
  scope.atEnd(() => kube.close());
  scope.atEnd(() => api.delete(ValidatingWebhooks, { name: CRD_GUARD }));
  const tryToDelete = (kind: Kind<any>) => api.delete(Crds, { name: crdNameOf(kind) }, { dryRun: 'All' });
  const { metadata } = await scope.apply(set({}, 'guarded'));
  await syncCrdGuard(kube);
  await eventually(() => expect(tryToDelete(GameServerSets)).rejects.toThrow('delete-its-objects-first'));

  // Other files have objects of every kind, so this guard is made as if there were none.
  const { webhooks } = crdGuardOf(new Map([[GameServerSets, metadata]]), undefined, STANDALONE)!;
  await api.patch(ValidatingWebhooks, { name: CRD_GUARD }, { webhooks });
  await eventually(() => tryToDelete(StatefulSets));
  await expect(tryToDelete(GameServerSets)).rejects.toThrow('delete-its-objects-first');
});
