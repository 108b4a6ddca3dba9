import { Duration } from 'cdk8s';
import { ControllerImage, GamePlatform, GameServerSet } from 'shardkit/pulumi';
import { attempt, cluster, kubectl, platformPods, run, usePlatform } from '../support';
import { changesIn, stackOf } from '../support/pulumi/stack';

const scope = usePlatform({ install: false });

test('only pulumi up pushes a built image; an unready set fails the update; retainCrds: false deletes the CRDs', async () => {
  process.env.DOCKER_CONFIG = scope.dir;
  const repository = `${cluster.registry}/studio/pulumi`;
  const base = `${cluster.registry}/library/node:24-slim`;
  let waitForReady = true;
  const { stack } = await stackOf('built-image', async () => {
    const platform = new GamePlatform('platform', {
      image: ControllerImage.build({ repository, base }),
      retainCrds: false,
    });
    const args = { metadata: { namespace: scope.namespace }, image: 'missing:1', readyTimeout: Duration.seconds(3) };
    new GameServerSet('broken', { ...args, waitForReady }, { dependsOn: platform });
  });

  const { stdout } = await stack.preview({ diff: true });
  expect((await attempt('crane', ['ls', repository])).stderr).toContain('NAME_UNKNOWN');

  await expect(stack.up()).rejects.toThrow(/broken.*timed out/s);
  const tag = (await run('crane', ['ls', repository])).trim();
  const image = `${repository}:${tag}@${(await run('crane', ['digest', `${repository}:${tag}`])).trim()}`;
  expect(new Set((await platformPods()).map(({ spec }) => spec.containers[0].image))).toEqual(new Set([image]));
  expect(stdout).toContain(image);

  waitForReady = false;
  expect(changesIn((await stack.up()).summary.resourceChanges)).toEqual({ update: 1 });

  await stack.destroy();
  expect(await kubectl(['get', 'crds', '-o', 'name'])).toBe('');
}, 400_000);
