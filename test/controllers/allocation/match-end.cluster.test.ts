// Uses real containers. Each start of a game appends a line, with the map that it read, to a file on the node.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { eventually, gameServerSetManifest, images, useScope } from '../../support';
import { clientOf, matchmakerOf } from '../../support/allocation';
import { claimSpec } from '../../support/claims';
import { podTools } from '../../support/daemon';
import { gameSets } from '../../support/game-sets';

const scope = useScope();
const { make, tell, settled } = gameSets(scope);
const { sh, events, container } = podTools(scope);
let token: string;
beforeAll(async () => {
  token = await matchmakerOf(scope);
});

const GAME = `echo "start $(grep -o dust /etc/shardkit/labels)" >>/out/starts; trap exit TERM
  until [ -s /tmp/exit ]; do sleep 0.2; done; echo "the last word" >/dev/termination-log; exit $(cat /tmp/exit)`;

async function open(set: string, more: any = {}) {
  const path = join(scope.dir, set);
  mkdirSync(path);
  await make(set, {
    real: true,
    replicas: 1,
    container: { command: ['sh', '-c', GAME], volumeMounts: [{ name: 'out', mountPath: '/out' }] },
    podSpec: { volumes: [{ name: 'out', hostPath: { path } }] },
    ...more,
  });
  const name = `${set}-0`;
  const podUid = async () => (await scope.get(Pods, name)).metadata.uid;
  const client = await clientOf(scope, token);
  return {
    name,
    client,
    podUid,
    allocate: async () => {
      const match = await client.allocate({ set, labels: { map: 'dust' }, waitSeconds: 60 });
      await eventually(() => sh(name, 'grep dust /etc/shardkit/labels'), { timeoutMs: 150_000 });
      return match;
    },
    // The container may end before the command does.
    exit: (code: number) => sh(name, `(sleep 0.5; echo ${code} >/tmp/exit) >/dev/null 2>&1 &`),
    starts: () => readFileSync(join(path, 'starts'), 'utf8').trim().split(/\s*\n/),
    opsState: async () => (await scope.get(GameServers, name)).spec.opsState,
    replaced: async (uid: string) => {
      await eventually(async () => (await podUid()) !== uid);
      await settled(set);
    },
  };
}

test.concurrent.each(['Cascade', 'Delete'])(
  'each exit ends its allocation and yields a new allocatable pod, with no replay and no back-off (%s)',
  async (reclaimPolicy) => {
    const set = `rounds-${reclaimPolicy.toLowerCase()}`;
    const game = await open(set, { template: { reclaimPolicy } });
    const seen = new Set<string>();
    await scope.watch(GameServerSets, ({ metadata, status }) => {
      if (metadata.name === set) for (const { type } of status.conditions) seen.add(type);
    });
    for (const code of [0, 0, 137, 0]) {
      const [match, uid] = [await game.allocate(), await game.podUid()];
      await game.exit(code);
      await game.replaced(uid);
      expect([await game.opsState(), (await container(game.name)).restartCount]).toEqual(['None', 0]);
      await expect(game.client.confirm(match)).rejects.toMatchObject({ reason: 'NotFound' });
    }
    await eventually(() => expect(game.starts()).toEqual(Array(5).fill('start')));
    expect(seen).not.toContain('Stalled');
    await eventually(async () => {
      const crashes = (await events(game.name)).filter((event) => event.startsWith('GameCrashed'));
      expect(crashes).toEqual([expect.stringMatching(/code 137 .*the last word/)]);
    });
  },
  360_000,
);

test.concurrent("a crash ends a script's allocation too, in a set that scales for matches", async () => {
  const game = await open('scripted', {
    replicas: undefined,
    spec: { shardkit: { autoscaling: { idle: 1, max: 1 } } },
  });
  const uid = await game.podUid();
  await tell(game.name, { opsState: 'Allocated' });
  await eventually(async () => (await scope.get(Pods, game.name)).metadata.annotations['shardkit.dev/match'] ?? false);
  await game.exit(137);
  await game.replaced(uid);
  expect(await game.opsState()).toBe('None');
});

test.concurrent.each([
  {
    set: 'world',
    what: 'a persistent world',
    more: {
      spec: { shardkit: { protection: {} } },
      template: { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec() }] },
    },
  },
  { set: 'stock', what: 'a server of a plain set', more: {} },
])('$what that a script marked Allocated restarts in place, and stays Allocated', async ({ set, more }) => {
  const game = await open(set, more);
  const uid = await game.podUid();
  await tell(game.name, { opsState: 'Allocated' });
  await eventually(
    async () => (await scope.get(Pods, game.name)).metadata.labels['game.kruise.io/gs-opsState'] === 'Allocated',
  );
  await game.exit(1);
  await eventually(async () => expect(await container(game.name)).toMatchObject({ restartCount: 1, ready: true }));
  await settled(set);
  expect([await game.podUid(), await game.opsState()]).toEqual([uid, 'Allocated']);
});

test.concurrent('an allocation ends with its pod, even if the GameServer outlives the pod', async () => {
  const game = await open('evicted', { template: { reclaimPolicy: 'Delete' } });
  await game.allocate();
  const uid = await game.podUid();
  await scope.delete(Pods, game.name);
  await game.replaced(uid);
  await eventually(async () => expect([await game.opsState(), game.starts()]).toEqual(['None', ['start', 'start']]));
});

test.concurrent(
  'a game that exits after each release gets a new pod instead of a back-off',
  async () => {
    const game = await open('polite');
    const uid = await game.podUid();
    for (const starts of [2, 3]) {
      await game.client.release(await game.allocate());
      await eventually(() => sh(game.name, '! grep dust /etc/shardkit/labels'), { timeoutMs: 150_000 });
      const { containerID } = await container(game.name);
      await game.exit(0);
      await eventually(() => expect(game.starts()).toHaveLength(starts));
      // Until the kubelet reports the exit, the server looks ready with its old container.
      await eventually(async () => {
        const now = await container(game.name);
        return now.ready && now.containerID !== containerID;
      });
      await eventually(async () => (await scope.get(GameServers, game.name)).status.currentState === 'Ready');
      await settled('polite');
    }
    expect(await game.podUid()).not.toBe(uid);
  },
  360_000,
);

test.concurrent("an operator's settings on a server outlast the pod of its match", async () => {
  const game = await open('patched');
  await game.allocate();
  const uid = await game.podUid();
  const own = { networkDisabled: true, containers: [{ name: 'game', image: images.busybox2 }] };
  await tell(game.name, own);
  await game.replaced(uid);
  await eventually(async () => {
    expect(await container(game.name)).toMatchObject({ image: expect.stringContaining(images.busybox2), ready: true });
    const { spec, metadata } = await scope.get(GameServers, game.name);
    expect([spec, metadata.ownerReferences[0].kind]).toMatchObject([{ ...own, opsState: 'None' }, 'Pod']);
  });
});

test.concurrent(
  'a preDelete hook does not keep the pod of a game that has exited, and a pause delays its next pod',
  async () => {
    const lifecycle = { preDelete: { labelsHandler: { busy: 'true' } } };
    const updateStrategy = { rollingUpdate: { paused: true } };
    const game = await open('hooked', { podLabels: { busy: 'true' }, spec: { lifecycle, updateStrategy } });
    await game.allocate();
    const uid = await game.podUid();
    const patch = [{ op: 'replace', path: '/spec/gameServerTemplate/spec/containers/0/image', value: images.busybox2 }];
    await scope.patch(GameServerSets, 'hooked', patch, { type: 'json' });
    await settled('hooked');
    await game.exit(0);
    await game.replaced(uid);
    expect((await scope.get(Pods, game.name)).spec.containers[0].image).toBe(images.busybox1);
  },
);

test.concurrent(
  'when a new revision crashes, the old servers keep hosting matches, and the updated one gets none',
  async () => {
    const command = [
      'sh',
      '-c',
      `[ $VERSION = 1 ] || { sleep 4; exit 7; }; trap exit TERM; until [ -e /tmp/exit ]; do sleep 0.2; done`,
    ];
    const options = { real: true, replicas: 3, container: { command }, spec: { shardkit: { protection: {} } } };
    await make('spoilt', options);
    const client = await clientOf(scope, token);
    const allocate = () => client.allocate({ set: 'spoilt', waitSeconds: 60 });
    const [released, exiting] = [await allocate(), await allocate()];
    await scope.apply(gameServerSetManifest('spoilt', { ...options, image: images.busybox2 }));
    await eventually(
      async () => (await scope.get(GameServerSets, 'spoilt')).status.conditions[0].reason === 'CrashLoop',
    );

    await client.release(released);
    await sh(exiting.name, '(sleep 0.5; touch /tmp/exit) >/dev/null 2>&1 &');
    expect([(await allocate()).name, (await allocate()).name].sort()).toEqual([released.name, exiting.name].sort());
    expect((await scope.get(Pods, exiting.name)).spec.containers[0].image).toBe(images.busybox1);
  },
);

// Not concurrent, since it stops a manager.
test('a game that exits while the manager is down is not started again with its labels', async () => {
  const game = await open('unwatched');
  await game.allocate();
  const uid = await game.podUid();
  await scope.crashAndRestart('game', async () => {
    await game.exit(0);
    await eventually(async () => expect((await events(game.name)).join()).toContain('SHARDKIT_RESTART_OUTSIDE_MATCH'));
  });
  await game.replaced(uid);
  await eventually(() => expect(game.starts()).toEqual(['start', 'start']));
});
