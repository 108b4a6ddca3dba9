import '../support/other-build';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { GameServerSets } from '../../lib/api/game-server-set';
import { kubectl } from '../support';
import { installCrdsOf, startProgram } from '../support/neighbours/programs';
import { example, followGuide } from './gitops-guide';

const inFlux = (args: string[], input?: string) => kubectl(['-n', 'flux-system', ...args], { input });

async function expectReadiness(commit: string, expected: object) {
  const { status } = JSON.parse(await inFlux(['get', 'kustomization', 'games', '-o', 'json']));
  expect(status.lastAttemptedRevision).toContain(commit);
  expect(status.conditions.find(({ type }: any) => type === 'Ready')).toMatchObject(expected);
}

const { scope, sync, testRemoval } = followGuide({
  async start(scope, url) {
    await installCrdsOf('source-controller', 'kustomize-controller');
    await inFlux(['create', 'namespace', 'flux-system']);
    const start = (name: string, ...args: string[]) =>
      startProgram(scope, name, [name, '--metrics-addr=0', '--health-addr=0', ...args]);
    mkdirSync(join(scope.dir, 'sources'));
    const address = '127.0.0.1:9090';
    start(
      'source-controller',
      `--storage-path=${scope.dir}/sources`,
      `--storage-addr=${address}`,
      `--storage-adv-addr=${address}`,
    );
    start('kustomize-controller');
    await inFlux(['apply', '-f', '-'], example('flux.yaml', url));
  },
  refresh: () =>
    inFlux(['annotate', '--overwrite', 'gitrepository', 'games', `reconcile.fluxcd.io/requestedAt=${Date.now()}`]),
  expectHealthy: (commit) => expectReadiness(commit, { status: 'True', message: expect.stringContaining(commit) }),
  expectFailure: (commit, set) =>
    expectReadiness(commit, {
      status: 'False',
      reason: 'HealthCheckFailed',
      message: expect.stringContaining(`/${set} status: 'Failed'`),
    }),
});

test('what kubectl patch adds to a set is undone, although Git leaves the field out', async () => {
  await scope.kubectl(['patch', 'gss', 'arena', '--type=merge', '-p', '{"spec":{"reserveGameServerIds":[9]}}']);
  await sync();
  expect((await scope.get(GameServerSets, 'arena')).spec.reserveGameServerIds).toBeUndefined();
});

testRemoval();
