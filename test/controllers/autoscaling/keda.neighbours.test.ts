import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { Services } from '../../../lib/api/kubernetes/resources';
import { api, cluster, eventually, kubectl, projectRoot, run, usePlatform } from '../../support';
import { gameSets } from '../../support/game-sets';
import { codeBlocksOf } from '../../support/markdown';
import { installCrdsOf, startProgram } from '../../support/neighbours/programs';

const scope = usePlatform();
const { make, tell, ids } = gameSets(scope);
const METRICS = { group: 'external.metrics.k8s.io', version: 'v1beta1' };
const ADAPTER_PORT = 16443;

/** The operator, and the adapter through which Kubernetes' own autoscaler reads its metrics. */
beforeAll(async () => {
  await installCrdsOf('keda');
  const script = `openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost \
    -addext subjectAltName=DNS:localhost -keyout tls.key -out tls.crt && cp tls.crt ca.crt`;
  await run('sh', ['-c', script], { cwd: scope.dir });
  const start = (name: string, ...args: string[]) =>
    startProgram(scope, name, [name, `--cert-dir=${scope.dir}`, ...args], {
      WATCH_NAMESPACE: '',
      KEDA_CLUSTER_OBJECT_NAMESPACE: scope.namespace,
      POD_NAMESPACE: scope.namespace,
    });
  start('keda-operator', '--metrics-bind-address=0', '--health-probe-bind-address=0');
  start(
    'keda-adapter',
    `--secure-port=${ADAPTER_PORT}`,
    '--metrics-service-address=localhost:9666',
    '--tls-cert-file=tls.crt',
    '--tls-private-key-file=tls.key',
    ...['lister', 'authentication', 'authorization'].map((use) => `--${use}-kubeconfig=${cluster.kubeconfig}`),
    // This cluster's API server has no front-proxy certificate with which to pass on the caller's identity.
    '--authentication-skip-lookup',
    '--authorization-always-allow-paths=/*',
  );
  const name = 'keda-adapter';
  const rbac = 'rbac.authorization.k8s.io';
  for (const object of [
    { apiVersion: 'v1', kind: 'Service', spec: { type: 'ExternalName', externalName: 'localhost' } },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'Role',
      rules: [{ apiGroups: [METRICS.group], resources: ['*'], verbs: ['list'] }],
    },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'RoleBinding',
      roleRef: { apiGroup: rbac, kind: 'Role', name },
      subjects: [{ kind: 'User', name: 'system:anonymous' }],
    },
  ])
    await scope.apply({ ...object, metadata: { name } });
  const service = { ...scope.ref(name), port: ADAPTER_PORT };
  const { metadata } = await scope.apply({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: `${METRICS.version}.${METRICS.group}` },
    spec: { ...METRICS, service, insecureSkipTLSVerify: true, groupPriorityMinimum: 100, versionPriority: 100 },
  });
  await kubectl(['wait', '--for=condition=Available', '--timeout=90s', `apiservice/${metadata.name}`]);
});

test("the guide's ScaledObject wakes a set, keeps servers idle, and removes those that are finished", async () => {
  const page = readFileSync(join(projectRoot, 'docs/matches.md'), 'utf8');
  const scaledObject = codeBlocksOf(page, ['yaml'])
    .map(({ code }) => parse(code))
    .find(({ kind }) => kind === 'ScaledObject');
  // KEDA runs outside the cluster, where Service names do not resolve.
  const { metadata } = scaledObject.spec.triggers[0];
  const [name, namespace, port] = metadata.scalerAddress.split(/[.:]/);
  metadata.scalerAddress = `${(await api.get(Services, { namespace, name })).spec.clusterIP}:${port}`;
  const runs = (expected: number[]) =>
    eventually(async () => expect(await ids('duels')).toEqual(expected), { timeoutMs: 90_000 });

  await make('duels', { replicas: 0 });
  await scope.apply(scaledObject);
  await runs([0, 1]);
  for (const server of ['duels-0', 'duels-1']) await eventually(() => tell(server, { opsState: 'Allocated' }));
  await runs([0, 1, 2, 3]);
  await tell('duels-0', { opsState: 'WaitToBeDeleted' });
  await runs([1, 2, 3]);
}, 300_000);
