// In these tests, a webhook injects a proxy container before the game in each pod.
import { GameServerBackups } from '../../../lib/api/backup/game-server-backup';
import { Jobs, Pods } from '../../../lib/api/kubernetes/resources';
import { eventually, images, useScope } from '../../support';
import { startAgent } from '../../support/agents';
import { backedUpSets } from '../../support/backups';
import { INJECTED, startInjector } from '../../support/injector';
import { MockHub } from '../../support/mock-hub';

const scope = useScope();
const { namespace } = scope;
const { allowCommands, ask, cli, edit, make, open, settled } = backedUpSets(scope);
const ports = [{ name: 'game', containerPort: 7777 }];
const addressFrom = async (set: string) => (await cli('allocate', set)).stdout.trim();

beforeAll(() => startInjector(scope));

test.concurrent("an allocation gives the game's port", async () => {
  await make('arena', { replicas: 1, podLabels: INJECTED, container: { ports } });
  expect((await scope.get(Pods, 'arena-0')).spec.containers[0].name).toBe('proxy');
  expect(await addressFrom('arena')).toMatch(/:7777$/);
});

test.concurrent('the game is found in a pod that an earlier release made', async () => {
  await make('earlier', { replicas: 1, podLabels: INJECTED, container: { ports } });
  const key = 'shardkit.dev/game-container';
  await scope.patch(Pods, 'earlier-0', { metadata: { annotations: { [key]: null } } });
  await eventually(async () => expect((await scope.get(Pods, 'earlier-0')).metadata.annotations[key]).toBe('game'));
});

test.concurrent('an old pod keeps its game container when the template renames it', async () => {
  const spec = { updateStrategy: { type: 'OnDelete' } };
  await make('renamed', { replicas: 1, podLabels: INJECTED, container: { ports }, spec });
  await edit('renamed', { gameServerTemplate: { spec: { containers: [{ name: 'main', image: images.busybox1 }] } } });
  await settled('renamed');
  expect(await addressFrom('renamed')).toMatch(/:7777$/);
});

test.concurrent("a backup runs its commands in the game's container, and its Job as the game's user", async () => {
  await allowCommands(scope.home);
  const container = { securityContext: { runAsUser: 1000 } };
  await open('realm', { after: ['true'], runAs: 'Game' }, { podLabels: INJECTED, container });
  await settled('realm');
  await ask(GameServerBackups, 'first', { server: 'realm-0' });
  const { after, job } = await eventually(async () => {
    const { status } = await scope.get(GameServerBackups, 'first');
    return status?.job ? status : false;
  });
  const { runAsUser } = (await scope.get(Jobs, job)).spec.template.spec.securityContext;
  expect([after.container, runAsUser]).toEqual(['game', 1000]);
});

test.concurrent("the hub shows the game's image and log", async () => {
  const hub = new MockHub(scope.takePort());
  scope.atEnd(() => hub.close());
  const command = ['sh', '-c', 'echo the game; trap exit TERM; sleep infinity & wait'];
  await make('shown', { real: true, replicas: 1, podLabels: INJECTED, container: { command } });
  await startAgent(scope, { hubUrl: hub.url, token: hub.token });
  const link = await hub.linked();
  await link.query({ type: 'logs', namespace, server: 'shown-0' });
  const { containers } = await link.query({ type: 'details', namespace, server: 'shown-0' });
  expect({
    image: link.views('servers')['shown-0'].image,
    log: link.messages.flatMap(({ lines = [] }) => lines),
    containers: containers.map(({ name }: any) => name),
  }).toEqual({ image: images.busybox1, log: ['the game'], containers: ['game', 'proxy'] });
});
