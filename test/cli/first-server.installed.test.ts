import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { GameServers } from '../../lib/api/game-server';
import { Pods } from '../../lib/api/kubernetes/resources';
import {
  api,
  cluster,
  eventually,
  kubectl,
  platformPods,
  platformReady,
  projectRoot,
  removePlatform,
  run,
  teeworldsInfo,
  usePlatform,
} from '../support';
import { arenaProgram } from '../support/arena-program';
import { useScratch } from '../support/image/scratch';
import { shardkit } from '../support/shardkit';

usePlatform({ install: false });
const scratch = useScratch();
const namespace = 'default';

/** Runs the program in a project of its own, where `shardkit` stands for this checkout's sources. */
async function synthesise(platformProps?: string) {
  const paths = { shardkit: [join(projectRoot, 'lib/index.ts')] };
  const cwd = scratch({
    'main.ts': arenaProgram(platformProps),
    'tsconfig.json': JSON.stringify({ compilerOptions: { paths } }),
  });
  symlinkSync(join(projectRoot, 'node_modules'), join(cwd, 'node_modules'));
  await run(process.execPath, ['--import', pathToFileURL(require.resolve('tsx')).href, 'main.ts'], { cwd });
  return cwd;
}

/** Applies the project's two files as the README says, and queries each server at the address in its status. */
async function deployAndAsk(project: string) {
  const cwd = join(project, 'dist');
  const [platform, games] = readdirSync(cwd).sort();
  await kubectl(['apply', '-f', platform], { cwd });
  await kubectl(['apply', '-f', games], { cwd });
  await platformReady();

  const answers = await eventually(
    async () => {
      const servers = await api.list(GameServers, { namespace });
      expect(servers.map(({ status }) => status?.currentState)).toEqual(['Ready', 'Ready', 'Ready']);
      return Promise.all(
        servers.map(async ({ metadata, status }) => {
          const [{ ip, ports }] = status.networkStatus.externalAddresses;
          const { map } = await teeworldsInfo(ip, Number(ports[0].port));
          return { name: metadata.name, ip, port: ports[0].port, map };
        }),
      );
    },
    { timeoutMs: 120_000 },
  );
  expect(answers).toMatchObject([0, 1, 2].map((id) => ({ name: `arena-${id}`, ip: cluster.nodeIP, map: 'arena' })));
  expect(new Set(answers.map(({ port }) => port)).size).toBe(3);
}

afterEach(async () => {
  await kubectl(['delete', 'gameserverset', 'arena', '-n', namespace, '--ignore-not-found']);
  // The servers have nothing to save, so their grace period is cut short.
  await eventually(async () => {
    await api.request('DELETE', `/api/v1/namespaces/${namespace}/pods`, { query: { gracePeriodSeconds: '1' } });
    expect([...(await api.list(Pods, { namespace })), ...(await api.list(GameServers, { namespace }))]).toEqual([]);
  });
});

test('three servers answer, under controllers from an image that we built and pushed', async () => {
  const repository = `${cluster.registry}/studio/shardkit`;
  const cwd = await synthesise(`{ image: ControllerImage.build({ repository: '${repository}', base: 'host' }) }`);
  const pushed = await shardkit(['image', 'push', '-o', 'json'], { cwd, env: { DOCKER_CONFIG: scratch() } });
  expect(pushed).toMatchObject({ code: 0 });

  await removePlatform();
  await deployAndAsk(cwd);
  const running = (await platformPods()).map(({ status }) => status.containerStatuses[0].imageID);
  expect(new Set(running)).toEqual(new Set([`${repository}@${JSON.parse(pushed.stdout).digest}`]));
});

// Last, since it leaves the default platform for the next file.
test('three servers answer on an empty cluster, under controllers that run from inline code', async () => {
  const [cwd] = await Promise.all([synthesise(), removePlatform({ bare: true })]);
  await deployAndAsk(cwd);
  const images = (await platformPods()).map(({ spec }) => spec.containers[0].image);
  expect(new Set(images)).toEqual(new Set(['docker.io/library/node:24-slim']));
});
