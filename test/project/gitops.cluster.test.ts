import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { GameServerSets } from '../../lib/api/game-server-set';
import { attempt, cluster, eventually, gameServerSetManifest, images, projectRoot, run, useScope } from '../support';
import { gameSets } from '../support/game-sets';
import { runPlan } from '../support/plans';

const scope = useScope();
const { make } = gameSets(scope);
const example = (name: string) => join(projectRoot, 'examples/gitops', name);

test.concurrent('actionlint passes the workflow, and would not pass a broken one', async () => {
  const input = readFileSync(example('plan-workflow.yaml'), 'utf8');
  expect(await attempt('actionlint', ['-'], { input })).toMatchObject({ code: 0, stdout: '' });
  expect((await attempt('actionlint', ['-'], { input: input.replace('github.token', 'github.tokn') })).code).toBe(1);
});

test.concurrent("Argo CD's health check follows a set's conditions", async () => {
  const { data } = parse(readFileSync(example('argocd-health.yaml'), 'utf8'));
  const script = data['resource.customizations.health.game.kruise.io_GameServerSet'];
  const asLua = (value: unknown): string => {
    if (Array.isArray(value)) return `{${value.map(asLua).join()}}`;
    if (typeof value !== 'object') return JSON.stringify(value) ?? 'nil';
    return `{${Object.entries(value!).map(([key, item]) => `["${key}"]=${asLua(item)}`)}}`;
  };
  const healthOf = ({ metadata: { generation }, status }: any) => {
    const input = `obj=${asLua({ metadata: { generation }, status })} io.write((function() ${script} end)().status)`;
    return run('lua', ['-'], { input });
  };

  await make('well', { replicas: 1 });
  const ready = await scope.get(GameServerSets, 'well');
  expect(await healthOf(ready)).toBe('Healthy');
  expect(await healthOf({ ...ready, metadata: { generation: ready.metadata.generation + 1 } })).toBe('Progressing');
  expect(await healthOf({ metadata: { generation: 1 } })).toBe('Progressing');
  await scope.apply(gameServerSetManifest('ill', { spec: { network: { networkType: 'None' } } }));
  await eventually(async () => expect(await healthOf(await scope.get(GameServerSets, 'ill'))).toBe('Degraded'));
});

test.concurrent('the read-only account is enough for plan --live', async () => {
  await Promise.all([make('read', { replicas: 1 }), scope.kubectl(['apply', '-f', example('plan-reader.yaml')])]);
  const config = parse(readFileSync(cluster.kubeconfig, 'utf8'));
  config.users[0].user.token = (await scope.kubectl(['create', 'token', 'shardkit-plan'])).trim();
  const KUBECONFIG = join(scope.dir, 'reader.kubeconfig');
  writeFileSync(KUBECONFIG, JSON.stringify(config));

  const input = JSON.stringify(gameServerSetManifest('read', { image: images.busybox2 }));
  const planIn = (namespace: string) => runPlan(['--live', '-', '-n', namespace], input, { KUBECONFIG });
  await eventually(async () =>
    expect(await planIn(scope.namespace)).toMatchObject({ code: 0, stdout: expect.stringContaining('recreate id 0') }),
  );
  expect(await planIn('default')).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: .*forbidden.*\n$/) });
});
