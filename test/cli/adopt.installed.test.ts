// The tests run in order: the CLI on an OpenKruiseGame install, adoption, running beside OpenKruise, and the rollback.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { AdvancedStatefulSet, HubAgent, ImagePullJob } from '../../lib';
import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { ImagePullJobs } from '../../lib/api/image-pull/image-pull-job';
import { KINDS } from '../../lib/api/kinds';
import { findCondition } from '../../lib/api/kubernetes/conditions';
import {
  Claims,
  Deployments,
  Events,
  Namespaces,
  Pods,
  Secrets,
  Services,
  ValidatingWebhooks,
} from '../../lib/api/kubernetes/resources';
import { PortClaims } from '../../lib/api/network/port-claim';
import { BESIDE_OPENKRUISE, servedIn } from '../../lib/api/platform/install-mode';
import { CRD_GUARD } from '../../lib/api/platform/workload-manager';
import { PodProbeMarkers } from '../../lib/api/probes/pod-probe-marker';
import { crdNameOf } from '../../lib/api/schema/crd';
import { StatefulSets } from '../../lib/api/stateful-set';
import { connect } from '../../lib/runtime/kube/kubeconfig';
import {
  api,
  auditLog,
  auditMark,
  cluster,
  consistently,
  eventually,
  expectKstatus,
  images,
  kubectl,
  projectRoot,
  removePlatform,
  requestKind,
  run,
  statefulSetManifest,
  usePlatform,
} from '../support';
import { synthesisedIn } from '../support/agents';
import { startApiProxy } from '../support/api-proxy';
import { Crds } from '../support/crds';
import { startDashboard } from '../support/local-dashboard';
import { installOpenKruise, installOpenKruiseGame, openKruiseObjects, removeOpenKruise } from '../support/openkruise';
import { balancedObjects, heldObjects, recordedObjects, recreate } from '../support/openkruise-game';
import { operate, operateForJson } from '../support/operations';
import { SHARDKIT } from '../support/shardkit';
import { platformYaml } from '../support/synthesised';

const scope = usePlatform({ install: false });
const here = ['-n', scope.namespace];
const OurStatefulSets = servedIn(BESIDE_OPENKRUISE, StatefulSets);
const THEIR_MANAGER = { namespace: 'kruise-game-system', name: 'kruise-game-controller-manager' };
const IN_PLACE_STATE = 'apps.kruise.io/inplace-update-state';
const FROM_TEMPLATE = 'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes';
const SETS = ['arena', 'edge', 'realm', 'solo'];
const single = { gameManager: { replicas: 1 }, workloadManager: { replicas: 1 } };
const input = platformYaml({ besideOpenKruise: true, ...single });

const adopt = (...flags: string[]) => operate(['adopt', '-', '--timeout=100s', ...flags], { input });
const writesSince = (since: number) => auditLog({ since, mentioning: '"userAgent":"shardkit"' }).map(requestKind);

const declared = (edit: (set: any) => void = () => {}) =>
  recordedObjects()
    .filter(({ kind }) => kind === 'GameServerSet')
    .map(({ apiVersion, kind, metadata: { name }, spec }) => ({ apiVersion, kind, metadata: { name }, spec }))
    .map((set) => (edit(set), set));

const plan = (input: object[]) => operateForJson(['plan', '--live', '-', ...here], { input });

/** The state that players and matchmakers would notice. */
async function games() {
  const [pods, servers, services, claims] = await Promise.all(
    [Pods, GameServers, Services, Claims].map((kind) => scope.list(kind)),
  );
  const byName = (objects: any[], facts: (object: any) => unknown) =>
    Object.fromEntries(objects.map((object) => [object.metadata.name, [object.metadata.uid, facts(object)]]));
  return {
    pods: byName(pods, ({ metadata, spec, status }) => [
      metadata.deletionTimestamp,
      metadata.labels['controller-revision-hash'],
      metadata.labels['gs-sync/match'],
      spec.containers,
      status.containerStatuses[0].containerID,
    ]),
    servers: byName(servers, ({ metadata, spec }) => [spec, metadata.annotations[FROM_TEMPLATE]]),
    services: byName(services, ({ spec }) => spec),
    claims: byName(claims, ({ metadata }) => metadata.deletionTimestamp),
  };
}

/** Changes when anything of OpenKruise's is written. */
async function openKruise() {
  const crds = KINDS.filter(({ group }) => group === StatefulSets.group).map((kind) => ({ name: crdNameOf(kind) }));
  const stored = await Promise.all([
    ...openKruiseObjects().map(async (one) => api.get(await api.resourceOf(one), one.metadata)),
    ...crds.map((ref) => api.get(Crds, ref)),
    scope.get(StatefulSets, 'database'),
  ]);
  return stored.map(({ kind, metadata }) => [kind, metadata.name, metadata.generation ?? metadata.resourceVersion]);
}

let before: Awaited<ReturnType<typeof games>>;
let theirs: unknown;

beforeAll(async () => {
  await removePlatform();
  await api.delete(ValidatingWebhooks, { name: CRD_GUARD });
  // adopt acts on the whole cluster, where an earlier test file's namespace may still be terminating.
  await eventually(async () => expect(await api.list(GameServerSets)).toEqual([]));
  await Promise.all([installOpenKruise(), installOpenKruiseGame()]);
  await eventually(() => scope.apply(statefulSetManifest('database')));
  await recreate(scope, [...recordedObjects(), ...balancedObjects(), ...heldObjects()]);
  // An id gap left by scale-down, whose Fixed Service remains. Only OpenKruise's workload records it.
  await scope.patch(GameServerSets, 'edge', { spec: { replicas: 2 } });
  await scope.patch(StatefulSets, 'edge', { spec: { replicas: 2, reserveOrdinals: [0, 1] } });
  await Promise.all([scope.delete(Pods, 'edge-0'), scope.delete(GameServers, 'edge-0')]);
  await eventually(async () => !(await scope.find(Pods, 'edge-0')));
  // Edit what the probe's action and the template had set: neither may be applied again. One pod has a probe result for
  // its running container. The other has lost its result, as can happen when OpenKruise's PodProbeMarker is deleted.
  const now = new Date(Date.now() + 1000).toISOString().replace(/\.\d+/, '');
  const verdicts = { 'arena-0': { lastProbeTime: now, lastTransitionTime: now }, 'arena-2': { $patch: 'delete' } };
  for (const [name, verdict] of Object.entries(verdicts)) {
    await scope.patch(GameServers, name, {
      metadata: { annotations: { [FROM_TEMPLATE]: 'edited' } },
      spec: { deletionPriority: 9 },
    });
    const status = { conditions: [{ type: 'game.kruise.io/idle', ...verdict }] };
    await scope.patch(Pods, name, { status }, { subresource: 'status', type: 'strategic' });
  }
  [before, theirs] = [await games(), await openKruise()];
}, 240_000);

afterAll(async () => {
  await operate(['uninstall', '--yes']);
  await api.delete(ValidatingWebhooks, { name: CRD_GUARD });
  await removeOpenKruise();
  const { workloadNamespace, pullSecretNamespace, workloadGroup } = BESIDE_OPENKRUISE;
  for (const name of [workloadNamespace, pullSecretNamespace]) await api.delete(Namespaces, { name });
  const crds = KINDS.map((kind) => crdNameOf(servedIn(BESIDE_OPENKRUISE, kind)));
  await kubectl(['delete', 'crd', '--ignore-not-found', ...crds.filter((name) => name.endsWith(workloadGroup))]);
}, 180_000);

describe('on an OpenKruiseGame install', () => {
  test('plan --live sees the pods that run', async () => {
    expect((await plan(declared())).sets).toEqual([]);
    const input = declared(({ spec }) => {
      spec.gameServerTemplate.spec.containers[0].image = images.busybox2;
    });
    const { sets } = await plan(input);
    expect(sets.map(({ name, steps }: any) => [name, steps.map(({ action, ids }: any) => [action, ids])])).toEqual([
      ['arena', [['update', [0, 1, 2]]]],
      ['solo', [['update', [0]]]],
    ]);
  });

  test("status and why report OpenKruise's and OpenKruiseGame's managers as running, without a shardkit lease", async () => {
    const { platform } = await operateForJson(['status', ...here]);
    expect(platform).toEqual([
      { name: 'workload-manager', state: 'up', message: "OpenKruise's, 1 of 1 ready" },
      { name: 'game-manager', state: 'up', message: "OpenKruiseGame's, 1 of 1 ready" },
      { name: 'daemon', state: expect.stringMatching(/up|degraded/), message: expect.stringContaining("OpenKruise's") },
    ]);
    expect((await operate(['why', 'arena-0', ...here])).stdout).not.toMatch(/manager|no pod/);
    expect((await operate(['why', 'realm-3', ...here])).stdout).toContain('partition');
  });

  test('deploy refuses either platform, and names adopt', async () => {
    const mark = auditMark();
    for (const platform of [input, platformYaml()]) {
      const refused = { code: 1, stderr: expect.stringContaining('shardkit adopt') };
      expect(await operate(['deploy', '-'], { input: platform })).toMatchObject(refused);
    }
    expect(writesSince(mark)).toEqual([]);
  });
});

describe('adopt', () => {
  test('refuses the default platform, and asks before it acts', async () => {
    const mark = auditMark();
    expect(await operate(['adopt', '-', '--yes'], { input: platformYaml() })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--beside-openkruise'),
    });
    expect(await adopt()).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
    expect(writesSince(mark)).toEqual([]);
  });

  test('--dry-run lists every set, and writes nothing', async () => {
    const mark = auditMark();
    const { sets, differences } = await operateForJson(['adopt', '-', '--dry-run'], { input });
    expect(sets.map(({ name, servers, obstacles }: any) => [name, servers, obstacles])).toEqual([
      ['arena', 3, []],
      ['edge', 2, []],
      ['held', 1, []],
      ['realm', 3, []],
      ['solo', 1, []],
    ]);
    expect([differences, sets[0].differences, sets[3].differences]).toEqual([[], [], []]);
    expect(sets[1].differences).toContainEqual(expect.stringContaining('Service edge-0 will be rewritten'));
    expect(writesSince(mark)).toEqual([]);
  });

  test('--dry-run warns of the labels and annotations on a set that shardkit ignores', async () => {
    const [label, annotation] = ['policy.kruise.io/delete-protection', 'apps.kruise.io/image-predownload-parallelism'];
    const mark = (value: string | null) =>
      scope.patch(GameServerSets, 'arena', {
        metadata: { labels: { [label]: value }, annotations: { [annotation]: value } },
      });
    await mark('1');
    const { sets } = await operateForJson(['adopt', '-', '--dry-run'], { input }).finally(() => mark(null));
    expect(sets[0]).toMatchObject({
      obstacles: [],
      differences: [expect.stringContaining(label), expect.stringContaining(annotation)],
    });
  });

  test.each([
    {
      lacking: 'a network type',
      kind: GameServerSets,
      edit: { spec: { network: { networkType: 'AlibabaCloud-AutoNLBs-V3' } } },
      undo: { spec: { network: null } },
      says: 'AutoNLBs-V3',
    },
    {
      lacking: 'a field',
      kind: GameServerSets,
      edit: { spec: { fromTheFuture: true } },
      undo: { spec: { fromTheFuture: null } },
      says: 'spec.fromTheFuture',
    },
    {
      lacking: 'a template that its pods do not have',
      kind: GameServerSets,
      edit: { spec: { gameServerTemplate: { spec: { terminationGracePeriodSeconds: 99 } } } },
      undo: { spec: { gameServerTemplate: { spec: { terminationGracePeriodSeconds: null } } } },
      says: 'solo-0 would be updated',
    },
    {
      lacking: 'a pod that is between two batches of an update',
      kind: Pods,
      edit: { metadata: { annotations: { [IN_PLACE_STATE]: '{"nextContainerImages":{"game":"busybox:2"}}' } } },
      undo: { metadata: { annotations: { [IN_PLACE_STATE]: null } } },
      says: 'solo-0 is partway',
    },
    {
      lacking: 'a workload that may not be deleted',
      kind: StatefulSets,
      edit: { metadata: { labels: { 'policy.kruise.io/delete-protection': 'Always' } } },
      undo: { metadata: { labels: null } },
      says: 'remove the label first',
    },
  ])('stops before any change at a set with $lacking', async ({ kind, edit, undo, says }) => {
    const write = async (patch: object) => {
      if (kind === Pods) return scope.patch(Pods, 'solo-0', patch);
      const { metadata } = await scope.patch(kind, 'solo', patch);
      await scope.patch(
        kind,
        'solo',
        { status: { observedGeneration: metadata.generation } },
        { subresource: 'status' },
      );
    };
    await write(edit);
    const mark = auditMark();
    const outcome = await adopt('--yes');
    await write(undo);
    expect(outcome).toMatchObject({ code: 1, stdout: expect.stringContaining(says) });
    expect(writesSince(mark)).toEqual([]);
  });

  test('restarts nothing and keeps every port, even if interrupted before each write of the handover', async () => {
    const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
    scope.atEnd(proxy.close);
    const config = parse(readFileSync(cluster.kubeconfig, 'utf8'));
    config.clusters[0].cluster = { server: proxy.connection.server, 'insecure-skip-tls-verify': true };
    const kubeconfig = join(scope.dir, 'through-proxy');
    writeFileSync(kubeconfig, stringify(config));
    // All sets are handed over in the same way, so only one set's writes and one of the platform's are interrupted.
    const chosen = /\/(arena|realm-0|kruise-game-[a-z-]*(webhook|manager)|shardkit-retired-[a-z]*)(\/status)?(\?|$)/;
    const cut: string[] = [];
    proxy.intercept = ({ method, url }, response) => {
      const write = `${method} ${url!.split('?')[0]}`;
      if (method === 'GET' || !chosen.test(url!) || cut.includes(write)) return false;
      cut.push(write);
      response.writeHead(403).end('cut off');
      return true;
    };

    let outcome;
    for (let runs = 0; runs === cut.length; runs++) {
      outcome = await adopt('--yes', '--kubeconfig', kubeconfig);
      if (outcome.code !== 0) expect(outcome.stderr).toMatch(/cut off.*run shardkit adopt again/);
      expect(await games()).toMatchObject({ pods: before.pods, claims: before.claims });
      const last = outcome.code === 0 ? '' : cut.at(-1)!;
      // The CLI already treats the cluster as shardkit's, while OpenKruise's workloads still own the pods.
      if (last.includes('shardkit-retired')) expect((await plan(declared())).sets).toEqual([]);
      // OpenKruiseGame's manager is stopped, and a set that blocks adoption can still be edited.
      if (last.startsWith('PUT'))
        await eventually(() =>
          scope.patch(GameServerSets, 'solo', { spec: { replicas: 2 } }, { query: { dryRun: 'All' } }),
        );
    }
    expect(cut.length).toBeGreaterThanOrEqual(12);
    expect(outcome).toMatchObject({ code: 0, stdout: expect.stringContaining('To go back') });

    for (const name of SETS)
      await eventually(async () => expectKstatus(await scope.get(GameServerSets, name), 'ready'));
    await eventually(async () =>
      expectKstatus(await scope.get(servedIn(BESIDE_OPENKRUISE, PodProbeMarkers), 'arena'), 'ready'),
    );
    // The probe's initial delay has to pass before our daemon has verdicts of its own.
    for (const name of ['arena-0', 'arena-2']) {
      await eventually(
        async () =>
          findCondition((await scope.get(Pods, name)).status.conditions, 'game.kruise.io/idle')?.reason ===
          'ProbedWhileNone',
      );
    }
    await consistently(async () => expect(await games()).toEqual(before));
    const owners = (await scope.list(Pods)).map(({ metadata }) => metadata.ownerReferences[0].apiVersion);
    expect(new Set(owners)).toEqual(new Set(['apps.shardkit.dev/v1beta1']));
    expect(await scope.names(StatefulSets)).toEqual(['database']);
    expect(await scope.names(PodProbeMarkers)).toEqual([]);
    expect(await api.find(Deployments, THEIR_MANAGER)).toBeUndefined();
    const claims = (await api.list(PortClaims)).filter(({ spec }) => spec.namespace === scope.namespace);
    expect(claims.map(({ spec }) => [spec.server, spec.port]).sort()).toEqual([
      ['edge-2', 648],
      ['edge-3', 647],
    ]);

    for (const name of ['arena-1', 'realm-3']) {
      const [{ ip, ports }] = (await scope.get(GameServers, name)).status.networkStatus.externalAddresses;
      expect((await (await fetch(`http://${ip}:${ports[0].port}`)).text()).trim()).toBe(name);
    }
  }, 400_000);

  test('a second run changes nothing', async () => {
    expect(await adopt('--yes')).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/created|configured/) });
    expect(await games()).toEqual(before);
  });

  test('the partition still keeps the old revision, and an id that returns has its port', async () => {
    const imageOf = async (name: string) => (await scope.get(Pods, name)).spec.containers[0].image;
    await scope.delete(Pods, 'realm-3');
    await eventually(async () => (await scope.get(Pods, 'realm-3')).metadata.uid !== before.pods['realm-3'][0]);
    expect(await imageOf('realm-3')).toBe(images.busybox1);
    await scope.patch(GameServerSets, 'realm', { spec: { updateStrategy: { rollingUpdate: { partition: 1 } } } });
    await scope.patch(GameServerSets, 'edge', { spec: { replicas: 3 } });
    await eventually(async () => expect((await scope.get(GameServerSets, 'realm')).status.updatedReplicas).toBe(2));
    await eventually(async () => {
      expect((await api.list(PortClaims)).map(({ spec }) => `${spec.server} ${spec.port}`)).toContain('edge-0 650');
    });
    expect((await games()).services).toEqual(before.services);
  });
});

describe('beside OpenKruise', () => {
  test('workloads, pulls and the command line use our own group', async () => {
    const objects = synthesisedIn(scope.namespace, (chart) => {
      new AdvancedStatefulSet(chart, 'lobby', { image: images.busybox1, replicas: 1, besideOpenKruise: true });
      new ImagePullJob(chart, 'next', {
        name: 'next',
        image: images.busybox2,
        nodes: [cluster.nodeName],
        besideOpenKruise: true,
      });
    });
    expect(await operate(['deploy', '-'], { input: objects })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('lobby ready'),
    });
    await eventually(
      async () => (await scope.get(servedIn(BESIDE_OPENKRUISE, ImagePullJobs), 'next')).status?.succeeded === 1,
    );
    const { platform, sets } = await operateForJson(['status', ...here]);
    expect(platform.map(({ state }: any) => state)).toEqual(['up', 'up', 'up']);
    expect(sets.map(({ name }: any) => name).sort()).toEqual([...SETS, 'held'].sort());
    expect((await plan(objects)).sets).toEqual([]);
    expect(await operate(['allocate', 'arena', ...here])).toMatchObject({ code: 0 });
    await eventually(async () => {
      const events = await api.list(Events, { namespace: scope.namespace, fieldSelector: 'involvedObject.name=lobby' });
      expect(events.at(0).involvedObject.apiVersion).toBe('apps.shardkit.dev/v1beta1');
    });
  });

  test('our webhooks check our group', async () => {
    const bad = {
      ...statefulSetManifest('bad', { container: { name: 'Not_A_Name' } }),
      apiVersion: 'apps.shardkit.dev/v1beta1',
    };
    await expect(scope.apply(bad, { dryRun: 'All' })).rejects.toThrow('Not_A_Name');
    await expect(api.delete(Crds, { name: crdNameOf(OurStatefulSets) }, { dryRun: 'All' })).rejects.toThrow(
      'would delete every',
    );
  });

  test("the dashboard and a hub's agent find the workloads", async () => {
    const dashboard = await startDashboard(here);
    scope.atEnd(dashboard.stop);
    await eventually(async () => {
      const [{ cluster }] = (await dashboard.client.get('sets')).body.items;
      const { body } = await dashboard.client.get(`sets/${cluster}/${scope.namespace}/realm/revisions`);
      expect(JSON.stringify(body)).toMatch(/realm-64f5db9bdc.*realm-68787d6c6b/);
    });
    await dashboard.stop();

    const objects = synthesisedIn(scope.namespace, (chart) => {
      new HubAgent(chart, 'agent', {
        hubUrl: 'https://localhost:1',
        tokenSecret: 'token',
        namespaces: [scope.namespace],
      });
    });
    const mark = auditMark();
    for (const object of [
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'token' }, stringData: { token: 'x' } },
      ...objects,
    ])
      await scope.apply(object);
    await scope.kubectl(['rollout', 'status', 'deployments', '--timeout=60s']);
    const groups = auditLog({ since: mark, mentioning: `${scope.namespace}:shardkit-agent` })
      .filter(({ objectRef }) => objectRef?.resource === StatefulSets.plural)
      .map(({ objectRef }) => objectRef!.apiGroup);
    expect(new Set(groups)).toEqual(new Set([OurStatefulSets.group]));
    await scope.kubectl(['delete', 'deployments', '--all', '--cascade=foreground']);
  });

  test('deploy upgrades the platform, and refuses to drop besideOpenKruise', async () => {
    expect(await operate(['deploy', '-'], { input })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('0 created, 0 configured'),
    });
    expect(await operate(['deploy', '-'], { input: platformYaml() })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('besideOpenKruise'),
    });
  });

  test("nothing of OpenKruise's has been touched", async () => {
    expect(await openKruise()).toEqual(theirs);
  });
});

test('the rollback steps in the docs restore OpenKruiseGame, and restart nothing', async () => {
  for (const name of SETS) await eventually(async () => expectKstatus(await scope.get(GameServerSets, name), 'ready'));
  const running = await games();
  const manual = readFileSync(join(projectRoot, 'docs/differences.md'), 'utf8');
  const steps = /### Going back.*?```sh\n(.*?)```/s.exec(manual)![1];
  scope.expectRightsToGo();
  const script = `command=("$@"); shardkit() { "\${command[@]}" "$@" --yes; }\n${steps}`;
  await run('bash', ['-euo', 'pipefail', '-c', script, 'bash', process.execPath, ...SHARDKIT], { cwd: scope.dir });

  expect(await games()).toEqual(running);
  expect(await scope.names(StatefulSets)).toEqual([...SETS, 'database', 'held', 'lobby'].sort());
  expect((await scope.get(StatefulSets, 'realm')).spec.reserveOrdinals).toEqual([1]);
  await kubectl(['-n', THEIR_MANAGER.namespace, 'rollout', 'status', `deployment/${THEIR_MANAGER.name}`]);
  await eventually(() => scope.patch(Pods, 'arena-0', { metadata: { labels: { through: 'their-webhook' } } }));
  const { platform } = await operateForJson(['status', ...here]);
  expect(platform[1]).toMatchObject({ state: 'up', message: expect.stringContaining('OpenKruiseGame') });
}, 240_000);

test("adopt finishes and saves OpenKruiseGame's webhooks if its manager was deleted by hand", async () => {
  const saved = { namespace: THEIR_MANAGER.namespace, name: 'shardkit-retired-openkruisegame' };
  await Promise.all([api.delete(Secrets, saved), scope.delete(StatefulSets, 'lobby')]);
  await kubectl(['-n', THEIR_MANAGER.namespace, 'delete', 'deployment', THEIR_MANAGER.name, '--cascade=foreground']);
  const running = await games();
  expect(await adopt('--yes')).toMatchObject({ code: 0, stdout: expect.stringContaining('To go back') });
  expect(Buffer.from((await api.get(Secrets, saved)).data.manifests, 'base64').toString()).toContain('"DELETE"');
  for (const name of SETS) await eventually(async () => expectKstatus(await scope.get(GameServerSets, name), 'ready'));
  expect(await games()).toEqual(running);
}, 240_000);
