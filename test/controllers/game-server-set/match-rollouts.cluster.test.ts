import { GameServerSets } from '../../../lib/api/game-server-set';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { consistently, eventually, gameServerSetManifest, images, simulate, useScope } from '../../support';
import { clientOf, matchmakerOf } from '../../support/allocation';
import { gameSets } from '../../support/game-sets';

const scope = useScope();
const { make, settled, edit, tell } = gameSets(scope);
const NEW = images.busybox2;

const podsOf = (set: string) => scope.list(Pods, `game.kruise.io/owner-gss=${set}`);
const runsNew = ({ spec }: any) => spec.containers[0].image === NEW;
const hasUpdated = (set: string, updated: number, all: number) =>
  eventually(async () => {
    const pods = await podsOf(set);
    expect([pods.filter(runsNew).length, pods.length]).toEqual([updated, all]);
  });
const isServing = ({ metadata, status }: any) =>
  !metadata.deletionTimestamp &&
  status.conditions?.some(({ type, status }: any) => type === 'Ready' && status === 'True');

test('a canary of 1 in 5 gets a fifth of the matches, and a percentage follows the size of the set', async () => {
  const spec = { updateStrategy: { rollingUpdate: { partition: '80%' } }, shardkit: { minUptimeSeconds: 0 } };
  await make('canary', { replicas: 5, spec });
  await scope.apply(gameServerSetManifest('canary', { replicas: 5, spec, image: NEW }));
  await hasUpdated('canary', 1, 5);
  await settled('canary');
  const canary = (await podsOf('canary')).find(runsNew).metadata.name;
  const client = await clientOf(scope, await matchmakerOf(scope));
  let onCanary = 0;
  for (let round = 0; round < 40; round++) {
    const match = await client.allocate({ set: 'canary' });
    onCanary += Number(match.name === canary);
    await client.release(match);
  }
  expect(Math.abs(onCanary - 8)).toBeLessThanOrEqual(2);
  await edit('canary', { replicas: 10 });
  await hasUpdated('canary', 2, 10);
});

test.each(['ReCreate', 'InPlaceIfPossible'])(
  'maxSurge keeps every server on offer through a %s rollout, and spares a match',
  async (podUpdatePolicy) => {
    const set = podUpdatePolicy.toLowerCase();
    const spec = {
      updateStrategy: { rollingUpdate: { podUpdatePolicy } },
      shardkit: { maxSurge: 2, minUptimeSeconds: 0, protection: {} },
    };
    await make(set, { replicas: 5, spec });
    await tell(`${set}-4`, { opsState: 'Allocated' });
    const { uid } = (await scope.get(Pods, `${set}-4`)).metadata;
    const serving = new Map<string, boolean>();
    const counts: number[] = [];
    const note = (pod: any, gone: boolean) => {
      serving.set(pod.metadata.name, !gone && isServing(pod));
      counts.push([...serving.values()].filter(Boolean).length);
    };
    await scope.watch(Pods, note, `game.kruise.io/owner-gss=${set}`);
    await eventually(() => counts.at(-1) === 5);
    counts.length = 0;

    await scope.apply(gameServerSetManifest(set, { replicas: 5, spec, image: NEW }));
    await hasUpdated(set, 4, 5);
    await settled(set);
    expect([Math.min(...counts), Math.max(...counts)]).toEqual([5, 7]);
    expect((await scope.get(Pods, `${set}-4`)).metadata.uid).toBe(uid);
    expect((await scope.get(GameServerSets, set)).spec.replicas).toBe(5);
    await tell(`${set}-4`, { opsState: 'None' });
    await hasUpdated(set, 5, 5);
  },
);

test('under maxSurge a build that never gets ready takes no server away, and a rollback ends the surge', async () => {
  const spec = { shardkit: { maxSurge: 1, minUptimeSeconds: 0 } };
  const good = { replicas: 2, spec, podAnnotations: { [simulate.unready]: 'false' } };
  await make('stuck', good);
  await scope.apply(
    gameServerSetManifest('stuck', { replicas: 2, spec, image: NEW, podAnnotations: { [simulate.unready]: 'true' } }),
  );
  await hasUpdated('stuck', 1, 3);
  await consistently(async () => expect((await podsOf('stuck')).filter(isServing)).toHaveLength(2));
  await scope.apply(gameServerSetManifest('stuck', good));
  await hasUpdated('stuck', 0, 2);
  await settled('stuck');
});

test('a scale-down of an autoscaled set empties the nodes that have no match', async () => {
  await scope.addNodes(3);
  const autoscaling = { idle: 9, max: 9, settleSeconds: 0 };
  await make('packed', { pool: scope.pool, spec: { shardkit: { autoscaling } } });
  const pods = await podsOf('packed');
  const [{ metadata, spec }] = pods;
  const beside = pods.filter((pod) => pod.spec.nodeName === spec.nodeName).length;
  expect(beside).toBeLessThan(9);
  await tell(metadata.name, { opsState: 'Allocated' });
  await edit('packed', { shardkit: { autoscaling: { max: beside } } });
  await eventually(async () =>
    expect((await podsOf('packed')).map((pod) => pod.spec.nodeName)).toEqual(Array(beside).fill(spec.nodeName)),
  );
});

test('a canary that is left alone by a scale-down is not promoted', async () => {
  const spec = { updateStrategy: { rollingUpdate: { partition: '80%' } }, shardkit: { minUptimeSeconds: 0 } };
  await make('alone', { replicas: 3, spec });
  await scope.apply(gameServerSetManifest('alone', { replicas: 3, spec, image: NEW }));
  await hasUpdated('alone', 1, 3);
  await settled('alone');
  await tell((await podsOf('alone')).find(runsNew).metadata.name, { opsState: 'Allocated' });
  for (const replicas of [1, 0, 3]) {
    await edit('alone', { replicas });
    await hasUpdated('alone', Math.min(replicas, 1), replicas);
    await settled('alone');
  }
});

test('under maxSurge a restart keeps its id, and placement Pack reaches new pods only', async () => {
  const spec = { updateStrategy: { rollingUpdate: { maxUnavailable: 0 } }, shardkit: { maxSurge: 1 } };
  await make('restart', { replicas: 3, spec });
  await edit('restart', { shardkit: { placement: 'Pack' } });
  await settled('restart');
  const { metadata } = await scope.get(Pods, 'restart-1');
  await scope.patch(Pods, 'restart-1', { metadata: { labels: { 'apps.kruise.io/specified-delete': 'true' } } });
  await eventually(async () => expect((await scope.get(Pods, 'restart-1')).metadata.uid).not.toBe(metadata.uid));
  await settled('restart');
  expect((await podsOf('restart')).map((pod) => [pod.metadata.name, !!pod.spec.affinity?.podAffinity])).toEqual([
    ['restart-0', false],
    ['restart-1', true],
    ['restart-2', false],
  ]);
});
