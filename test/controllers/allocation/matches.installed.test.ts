// The real daemon counts the players of real containers, in sets that say nothing about protection.
import { GameServers } from '../../../lib/api/game-server';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { eventually, gameServerSetManifest, images, kubectl, platformReady, usePlatform } from '../../support';
import { daemonPod, podTools } from '../../support/daemon';
import { gameSets } from '../../support/game-sets';

const scope = usePlatform();
const { make, settled, tell } = gameSets(scope);
const { sh } = podTools(scope);
const [OLD, NEW] = [images.busybox1, images.busybox2];

// The daemon counts once, and after that only when it is asked to.
const players = { exec: { command: ['sh', '-c', 'cat /tmp/players 2>/dev/null || echo 0'] }, periodSeconds: 3600 };
const updateStrategy = { rollingUpdate: { minReadySeconds: 0, maxUnavailable: 1 } };
const counted = (more = {}) => ({ real: true, replicas: 2, spec: { updateStrategy, shardkit: { players } }, ...more });

const statusOf = async (name: string) => (await scope.get(GameServers, name)).status.shardkit;
const counts = (name: string, count: number) =>
  eventually(async () => expect((await statusOf(name)).players).toMatchObject({ count }));
const isWaitedFor = (name: string) =>
  eventually(async () => expect((await statusOf(name)).drain?.reason).toBe('Update'));
const runs = (set: string, expected: string[]) =>
  eventually(async () => {
    const pods = await scope.list(Pods, `game.kruise.io/owner-gss=${set}`);
    expect(pods.map(({ spec }) => spec.containers[0].image)).toEqual(expected);
  });

test.concurrent('players who joined since the last count are found before their server is updated', async () => {
  await make('between', counted());
  await counts('between-1', 0);
  await sh('between-1', 'echo 3 >/tmp/players');
  await scope.apply(gameServerSetManifest('between', counted({ image: NEW })));
  await isWaitedFor('between-1');
  await runs('between', [NEW, OLD]);
  await counts('between-1', 3);
});

test.concurrent('a player query that arrives with a new image is answered before any server is updated', async () => {
  await make('together', counted({ spec: { updateStrategy } }));
  await sh('together-1', 'echo 3 >/tmp/players');
  await scope.apply(gameServerSetManifest('together', counted({ image: NEW })));
  await isWaitedFor('together-1');
  await runs('together', [NEW, OLD]);
});

test.concurrent('a game that crashes with players on it is not protected from the update that fixes it', async () => {
  const script =
    'trap exit TERM; [ -e /tmp/crash ] && exit 1; echo 3 >/tmp/players; until [ -e /tmp/crash ]; do sleep 0.2; done; exit 1';
  const options = (command: string) =>
    counted({
      replicas: 1,
      container: { command: ['sh', '-c', command], volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }] },
      podSpec: { volumes: [{ name: 'tmp', emptyDir: {} }] },
      spec: { updateStrategy, shardkit: { players: { ...players, periodSeconds: 1 } } },
    });
  await make('broken', options(script));
  await counts('broken-0', 3);
  await sh('broken-0', '(sleep 0.5; touch /tmp/crash) >/dev/null 2>&1 &');
  await scope.apply(gameServerSetManifest('broken', { ...options('sleep 9999'), image: NEW }));
  await runs('broken', [NEW]);
});

test.concurrent('the daemon reports a clean exit in a match, and the server gets a new pod', async () => {
  const command = ['sh', '-c', 'trap exit TERM; until [ -e /tmp/over ]; do sleep 0.2; done'];
  await make('brief', { real: true, replicas: 1, container: { command }, spec: { shardkit: { protection: {} } } });
  const reported = new Set<string>();
  await scope.watch(
    Pods,
    ({ metadata }) => metadata.annotations?.['shardkit.dev/match-exit'] && reported.add(metadata.uid),
  );
  // The kubelet sometimes sees an exit first.
  await eventually(
    async () => {
      await settled('brief');
      const { uid } = (await scope.get(Pods, 'brief-0')).metadata;
      await tell('brief-0', { opsState: 'Allocated' });
      await eventually(
        async () => (await scope.get(Pods, 'brief-0')).metadata.annotations['shardkit.dev/match'] ?? false,
      );
      await sh('brief-0', '(sleep 0.5; touch /tmp/over) >/dev/null 2>&1 &');
      await eventually(async () => (await scope.get(Pods, 'brief-0')).metadata.uid !== uid);
      return reported.has(uid);
    },
    { timeoutMs: 150_000 },
  );
});

// Not concurrent, since it stops the daemon.
test('a server whose count was 0 is waited for while the daemon is down, and updated only if it is still empty', async () => {
  await make('blind', counted());
  for (const name of ['blind-0', 'blind-1']) await counts(name, 0);
  const { namespace, ownerReferences } = (await daemonPod()).metadata;
  const place = (node: string | null) => {
    const patch = JSON.stringify({ spec: { template: { spec: { nodeSelector: { nowhere: node } } } } });
    return kubectl(['-n', namespace, 'patch', 'daemonset', ownerReferences[0].name, '-p', patch]);
  };
  await place('true');
  try {
    await eventually(async () => !(await daemonPod()));
    await sh('blind-1', 'echo 3 >/tmp/players');
    await scope.apply(gameServerSetManifest('blind', counted({ image: NEW })));
    for (const name of ['blind-0', 'blind-1']) await isWaitedFor(name);
    await runs('blind', [OLD, OLD]);
  } finally {
    await place(null);
    await platformReady();
  }
  await runs('blind', [NEW, OLD]);
  await counts('blind-1', 3);
});
