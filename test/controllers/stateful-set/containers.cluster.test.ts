import { GameServerSets } from '../../../lib/api/game-server-set';
import { Annotation, Label } from '../../../lib/api/game-server/keys';
import { Claims, Pods } from '../../../lib/api/kubernetes/resources';
import { eventually, expectKstatus, gameServerSetManifest, images, useScope } from '../../support';
import { gameSets } from '../../support/game-sets';
import { claimTemplate, conditionOf, statefulSet } from '../../support/stateful-sets';

// Tests updates and volumes on the real node, with a kubelet and containerd.

const scope = useScope();
const games = gameSets(scope);
const inPlace = { podUpdatePolicy: 'InPlaceIfPossible' };
const volumeMounts = [{ name: 'world', mountPath: '/world' }];

const shell = async (pod: string, script: string, container = 'game') =>
  (await scope.kubectl(['exec', pod, '-c', container, '--', 'sh', '-c', script])).trim();
const restarts = ({ status }: any) =>
  Object.fromEntries(status.containerStatuses.map(({ name, restartCount }: any) => [name, restartCount]));
const identity = ({ metadata, spec, status }: any) => [metadata.uid, spec.nodeName, status.podIP];

test.concurrent(
  'in place: the pod, its address and its files stay, and only the changed container restarts',
  async () => {
    const running = (image: string) => ({
      containers: [
        { name: 'voice', image: images.busybox1 },
        { name: 'game', image, volumeMounts },
      ],
      volumes: [{ name: 'world', emptyDir: {} }],
    });
    const rollingUpdate = { ...inPlace, inPlaceUpdateStrategy: { gracePeriodSeconds: 3 } };
    const set = statefulSet(scope, 'swap', {
      real: true,
      replicas: 1,
      podSpec: running(images.busybox1),
      rollingUpdate,
    });
    await set.settle();
    const before = await set.pod(0);
    await shell('swap-0', 'echo castle > /world/save');

    const seenAt: Record<string, number> = {};
    await set.watch(({ spec, status }) => {
      if (conditionOf(status, 'Ready')?.status === 'False') seenAt.unready ??= Date.now();
      if (spec.containers[1].image === images.busybox2) seenAt.swapped ??= Date.now();
    });
    await set.settle({ podSpec: running(images.busybox2) });
    const after = await set.pod(0);
    expect(identity(after)).toEqual(identity(before));
    expect(restarts(after)).toEqual({ game: 1, voice: 0 });
    expect(await shell('swap-0', 'echo $VERSION $(cat /world/save)')).toBe('2 castle');
    expect(seenAt.swapped! - seenAt.unready!).toBeGreaterThan(2500);
    expect(after.metadata.annotations[Annotation.inPlaceGrace]).toBeUndefined();

    delete seenAt.unready;
    await set.settle({ podLabels: { season: 'winter' } });
    const relabelled = await set.pod(0);
    expect([relabelled.metadata.labels.season, restarts(relabelled), seenAt.unready]).toEqual([
      'winter',
      { game: 1, voice: 0 },
      undefined,
    ]);
  },
);

test.concurrent('a new tag on the same digest completes, once the container has been replaced', async () => {
  const set = statefulSet(scope, 'retag', { real: true, replicas: 1, rollingUpdate: inPlace });
  await set.settle();
  const before = await set.pod(0);
  const status = await set.settle({ image: images.busybox1Again });
  const after = await set.pod(0);
  expect(after.status.containerStatuses[0].imageID).toBe(before.status.containerStatuses[0].imageID);
  expect([identity(after), restarts(after)]).toEqual([identity(before), { game: 1 }]);
  expect(conditionOf(status, 'RolledOut').status).toBe('True');
});

test.concurrent('a resize keeps the container, and one that the node cannot fit makes a new pod', async () => {
  const sized = (cpu: string) => ({ container: { resources: { requests: { cpu } } } });
  const set = statefulSet(scope, 'resize', { real: true, replicas: 1, rollingUpdate: inPlace, ...sized('10m') });
  await set.settle();
  const before = await set.pod(0);
  await set.settle(sized('20m'));
  const after = await set.pod(0);
  expect(after.spec.containers[0].resources.requests.cpu).toBe('20m');
  // Clusters before 1.33 refuse to resize, and the pod is recreated.
  const resizes = before.status.containerStatuses[0].resources !== undefined;
  expect([after.metadata.uid === before.metadata.uid, restarts(after)]).toEqual([resizes, { game: 0 }]);

  await set.apply(sized('4000'));
  await eventually(async () => expect((await set.pod(0)).metadata.uid).not.toBe(after.metadata.uid));
  await set.settle(sized('10m'));
});

const CURES = [
  { cure: 'fix', broken: 'busybox:absent', reason: 'BadImage', image: images.busybox1Again },
  { cure: 'rollback', broken: images.busybox2, reason: 'CrashLoop', image: images.busybox1 },
];

test.concurrent.each(
  ['InPlaceIfPossible', 'ReCreate'].flatMap((podUpdatePolicy) => CURES.map((row) => ({ podUpdatePolicy, ...row }))),
)(
  '$podUpdatePolicy: a $reason stalls the rollout at one server, and a $cure resumes it',
  async ({ podUpdatePolicy, cure, broken, reason, image }) => {
    const name = `${podUpdatePolicy.toLowerCase()}-${cure}`;
    const container = {
      args: ['sh', '-c', '[ $VERSION = 1 ] || exit 7; trap exit TERM; sleep infinity & wait'],
      // Without a probe, a container that is about to crash is Ready for as long as the kubelet takes to notice.
      readinessProbe:
        reason === 'CrashLoop'
          ? { exec: { command: ['sh', '-c', '[ $VERSION = 1 ]'] }, periodSeconds: 3, timeoutSeconds: 10 }
          : undefined,
    };
    const spec = { updateStrategy: { rollingUpdate: { podUpdatePolicy } } };
    const deploy = (image: string) =>
      scope.apply(gameServerSetManifest(name, { real: true, replicas: 2, image, container, spec }));
    await deploy(images.busybox1);
    await games.settled(name);
    const original = await scope.get(Pods, `${name}-0`);

    await deploy(broken);
    await eventually(async () => {
      const cause = expectKstatus(await scope.get(GameServerSets, name), 'stalled');
      expect(cause).toMatchObject({ reason, message: expect.stringContaining(`pod ${name}-1 `) });
    });
    const untouched = await scope.get(Pods, `${name}-0`);
    expect([identity(untouched), restarts(untouched)]).toEqual([identity(original), { game: 0 }]);

    const stalls: unknown[] = [];
    const { generation } = (await deploy(image)).metadata;
    await scope.watch(GameServerSets, ({ metadata, status }) => {
      const stalled = conditionOf(status, 'Stalled');
      if (metadata.name === name && stalled?.observedGeneration === generation) stalls.push(stalled.message);
    });
    await games.settled(name);
    const pods = await scope.list(Pods, `${Label.ownerSet}=${name}`);
    expect(pods.map(({ spec }) => spec.containers[0].image)).toEqual([image, image]);
    expect(stalls).toEqual([]);
  },
);

test.concurrent(
  "a server's world survives a recreation, an eviction, scaling down and up, and being held",
  async () => {
    const template = { volumeClaimTemplates: [claimTemplate()] };
    const deploy = async (replicas: number, image: string, heldIds?: number[]) => {
      const options = { real: true, replicas, image, container: { volumeMounts }, template };
      await scope.apply(gameServerSetManifest('world', { ...options, spec: { shardkit: heldIds && { heldIds } } }));
      await eventually(async () => expectKstatus(await scope.get(GameServerSets, 'world'), 'ready'));
    };
    const uids = new Set<string>();
    const visit = async (entry: string) => {
      await games.settled('world');
      uids.add((await scope.get(Pods, 'world-0')).metadata.uid);
      return shell('world-0', `echo ${entry} >> /world/log; cat /world/log`);
    };

    await deploy(1, images.busybox1);
    await visit('built');
    await deploy(1, images.busybox2);
    await visit('updated');
    await scope.evict('world-0');
    await eventually(async () => !uids.has((await scope.get(Pods, 'world-0')).metadata.uid));
    await visit('evicted');
    await deploy(0, images.busybox2);
    await deploy(1, images.busybox2);
    await visit('scaled');
    await deploy(1, images.busybox2, [0]);
    expect([await games.ids('world'), await scope.names(Claims)]).toEqual([[], ['world-world-0']]);
    await deploy(1, images.busybox2);
    expect((await visit('held')).split('\n')).toEqual(['built', 'updated', 'evicted', 'scaled', 'held']);
    expect(uids.size).toBe(5);
  },
);
