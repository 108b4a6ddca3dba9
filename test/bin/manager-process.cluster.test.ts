import { join } from 'node:path';
import { attempt, eventually, gameServerSetManifest, projectRoot, useScope } from '../support';
import { startCollector } from '../support/collector';
import { ManagerProcess } from '../support/manager-process';

const scope = useScope({ managers: [] });
const runOnce = (...args: string[]) =>
  attempt(process.execPath, [join(projectRoot, 'build/bundles/game-manager.js'), ...args]);

test('prints its usage, and reports a wrong flag or a missing kubeconfig', async () => {
  expect(await runOnce('-h')).toMatchObject({ code: 0, stdout: expect.stringContaining('--gameserver-workers=10') });
  expect(await runOnce('--zap-devel')).toEqual({
    code: 2,
    stdout: '',
    stderr: 'game-manager: unknown flag --zap-devel; --help lists the flags\n',
  });
  const { code, stdout } = await runOnce('--kubeconfig', join(scope.dir, 'absent'));
  expect([code, JSON.parse(stdout).error]).toEqual([1, expect.stringContaining('found no kubeconfig')]);
});

test.each(['game-manager', 'workload-manager', 'daemon', 'prober', 'agent', 'hub'])(
  'the %s refuses manifests of another release',
  async (entry) => {
    const bundle = join(projectRoot, `build/bundles/${entry}.js`);
    expect(await attempt(process.execPath, [bundle, '--require-release=0.0.1'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/manifests are of release 0\.0\.1; run `shardkit image push`/),
    });
  },
);

test('sends traces under the names that existing queries use', async () => {
  const { endpoint, received, stop } = await startCollector();
  const { launch } = scope.replica('game');
  const args = [...launch.args, '--enable-tracing', '--enable-otel-logs', `--otel-collector-endpoint=${endpoint}`];
  const manager = new ManagerProcess({ ...launch, args });
  scope.atEnd(() => manager.stop().then(() => stop()));
  await manager.start();
  await scope.apply(gameServerSetManifest('arena', { replicas: 0 }));

  const spans = () => received.trace!.flatMap(({ resourceSpans }) => resourceSpans[0].scopeSpans[0].spans);
  const parent = await eventually(() => {
    const { parentSpanId } = spans().find(({ name }) => name === 'POST statefulsets');
    return spans().find(({ spanId }) => spanId === parentSpanId) ?? false;
  });
  const attribute = (key: string, stringValue: string) => ({ key, value: { stringValue } });
  expect(parent.name).toBe('reconcile game_server_set');
  expect(parent.attributes).toContainEqual(attribute('game.kruise.io.game_server_set.name', 'arena'));
  const { resource } = received.trace![0].resourceSpans[0];
  expect(resource.attributes).toContainEqual(attribute('service.name', 'okg-controller-manager'));

  await manager.stop();
  expect(manager.crashes).toEqual([]);
  expect(JSON.stringify(received.logs)).toContain('"Stopped"');
});
