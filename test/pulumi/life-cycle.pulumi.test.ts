import * as kubernetes from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import type { EngineEvent } from '@pulumi/pulumi/automation';
import { Duration } from 'cdk8s';
import { readFileSync } from 'node:fs';
import { DedicatedServer, GamePlatform, GameServerSet, Network } from 'shardkit/pulumi';
import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { Pods } from '../../lib/api/kubernetes/resources';
import { images, kubectl, platformPods, removePlatform, teeworldsInfo, usePlatform } from '../support';
import { changesIn, stackOf } from '../support/pulumi/stack';

const scope = usePlatform({ install: false });
const PASSWORD = 'correct-horse-battery';
const settings = { release: 1, replicas: 2, motd: 'hello', image: images.busybox1 };

async function program() {
  const readyTimeout = Duration.seconds(90);
  const platform = new GamePlatform('platform', { readyTimeout, gameManager: { replicas: 1 } });
  const metadata = { namespace: scope.namespace };
  // Simulates an image build: its id is unknown until it has been made.
  const build = new kubernetes.core.v1.ConfigMap(`build-${settings.release}`, { metadata });
  const after = <T>(value: T) => build.id.apply(() => value);
  const common = { metadata, readyTimeout, terminationGracePeriod: Duration.seconds(1) };
  const options = { dependsOn: platform };

  const arena = new GameServerSet(
    'arena',
    {
      ...common,
      image: 'registry.example.com/arena:1.4.2',
      args: ['sv_map arena'],
      replicas: settings.replicas,
      ports: [{ name: 'game', port: 8303, protocol: 'UDP' }],
      network: after(Network.hostPort()),
      env: { PASSWORD: pulumi.secret(PASSWORD) },
    },
    options,
  );
  new GameServerSet(
    'lobby',
    { ...common, image: after(settings.image), files: { '/motd': { text: settings.motd, rollOut: false } } },
    options,
  );
  const world = new DedicatedServer(
    'world',
    {
      ...common,
      image: images.busybox1,
      ports: [{ port: 7777 }],
      storage: { size: '1Gi', path: '/data' },
      service: { type: 'NodePort' },
      stopped: true,
    },
    options,
  );
  return { ready: arena.status.readyReplicas, nodePort: world.service.apply(({ spec }) => spec!.ports![0].nodePort) };
}

let project: Awaited<ReturnType<typeof stackOf>>;
beforeAll(async () => {
  [project] = await Promise.all([stackOf('life-cycle', program), removePlatform({ bare: true })]);
});

/** What a preview would do to each Kubernetes resource, by name. */
async function preview() {
  const steps: Record<string, string> = {};
  const onEvent = ({ resourcePreEvent }: EngineEvent) => {
    const { op, urn, type } = resourcePreEvent?.metadata ?? {};
    if (type?.startsWith('kubernetes:') && op !== 'same') steps[urn!.split('::').at(-1)!] = op!;
  };
  const { stdout } = await project.stack.preview({ onEvent, diff: true });
  expect(stdout).not.toContain(PASSWORD);
  return steps;
}

// Each step needs the one before, so the first failure ends the rest.
let broken = false;
function step(name: string, body: () => Promise<void>) {
  test(name, async () => {
    if (broken) throw new Error('an earlier step failed');
    broken = true;
    await body();
    broken = false;
  });
}

let previewed: string[];
const crds = async () => (await kubectl(['get', 'crds', '-o', 'name'])).split('\n').filter(Boolean);

step('a preview on a bare cluster changes nothing', async () => {
  const steps = await preview();
  previewed = Object.keys(steps).sort();
  expect(steps).toMatchObject({ arena: 'create', 'lobby-Files': 'create', 'world-Service': 'create' });
  expect(await crds()).toEqual([]);
});

step('the first up makes what was previewed, and ends when the servers answer', async () => {
  const { outputs } = await project.stack.up();
  expect(outputs).toMatchObject({ ready: { value: 2, secret: false }, nodePort: { value: expect.any(Number) } });
  const { status } = await scope.get(GameServers, 'arena-1');
  expect(status.currentState).toBe('Ready');
  const [{ ip, ports }] = status.networkStatus.externalAddresses;
  expect(await teeworldsInfo(ip, Number(ports[0].port))).toMatchObject({ map: 'arena' });

  const state = readFileSync(project.stateFile, 'utf8');
  const made = JSON.parse(state).checkpoint.latest.resources.filter(({ type }: any) => type.startsWith('kubernetes:'));
  expect(made.map(({ urn }: any) => urn.split('::').at(-1)).sort()).toEqual(previewed);
  expect(state.includes(PASSWORD)).toBe(false);
  expect((await scope.get(Pods, 'arena-0')).spec.containers[0].env).toContainEqual({
    name: 'PASSWORD',
    value: PASSWORD,
  });
});

step('the next changes nothing, even with a refresh and after something else has scaled a set', async () => {
  await scope.kubectl(['scale', 'gameserverset', 'lobby', '--replicas=2']);
  const { summary } = await project.stack.up({ refresh: true });
  expect(changesIn(summary.resourceChanges)).toEqual({});
  expect((await scope.get(GameServerSets, 'lobby')).spec.replicas).toBe(2);
});

step('a change updates the sets where they stand, waits for them, and overrules kubectl', async () => {
  await scope.kubectl(['scale', 'gameserverset', 'arena', '--replicas=3']);
  const { uid } = (await scope.get(Pods, 'lobby-0')).metadata;
  Object.assign(settings, { release: 2, replicas: 1, motd: 'goodbye', image: images.busybox2 });

  const steps = await preview();
  expect(steps).toMatchObject({ arena: 'update', lobby: 'update' });
  const replaced = Object.keys(steps).filter((name) => steps[name].includes('replace'));
  expect(replaced).toEqual(['lobby-Files']);

  const { outputs } = await project.stack.up();
  expect(outputs.ready.value).toBe(1);
  expect(await scope.get(Pods, 'lobby-0')).toMatchObject({
    metadata: { uid },
    status: { containerStatuses: [{ image: expect.stringContaining(images.busybox2), ready: true }] },
  });
  expect((await scope.get(GameServerSets, 'lobby')).spec.replicas).toBe(2);
});

step('destroy takes the games and the controllers, and keeps the CRDs', async () => {
  const before = await crds();
  await project.stack.destroy();
  expect([...(await scope.list(GameServerSets)), ...(await scope.list(Pods)), ...(await platformPods())]).toEqual([]);
  expect(before).toContainEqual(expect.stringContaining('gameserversets'));
  expect(await crds()).toEqual(before);
});
