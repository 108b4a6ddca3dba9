import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { findCondition } from '../../../lib/api/kubernetes/conditions';
import { Events, Nodes, Pods } from '../../../lib/api/kubernetes/resources';
import { StatefulSets } from '../../../lib/api/stateful-set';
import {
  api,
  attempt,
  auditMark,
  consistently,
  eventually,
  expectKstatus,
  gameServerSetManifest,
  hostPortNetwork,
  images,
  simulate,
  statefulSetManifest,
  useScope,
} from '../../support';
import { gameSets } from '../../support/game-sets';

const G = 'game.kruise.io/';
const scope = useScope();
const { ids, make, edit, tell, settled, workload } = gameSets(scope);
const pod = (name) => scope.get(Pods, name);
const server = (name) => scope.get(GameServers, name);
const set = (name) => scope.get(GameServerSets, name);
const conditionOf = async (name, type) => findCondition<any>((await server(name)).status?.conditions, type);
const eventsOn = async (kind, name) =>
  (await scope.list(Events))
    .filter(({ involvedObject }) => involvedObject.kind === kind && involvedObject.name === name)
    .map(({ type, reason, message }) => `${type} ${reason}: ${message}`);

async function replacePod(name) {
  const { uid } = (await pod(name)).metadata;
  await scope.delete(Pods, name);
  return eventually(async () => {
    const [next, { status }] = await Promise.all([pod(name), server(name)]);
    expect(next.metadata.uid).not.toBe(uid);
    expect(status).toMatchObject({ currentState: 'Ready', podStatus: { podIP: next.status.podIP } });
    return next;
  });
}

test.concurrent('a set makes its workload, pods and servers, and deleting it removes them', async () => {
  const labels = [];
  await scope.watch(Pods, ({ metadata }) => labels.push(metadata.labels), `${G}owner-gss=basic`);
  const updateStrategy = { rollingUpdate: { partition: 1 } };
  await make('basic', {
    replicas: 2,
    podLabels: { team: 'red' },
    spec: { network: hostPortNetwork(), updateStrategy },
  });

  expect((await workload('basic')).spec).toMatchObject({
    serviceName: 'basic',
    podManagementPolicy: 'Parallel',
    updateStrategy: { rollingUpdate: { partition: 1, unorderedUpdate: {} } },
    template: {
      metadata: { annotations: { [`${G}network-conf`]: '[{"name":"ContainerPorts","value":"game:8303/UDP"}]' } },
    },
  });
  expect(labels[0]).toMatchObject({
    [`${G}gs-state`]: 'Creating',
    [`${G}gs-opsState`]: 'None',
    [`${G}gs-delete-priority`]: '0',
  });
  const { metadata, spec } = await pod('basic-1');
  expect(await server('basic-1')).toMatchObject({
    metadata: { labels: { team: 'red', [`${G}node-name`]: spec.nodeName }, ownerReferences: [{ uid: metadata.uid }] },
    spec: { opsState: 'None', updatePriority: 0, deletionPriority: 0, networkDisabled: false },
    status: {
      desiredState: 'Ready',
      updatePriority: '0',
      conditions: ['PodNormal', 'NodeNormal', 'PersistentVolumeNormal'].map((type) => ({ type, status: 'True' })),
      networkStatus: {
        currentNetworkState: 'Ready',
        externalAddresses: [{ ports: [{ port: spec.containers[0].ports[0].hostPort }] }],
      },
    },
  });
  expect(findCondition((await set('basic')).status.conditions, 'NetworkReady')).toMatchObject({ status: 'True' });
  expect(await eventsOn('GameServer', 'basic-1')).toEqual([]);

  await scope.delete(GameServerSets, 'basic');
  await eventually(async () => {
    expect(await Promise.all([Pods, GameServers].map((kind) => scope.names(kind, `${G}owner-gss=basic`)))).toEqual([
      [],
      [],
    ]);
    expect(await scope.find(StatefulSets, 'basic')).toBeUndefined();
  });
});

test.concurrent('edits of a GameServer reach its pod, and deleting the GameServer leaves the pod', async () => {
  await make('sync', { replicas: 1, podLabels: { 'gs-sync/map': 'dust' } });
  const { uid } = (await pod('sync-0')).metadata;
  await scope.patch(GameServers, 'sync-0', {
    metadata: { labels: { 'gs-sync/map': 'ice', private: 'x' }, annotations: { 'gs-sync/motd': '"hi" $(id)\n' } },
    spec: { opsState: 'Maintaining', updatePriority: '7', deletionPriority: -3 },
  });
  await eventually(async () => {
    expect((await pod('sync-0')).metadata).toMatchObject({
      labels: { 'gs-sync/map': 'ice', [`${G}gs-opsState`]: 'Maintaining', [`${G}gs-update-priority`]: '7' },
      annotations: { 'gs-sync/motd': '"hi" $(id)\n' },
    });
    expect((await server('sync-0')).status).toMatchObject({ updatePriority: '7', deletionPriority: '-3' });
    expect((await set('sync')).status.maintainingReplicas).toBe(1);
    expect(await eventsOn('GameServer', 'sync-0')).toEqual(
      expect.arrayContaining([
        'Warning GsStateChanged: OpsState turn from None to Maintaining ',
        expect.stringMatching(/^Warning InvalidDeletionPriority: spec.deletionPriority -3/),
      ]),
    );
  });
  expect((await pod('sync-0')).metadata.labels).not.toHaveProperty('private');

  await scope.patch(Pods, 'sync-0', { metadata: { labels: { [`${G}gs-opsState`]: 'None' } } });
  await eventually(async () => expect((await pod('sync-0')).metadata.labels[`${G}gs-opsState`]).toBe('Maintaining'));

  await scope.delete(GameServers, 'sync-0');
  await eventually(async () => {
    const { metadata } = await pod('sync-0');
    expect(metadata).toMatchObject({ uid, labels: { [`${G}gs-opsState`]: 'None', 'gs-sync/map': 'dust' } });
    expect(metadata.annotations).not.toHaveProperty(['gs-sync/motd']);
  });
});

test.concurrent('the reclaim policy decides what a new pod inherits, and can be changed', async () => {
  await make('keep', { replicas: 2 });
  const edits = { opsState: 'Allocated', containers: [{ name: 'game', resources: { requests: { cpu: '30m' } } }] };
  await tell('keep-0', edits);
  expect((await replacePod('keep-0')).metadata.labels[`${G}gs-opsState`]).toBe('None');

  await edit('keep', { gameServerTemplate: { reclaimPolicy: 'Delete' } });
  await eventually(async () =>
    expect((await server('keep-0')).metadata.ownerReferences).toMatchObject([{ kind: 'GameServerSet' }]),
  );
  const { uid } = (await tell('keep-0', edits)).metadata;
  await eventually(async () => expect((await pod('keep-0')).metadata.labels[`${G}gs-opsState`]).toBe('Allocated'));
  const next = await replacePod('keep-0');
  expect(next.metadata.labels[`${G}gs-opsState`]).toBe('Allocated');
  expect(next.spec.containers[0].resources.requests).toEqual({ cpu: '30m' });

  await edit('keep', { shardkit: { heldIds: [0] } });
  await eventually(async () => {
    expect(await ids('keep')).toEqual([1]);
    expect(await server('keep-0')).toMatchObject({ metadata: { uid }, status: { currentState: 'Creating' } });
    expectKstatus(await set('keep'), 'ready');
  });
  await edit('keep', { replicas: 0 });
  await settled('keep', []);
});

test.concurrent('an image override restarts one server at once, and an update leaves it alone', async () => {
  const updateStrategy = { rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible' } };
  await make('pin', { replicas: 2, spec: { updateStrategy } });
  const seen = new Set();
  await scope.watch(Pods, ({ metadata, spec }) => metadata.name === 'pin-0' && seen.add(spec.containers[0].image));
  const imageOf = async (name) => (await pod(name)).spec.containers[0].image;
  await tell('pin-0', { containers: [{ name: 'game', image: 'example.com/mine:1' }] });
  await eventually(async () => expect(await imageOf('pin-0')).toBe('example.com/mine:1'));

  await scope.apply(
    gameServerSetManifest('pin', {
      replicas: 2,
      image: images.busybox2,
      podLabels: { map: 'new' },
      spec: { updateStrategy },
    }),
  );
  await settled('pin');
  expect(await imageOf('pin-1')).toBe(images.busybox2);
  expect([...seen]).toEqual([images.busybox1, 'example.com/mine:1']);
  expect((await server('pin-0')).metadata.labels.map).toBe('new');

  await tell('pin-1', { opsState: 'Allocated', containers: [{ name: 'game', image: ' padded ' }] });
  await eventually(async () => {
    expect(await eventsOn('GameServer', 'pin-1')).toContainEqual(
      expect.stringMatching(/^Warning FailedOverride: .*whitespace/),
    );
    expect((await pod('pin-1')).metadata.labels[`${G}gs-opsState`]).toBe('Allocated');
  });
});

// prettier-ignore
test.concurrent.each<any>([
  { error: 'a crash loop', name: 'crash', options: { real: true, container: { command: ['sh', '-c', 'exit 3'] } },
    type: 'PodNormal', cause: /CrashLoopBackOff.*ExitCode: 3/s },
  { error: 'a bad image', name: 'image', options: { real: true, image: `${images.busybox1}-none` },
    type: 'PodNormal', cause: /(ErrImagePull|ImagePullBackOff).*-none/s },
  { error: 'an unschedulable pod', name: 'nowhere', options: { pool: 'none' }, type: 'PodNormal', cause: /Unschedulable.*nodes are available/s },
  { error: 'a missing volume', name: 'volume', options: { podSpec: { volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'lost' } }] } },
    type: 'PersistentVolumeNormal', cause: /PersistentVolumeClaim Not Found.*lost/ },
])('$error is reported on the server and on the set', async ({ name, options, type, cause }) => {
  await scope.apply(gameServerSetManifest(name, { replicas: 1, ...options }));
  await eventually(async () => {
    const { status, reason, message } = await conditionOf(`${name}-0`, type);
    expect(status).toBe('False');
    expect(`${reason} ${message}`).toMatch(cause);
    expect(await eventsOn('GameServer', `${name}-0`)).toContainEqual(expect.stringMatching(cause));
  });
  await eventually(async () => expect(expectKstatus(await set(name), 'stalled').message).toContain(`${name}-0`));
  await scope.delete(GameServerSets, name);
});

test.concurrent('a lost node is reported on its servers', async () => {
  const [node] = await scope.addNodes(1);
  await make('lost', { replicas: 1, pool: scope.pool });
  await scope.steer(Pods, 'lost-0', simulate.terminating);
  await api.patch(Nodes, { name: node }, { metadata: { annotations: { [simulate.lost]: 'true' } } });
  await eventually(async () => {
    expect(await conditionOf('lost-0', 'NodeNormal')).toMatchObject({
      status: 'False',
      reason: expect.stringMatching(/^Ready:/),
    });
    expect((await server('lost-0')).status.currentState).toBe('NotReady');
  });
  await scope.delete(GameServerSets, 'lost', { propagationPolicy: 'Orphan' });
});

test.concurrent('an invalid set reports why, still scales, and recovers', async () => {
  await make('bad', { replicas: 1 });
  await edit('bad', { replicas: 2, gameServerTemplate: { spec: { containers: [{ name: 'game' }] } } });
  const message = 'spec.gameServerTemplate.spec.containers[0].image: is required';
  await eventually(async () => {
    expect(expectKstatus(await set('bad'), 'stalled')).toMatchObject({ reason: 'InvalidSpec', message });
    expect(await eventsOn('GameServerSet', 'bad')).toContain(`Warning InvalidSpec: ${message}`);
    expect(await ids('bad')).toEqual([0, 1]);
  });
  await edit('bad', { replicas: 1, reserveGameServerIds: ['9-5'] });
  await eventually(async () => expect(expectKstatus(await set('bad'), 'stalled').message).toContain('write "5-9"'));
  expect((await workload('bad')).spec.replicas).toBe(2);
  await edit('bad', { reserveGameServerIds: null });
  await make('bad', { replicas: 1 });
});

test.concurrent('a set never takes over a foreign workload of its name, and undoes edits to its own', async () => {
  await scope.apply(statefulSetManifest('taken', { replicas: 0 }));
  await scope.apply(gameServerSetManifest('taken', { replicas: 1 }));
  await eventually(async () => expect(expectKstatus(await set('taken'), 'stalled').reason).toBe('NameTaken'));
  await scope.delete(StatefulSets, 'taken');
  await settled('taken', [0]);

  await scope.patch(StatefulSets, 'taken', { spec: { lifecycle: { preNormal: {} } } });
  await edit('taken', { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } });
  await eventually(async () => {
    const { spec } = await workload('taken');
    expect([spec.lifecycle, spec.persistentVolumeClaimRetentionPolicy.whenDeleted]).toEqual([undefined, 'Delete']);
  });
});

test.concurrent('kubectl wait ends for a canary, which is Ready but not RolledOut', async () => {
  const spec = { updateStrategy: { rollingUpdate: { partition: 2 } } };
  await make('canary', { replicas: 3, spec });
  await tell('canary-0', { updatePriority: 9 });
  await eventually(async () => expect((await server('canary-0')).status.updatePriority).toBe('9'));
  await scope.apply(gameServerSetManifest('canary', { replicas: 3, spec, image: images.busybox2 }));
  await scope.kubectl(['wait', '--for=condition=Ready', 'gss/canary', '--timeout=60s']);
  const { status } = await set('canary');
  expect(status).toMatchObject({ updatedReadyReplicas: 1, readyReplicas: 3 });
  expect(findCondition(status.conditions, 'RolledOut')).toMatchObject({ status: 'False' });
  expect((await pod('canary-0')).spec.containers[0].image).toBe(images.busybox2);
});

describe('once all has settled', () => {
  test("the metrics match OpenKruiseGame's, and are removed with their objects", async () => {
    await make('metered', { replicas: 2, spec: { network: hostPortNetwork() } });
    await tell('metered-1', { opsState: 'Allocated', deletionPriority: 4 });
    const of = `gsName="metered-1",gsNs="${scope.namespace}"`;
    const text = await eventually(async () => {
      const text = await scope.game.metrics();
      expect(text).toContain(`okg_gameserver_deletion_priority{${of}} 4\n`);
      return text;
    });
    expect(text).toContain(
      `okg_gameservers_opsState_count{opsState="Allocated",gssName="metered",namespace="${scope.namespace}"} 1\n`,
    );
    expect(text).toContain(
      `okg_gameserversets_replicas_count{gssName="metered",gssNs="${scope.namespace}",gsStatus="ready"} 2\n`,
    );
    expect(text).toContain(`okg_gameserver_ready_duration_seconds{${of},gssName="metered"} `);
    expect(text).toContain(`okg_gameserver_network_ready_duration_seconds{${of},gssName="metered"} `);
    expect(text).toMatch(/^okg_gameservers_state_count\{state="Ready"\} [1-9]/m);
    expect(text).toMatch(/^okg_gameservers_total [1-9]/m);

    // promtool dislikes the case and the suffixes of OpenKruiseGame's names, which dashboards depend on.
    const { stderr, stdout } = await attempt('promtool', ['check', 'metrics'], { input: text });
    const remarks = `${stdout}${stderr}`.split('\n').filter(Boolean);
    expect(remarks.filter((line) => !/^okg_\w+ .*(camelCase|"_count" suffix)/.test(line))).toEqual([]);

    await scope.delete(GameServerSets, 'metered');
    await eventually(async () => expect(await scope.game.metrics()).not.toContain('metered'));
  });

  test('restarted managers write nothing to servers, pods or sets', async () => {
    await make('rest', { replicas: 3, podLabels: { 'gs-sync/a': 'b' }, spec: { network: hostPortNetwork() } });
    // Addresses may follow Ready.
    await scope.kubectl(['wait', '--for=condition=NetworkReady', 'gss/rest', '--timeout=60s']);
    let mark;
    await scope.crashAndRestart('game', () =>
      scope.crashAndRestart('workload', () => {
        mark = auditMark();
      }),
    );
    await make('later', { replicas: 1 });
    await consistently(() =>
      expect(scope.writes(mark).filter(({ objectRef }) => /^rest/.test(objectRef?.name ?? ''))).toEqual([]),
    );
  });
});
