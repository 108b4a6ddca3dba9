// Follows docs/helm.md and docs/kustomize.md with the real programs.
import { App, Chart } from 'cdk8s';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GameServerSet } from 'shardkit';
import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { Pods } from '../../lib/api/kubernetes/resources';
import {
  cluster,
  eventually,
  images,
  installPlatform,
  kubectl,
  platformPods,
  platformReady,
  projectRoot,
  removePlatform,
  run,
  usePlatform,
} from '../support';
import { useScratch } from '../support/image/scratch';
import { codeBlocksOf } from '../support/markdown';
import { SHARDKIT } from '../support/shardkit';
import { platformYaml } from '../support/synthesised';

const scope = usePlatform({ install: false });
const scratch = useScratch();

const blocksOf = (page: string, language: string) =>
  codeBlocksOf(readFileSync(join(projectRoot, 'docs', page), 'utf8'), [language]).map(({ code }) => code);

function shell(script: string, cwd: string) {
  const shardkit = `shardkit() { ${[process.execPath, ...SHARDKIT].map((word) => `'${word}'`).join(' ')} "$@"; }`;
  const env = { DOCKER_CONFIG: cwd, XDG_CACHE_HOME: cwd, XDG_CONFIG_HOME: cwd };
  return run('bash', ['-euo', 'pipefail', '-c', `${shardkit}\n${script}`], { cwd, env });
}

function gamesYaml(name: string, image: string) {
  const app = new App();
  const command = ['sh', '-c', 'trap exit TERM; sleep infinity & wait'];
  new GameServerSet(new Chart(app, 'games'), name, { image, command });
  return app.synthYaml();
}

const ready = (server: string) =>
  eventually(async () => expect((await scope.get(GameServers, server)).status.currentState).toBe('Ready'));
const containerOf = async (pod: string) => (await scope.get(Pods, pod)).status.containerStatuses[0].containerID;

test('Helm refuses inline code, installs and upgrades the platform of the guide, and uninstalling it ends no game', async () => {
  await removePlatform({ bare: true });
  await kubectl(['delete', 'namespace', '-l', 'app.kubernetes.io/part-of=shardkit']);
  const cwd = scratch();
  const [create, install] = blocksOf('helm.md', 'sh');
  await shell(create, cwd);
  writeFileSync(join(cwd, 'shardkit/platform.yaml'), platformYaml());
  await expect(shell('helm install shardkit ./shardkit', cwd)).rejects.toThrow(/too long|too large/i);

  const here = install.replace('registry.example.com/shardkit', `${cluster.registry}/helm/shardkit --base host`);
  await shell(here, cwd);
  await shell(create.replaceAll('shardkit', 'games'), cwd);
  writeFileSync(join(cwd, 'games/platform.yaml'), gamesYaml('charted', images.busybox1));
  await shell(`helm install games ./games -n ${scope.namespace} --wait`, cwd);
  await ready('charted-0');
  const container = await containerOf('charted-0');

  await shell(install.trim().split('\n').at(-1)!, cwd);
  const plan = await shell(`helm template games ./games | shardkit plan --live - -n ${scope.namespace}`, cwd);
  expect(plan).toContain('No set changes (1 compared)');

  scope.expectRightsToGo();
  await shell('helm uninstall shardkit', cwd);
  await eventually(async () => expect(await platformPods()).toEqual([]));
  expect((await scope.get(GameServerSets, 'charted')).metadata.deletionTimestamp).toBeUndefined();
  expect(await containerOf('charted-0')).toBe(container);
});

test('Kustomize applies the platform with its inline code, and the overlay of the guide', async () => {
  const platform = scratch({ 'kustomization.yaml': 'resources: [platform.yaml]', 'platform.yaml': platformYaml() });
  await kubectl(['apply', '-k', platform]);
  await platformReady();
  // This records the objects, so that later files can remove them.
  await installPlatform();

  const [repository, tag] = images.busybox1.split(/:(?=[^:]*$)/);
  const overlay = blocksOf('kustomize.md', 'yaml')[0]
    .replace('namespace: staging', `namespace: ${scope.namespace}`)
    .replace('registry.example.com/arena-staging', repository)
    .replace('1.5.1', tag);
  const cwd = scratch({
    'kustomization.yaml': overlay,
    'games.k8s.yaml': gamesYaml('arena', 'registry.example.com/arena:1.4.2'),
  });
  expect(await shell(blocksOf('kustomize.md', 'sh')[0], cwd)).toContain('start 2 servers');
  await ready('arena-1');
  expect(await scope.kubectl(['exec', 'arena-1', '--', 'sh', '-c', 'echo $MODE'])).toBe('test\n');
});
