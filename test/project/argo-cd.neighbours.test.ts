import '../support/other-build';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GameServerSets } from '../../lib/api/game-server-set';
import { kubectl, projectRoot } from '../support';
import { codeBlocksOf } from '../support/markdown';
import { installCrds } from '../support/crds';
import { startProgram } from '../support/neighbours/programs';
import { example, followGuide } from './gitops-guide';

const inArgo = (args: string[], input?: string) => kubectl(['-n', 'argocd', ...args], { input });
const statusOf = async () => JSON.parse(await inArgo(['get', 'application', 'games', '-o', 'json'])).status;

/** conda-forge's package has no CRDs. Argo CD reads its kinds the same without their schemas. */
function schemalessCrd(kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1alpha1', served: true, storage: true, schema }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.argoproj.io` },
    spec: { group: 'argoproj.io', scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

/** What Argo CD's own installation would have made. */
const SETTINGS = `
{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret}, stringData: {server.secretkey: test}}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default}
spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}
`;

const { scope, sets, sync, testRemoval } = followGuide({
  async start(scope, url) {
    await installCrds(['Application', 'AppProject'].map(schemalessCrd));
    await inArgo(['apply', '-f', '-'], SETTINGS);
    const start = (name: string, ...args: string[]) =>
      startProgram(scope, name, ['argocd', '--redis=127.0.0.1:6379', ...args], {
        ARGOCD_BINARY_NAME: name,
        ARGOCD_FAKE_IN_CLUSTER: 'true',
        ARGOCD_GPG_ENABLED: 'false',
        ARGOCD_PLUGINSOCKFILEPATH: scope.dir,
      });
    startProgram(scope, 'redis', ['redis-server', '--bind', '127.0.0.1', '--save', '']);
    start('argocd-repo-server', '--address=127.0.0.1', '--disable-tls');
    start('argocd-application-controller', '-n', 'argocd', '--repo-server=127.0.0.1:8081', '--repo-server-plaintext');

    await inArgo(['patch', 'configmap', 'argocd-cm', '--patch', example('argocd-health.yaml')]);
    await inArgo(['apply', '-f', '-'], example('argocd.yaml', url));
  },
  refresh: () => inArgo(['annotate', '--overwrite', 'application', 'games', 'argocd.argoproj.io/refresh=normal']),
  async expectHealthy(revision) {
    expect(await statusOf()).toMatchObject({
      sync: { status: 'Synced', revision },
      health: { status: 'Healthy' },
      operationState: { phase: 'Succeeded' },
    });
  },
  async expectFailure(revision) {
    expect(await statusOf()).toMatchObject({ sync: { status: 'Synced', revision }, health: { status: 'Degraded' } });
  },
});

test("with the guide's ignoreDifferences, a Kill lowers a declared count for good", async () => {
  const [{ code }] = codeBlocksOf(readFileSync(join(projectRoot, 'docs/gitops.md'), 'utf8'), ['yaml']);
  await inArgo(['patch', 'application', 'games', '--type=merge', '--patch', code]);
  const arena = { replicas: 2, onKill: 'Shrink' } as const;
  await sync({ arena });
  await sets.settled('arena', [0, 1]);
  await sets.tell('arena-1', { opsState: 'Kill' });
  await sets.settled('arena', [0]);
  await sync({ arena: { ...arena, updateStrategy: { maxUnavailable: 3 } } });
  expect((await scope.get(GameServerSets, 'arena')).spec).toMatchObject({
    replicas: 1,
    updateStrategy: { rollingUpdate: { maxUnavailable: 3 } },
  });
});

testRemoval();
