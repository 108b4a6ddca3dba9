import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { ContainerRecreateRequests } from '../../../lib/api/container-recreate';
import { UNREADY_ACQUIRED } from '../../../lib/api/container-recreate/keys';
import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { KINDS } from '../../../lib/api/kinds';
import {
  Deployments,
  Events,
  Namespaces,
  Pods,
  Secrets,
  Services,
  ValidatingWebhooks,
} from '../../../lib/api/kubernetes/resources';
import { CRD_GUARD } from '../../../lib/api/platform/workload-manager';
import { crdNameOf } from '../../../lib/api/schema/crd';
import { StatefulSets } from '../../../lib/api/stateful-set';
import {
  api,
  attempt,
  auditLog,
  auditMark,
  consistently,
  eventually,
  gameServerSetManifest,
  installCrds,
  installPlatform,
  kubectl,
  platformPods,
  platformReady,
  podManifest,
  projectRoot,
  removePlatform,
  requestKind,
  run,
  usePlatform,
} from '../../support';
import { Crds } from '../../support/crds';
import {
  installOpenKruise,
  installOpenKruiseGame,
  openKruiseGameObjects,
  openKruiseObjects,
  reach,
  removeOpenKruise,
  THEIR_SCALER,
} from '../../support/openkruise';
import { operate, operateForJson } from '../../support/operations';
import { platformYaml } from '../../support/synthesised';

const scope = usePlatform({ install: false });
afterAll(removeOpenKruise);

const KEDA = { namespace: 'kruise-game-system', name: 'kruise-game-external-scaler' };
const WAY_ON = /OpenKruise.*besideOpenKruise: true.*shardkit adopt/;
const UNDO_FIRST = /shardkit uninstall.*besideOpenKruise: true/;
const props = { gameManager: { replicas: 1 }, workloadManager: { replicas: 1 } };

const OURS = 'app.kubernetes.io/part-of=shardkit';
const ACCOUNT = 'kruise-game-controller-manager';
const SHARED_CRDS = KINDS.filter(({ group }) => group.endsWith('.kruise.io')).map(crdNameOf);
const SHARED_NAMESPACES = ['kruise-system', 'kruise-game-system', 'kruise-daemon-config'];
const WITH_MANAGER = /denied the request: .* is shared with OpenKruise.*`shardkit uninstall`/;
const WITHOUT_MANAGER = /shared-with-openkruise\.run-shardkit-uninstall-instead/;

const deleteByLabel = (...flags: string[]) =>
  attempt('kubectl', ['delete', 'crd,namespace,serviceaccount', '-A', '-l', OURS, '--wait=false', ...flags]);
const refusals = ({ stderr }: { stderr: string }) => stderr.split('\n').filter((line) => line.startsWith('Error'));
const refusalOfEachShared = (words: RegExp) =>
  [...SHARED_CRDS, ...SHARED_NAMESPACES, ACCOUNT].map(() => expect.stringMatching(words));
const guardsShared = async () =>
  !!(await api.find(ValidatingWebhooks, { name: CRD_GUARD }))?.webhooks.some(({ name }: any) =>
    WITHOUT_MANAGER.test(name),
  );
const states = async () => (await operateForJson(['status'])).platform.map(({ state }: any) => state);
/** Applies a set that only our webhook refuses. */
const tryBadSet = () =>
  scope.apply(gameServerSetManifest('bad', { container: { name: 'Not_A_Name' } }), { dryRun: 'All' });
const pulumiOutcomes = async () =>
  JSON.parse(await run('npx', ['tsx', 'test/support/pulumi/refused.ts'], { cwd: projectRoot }));
const scalerAnswer = async () => {
  const { clusterIP } = (await api.get(Services, KEDA)).spec;
  // `fetch` refuses port 6000.
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    get(`http://${clusterIP}:6000`, { agent: false, signal: AbortSignal.timeout(2000) }, resolve).on('error', reject),
  );
  return text(response);
};

/**
 * Changes when an object of OpenKruise or OpenKruiseGame is written or replaced, or one of their containers restarts.
 */
async function theirs() {
  const objects = [...openKruiseObjects(), ...openKruiseGameObjects()].filter(({ kind }) => kind !== 'Namespace');
  const stored = await Promise.all(objects.map(async (one) => api.get(await api.resourceOf(one), one.metadata)));
  const pods = await api.list(Pods, { labelSelector: 'control-plane' });
  return [
    // The game manager's ServiceAccount is shared, and gets our labels.
    ...stored.map(({ kind, metadata: { name, uid, generation, resourceVersion } }) =>
      kind === 'ServiceAccount' ? [name, uid] : [name, uid, generation ?? resourceVersion],
    ),
    ...pods.map(({ metadata, status }) => [metadata.name, status.containerStatuses[0].containerID]),
  ];
}

/** The platform's writes since the audit mark, except events, certificates and CA bundles. */
const writesSince = (mark: number) =>
  scope
    .writes(mark)
    .filter(({ objectRef }) => !['events', 'secrets', ValidatingWebhooks.plural].includes(objectRef!.resource!))
    .map(requestKind);

test('kubectl apply over OpenKruise changes none of its objects, and every process reports that it stands down', async () => {
  await removePlatform();
  await api.delete(ValidatingWebhooks, { name: CRD_GUARD });
  await api.delete(Services, KEDA);
  await installOpenKruise();
  await installOpenKruiseGame();
  await scope.apply(gameServerSetManifest('arena', { replicas: 1 }));
  const before = await theirs();
  const mark = auditMark();

  await installPlatform(props);

  expect(await theirs()).toEqual(before);
  await scope.apply(podManifest('bystander'));
  expect(await scalerAnswer()).toBe(THEIR_SCALER);
  expect((await api.get(Crds, { name: 'statefulsets.apps.kruise.io' })).spec.conversion.strategy).toBe('Webhook');

  const pods = await platformPods();
  expect(pods).toHaveLength(3);
  for (const { metadata } of pods) {
    const { namespace, name, uid } = metadata;
    expect(await kubectl(['-n', namespace, 'logs', name])).toMatch(WAY_ON);
    await eventually(async () => {
      const events = await api.list(Events, {
        namespace,
        fieldSelector: `involvedObject.uid=${uid},reason=StandingDown`,
      });
      expect(events.at(-1)).toMatchObject({ type: 'Warning', message: expect.stringMatching(WAY_ON) });
    });
  }
  await eventually(async () => expect(await states()).toEqual(Array(3).fill('standing-down')));
  const { stdout } = await operate(['status']);
  for (const advice of [WAY_ON, UNDO_FIRST]) expect(stdout).toMatch(advice);

  await consistently(async () => {
    await tryBadSet();
    expect(writesSince(mark)).toEqual([]);
  });
});

test('the workload manager refuses the deletion of what is shared, and of nothing else', async () => {
  const outcome = await deleteByLabel('--dry-run=server');
  expect(refusals(outcome)).toEqual(refusalOfEachShared(WITH_MANAGER));
  for (const own of ['portclaims.shardkit.dev', 'shardkit-daemon'])
    expect(outcome.stdout).toContain(`"${own}" deleted`);
});

test('deploy and Pulumi refuse, before any write', async () => {
  const mark = auditMark();
  expect(await operate(['deploy', '-'], { input: platformYaml() })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(WAY_ON),
  });
  expect(auditLog({ since: mark, mentioning: '"userAgent":"shardkit"' })).toEqual([]);

  expect(await pulumiOutcomes()).toEqual(Array(3).fill({ registered: false, error: expect.stringMatching(WAY_ON) }));
});

test('adopt does not switch to besideOpenKruise, which would lift the guard, until the apply is undone', async () => {
  expect(await operate(['adopt', '-', '--dry-run'], { input: platformYaml({ besideOpenKruise: true }) })).toMatchObject(
    {
      code: 1,
      stderr: expect.stringMatching(/applied over OpenKruise.*shardkit uninstall/),
    },
  );
});

test("OpenKruise's manager can start again after it has been down", async () => {
  const place = { namespace: 'kruise-system', labelSelector: 'control-plane=controller-manager' };
  const [{ metadata }] = await api.list(Pods, place);
  const scale = (replicas: number) =>
    api.patch(Deployments, { namespace: place.namespace, name: 'kruise-controller-manager' }, { spec: { replicas } });
  await scale(0);
  await eventually(async () => !(await api.find(Pods, metadata)));
  await expect(scope.apply(podManifest('refused'))).rejects.toThrow('mpod.kb.io');
  expect(await states()).toEqual(Array(3).fill('standing-down'));
  await scale(1);
  await eventually(() => scope.apply(podManifest('admitted')));
});

test('the processes start by themselves once their rivals are gone', async () => {
  await removeOpenKruise();
  const outcomes = pulumiOutcomes();
  await eventually(async () => (await scope.get(GameServers, 'arena-0')).status?.currentState === 'Ready');
  expect(await states()).toEqual(['up', 'up', 'up']);
  await expect(tryBadSet()).rejects.toThrow('Not_A_Name');
  await eventually(async () => reach((await api.get(Services, KEDA)).spec.clusterIP, 6000));
  await eventually(() => api.get(ValidatingWebhooks, { name: CRD_GUARD }));
  await eventually(async () => !(await guardsShared()));
  expect(await outcomes).toEqual(Array(3).fill({ registered: true }));
});

test("a user's Deployment that has a rival's name stops nothing", async () => {
  const [theirManager] = openKruiseObjects().filter(({ kind }) => kind === Deployments.kind);
  const { name } = theirManager.metadata;
  await scope.apply({ ...theirManager, metadata: { name }, spec: { ...theirManager.spec, replicas: 0 } });
  await consistently(async () => {
    await expect(tryBadSet()).rejects.toThrow('Not_A_Name');
    expect(await states()).toEqual(['up', 'up', 'up']);
  });
  await scope.delete(Deployments, name);
});

test('neither deploy nor adopt moves a platform that has workloads to besideOpenKruise', async () => {
  const input = platformYaml({ besideOpenKruise: true });
  for (const args of [
    ['deploy', '-'],
    ['adopt', '-', '--yes'],
  ]) {
    const refused = { code: 1, stderr: expect.stringContaining('a platform without besideOpenKruise runs') };
    expect(await operate(args, { input })).toMatchObject(refused);
  }
  expect(await api.find(Crds, { name: 'statefulsets.apps.shardkit.dev' })).toBeUndefined();
});

test('running processes stand down when a rival is installed, without a restart', async () => {
  await Promise.all([installOpenKruise(), installOpenKruiseGame()]);
  await eventually(guardsShared);
  await eventually(async () => expect(await states()).toEqual(Array(3).fill('standing-down')));
  await eventually(async () => expect(await scalerAnswer()).toBe(THEIR_SCALER));
  const mark = auditMark();
  await eventually(() => scope.patch(GameServerSets, 'arena', { spec: { replicas: 2 } }));
  await eventually(() => scope.patch(StatefulSets, 'arena', { spec: { replicas: 3 } }));
  await consistently(() => expect(writesSince(mark)).toEqual([]));
  expect((await platformPods()).map(({ status }) => status.containerStatuses[0].restartCount)).toEqual([0, 0, 0]);
});

test("uninstall removes the platform and leaves OpenKruise's objects", async () => {
  const annotations = { 'imagepulljobs.kruise.io/source-key': 'games/registry' };
  const copy = { namespace: 'kruise-daemon-config', name: 'registry-0a1b2c', annotations };
  await api.create(Secrets, { metadata: copy });
  scope.atEnd(() => api.delete(Secrets, copy));
  const spec = { podName: 'arena-0', containers: [{ name: 'game' }] };
  const finalizers = [UNREADY_ACQUIRED];
  await api.create(ContainerRecreateRequests, { metadata: { ...scope.ref('restart'), finalizers }, spec });
  // Restore the label that the earlier kubectl apply left, before OpenKruiseGame was reinstalled.
  const account = ['-n', KEDA.namespace, `serviceaccount/${ACCOUNT}`];
  await kubectl(['label', ...account, OURS]);
  const before = await theirs();

  expect(await operate(['uninstall', '--yes'])).toMatchObject({ code: 0 });

  expect(await platformPods()).toEqual([]);
  expect(await theirs()).toEqual(before);
  await api.get(Secrets, copy);
  expect((await scope.get(ContainerRecreateRequests, 'restart')).metadata.finalizers).toEqual(finalizers);
  expect(await api.find(ValidatingWebhooks, { name: CRD_GUARD })).toBeUndefined();
});

test("a forced server-side apply, as by Flux or Argo CD, changes none of OpenKruise's objects", async () => {
  const before = await theirs();
  const mark = auditMark();

  await kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], { input: platformYaml(props) });
  await platformReady();

  await eventually(async () => expect(await states()).toEqual(Array(3).fill('standing-down')));
  expect(await theirs()).toEqual(before);
  await scope.apply(podManifest('second-bystander'));
  expect(await scalerAnswer()).toBe(THEIR_SCALER);
  expect((await api.get(Crds, { name: crdNameOf(StatefulSets) })).spec.conversion.strategy).toBe('Webhook');
  expect((await api.get(Namespaces, { name: 'kruise-system' })).metadata.labels).toHaveProperty('control-plane');
  expect(writesSince(mark)).toEqual([]);
});

test('deleting the platform by its file or its label leaves all that is shared, until uninstall lifts the guard', async () => {
  const shared = async () => {
    const objects = await Promise.all([
      ...SHARED_CRDS.map((name) => api.get(Crds, { name })),
      ...SHARED_NAMESPACES.map((name) => api.get(Namespaces, { name })),
      scope.get(GameServerSets, 'arena'),
      scope.get(Pods, 'arena-0'),
    ]);
    return [await theirs(), objects.map(({ metadata }) => [metadata.name, metadata.uid, metadata.deletionTimestamp])];
  };
  const before = await shared();
  scope.expectRightsToGo();
  // Later files expect the CRDs that are only ours.
  scope.atEnd(() => installCrds());

  const byFile = await attempt('kubectl', ['delete', '--wait=false', '-f', '-'], { input: platformYaml(props) });
  expect(await shared()).toEqual(before);
  expect(refusals(byFile)).toEqual(refusalOfEachShared(/shardkit.uninstall/));

  await eventually(async () => expect(await platformPods()).toEqual([]));
  expect(refusals(await deleteByLabel())).toEqual(refusalOfEachShared(WITHOUT_MANAGER));
  await kubectl(['delete', '--dry-run=server', `namespace/${scope.namespace}`]);
  await kubectl(['delete', '--dry-run=server', '-n', KEDA.namespace, 'serviceaccount/default']);

  expect(await operate(['uninstall', '--yes'])).toMatchObject({ code: 0 });
  expect(await api.find(ValidatingWebhooks, { name: CRD_GUARD })).toBeUndefined();
  // Nothing that is shared has the platform's label any more.
  expect(await deleteByLabel()).toMatchObject({ code: 0 });
  expect(await shared()).toEqual(before);
  await scope.apply(podManifest('third-bystander'));
});

test('uninstall gets past a guard that is out of date, and goes on guarding the sets that are not shared', async () => {
  await installPlatform(props);
  await eventually(guardsShared);
  await kubectl(['delete', 'deployment,daemonset', '-A', '-l', OURS]);
  await eventually(async () => expect(await platformPods()).toEqual([]));
  for (const one of openKruiseGameObjects().filter(({ kind }) => /Deployment|WebhookConfiguration/.test(kind)))
    await api.delete(await api.resourceOf(one), one.metadata);

  expect(await operate(['uninstall', '--yes'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`cannot be deleted: ${crdNameOf(GameServerSets)}`),
  });

  expect(await guardsShared()).toBe(false);
  await expect(kubectl(['delete', '--dry-run=server', `crd/${crdNameOf(GameServerSets)}`])).rejects.toThrow(
    'delete-its-objects-first',
  );
});
