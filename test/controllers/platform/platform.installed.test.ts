import { ValidatingWebhooks } from '../../../lib/api/kubernetes/resources';
import { GAME_MANAGER } from '../../../lib/api/platform/game-manager';
import { api, attempt, eventually, gameServerSetManifest, kubectl, usePlatform } from '../../support';
import { platformOutline, platformYaml } from '../../support/synthesised';

const scope = usePlatform({ portable: true });
const RBAC = 'rbac.authorization.k8s.io';

test('applying the platform again changes nothing, and leaves what the managers wrote', async () => {
  const input = platformYaml();
  const configurations = platformOutline().filter(({ kind }) => kind === ValidatingWebhooks.kind);
  await eventually(async () => {
    for (const { metadata } of configurations) {
      const { webhooks } = await api.get(ValidatingWebhooks, metadata);
      expect(webhooks.filter(({ clientConfig }: any) => !clientConfig.caBundle)).toEqual([]);
    }
  });
  // Compare the generation where there is one, because status writes keep changing the resourceVersion.
  const versions = (list: string) =>
    JSON.parse(list).items.map(
      ({ kind, metadata }: any) => `${kind} ${metadata.name} ${metadata.generation ?? metadata.resourceVersion}`,
    );
  const before = versions(await kubectl(['get', '-f', '-', '-o', 'json'], { input }));
  expect(versions(await kubectl(['apply', '-f', '-', '-o', 'json'], { input }))).toEqual(before);

  const serverSide = await attempt('kubectl', ['diff', '--server-side', '-f', '-'], { input });
  expect(serverSide).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('the built-in roles cover our kinds in their own namespace', async () => {
  for (const name of ['view', 'edit', 'admin']) {
    const binding = { roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name }, subjects: [{ kind: 'User', name }] };
    await scope.apply({ apiVersion: `${RBAC}/v1`, kind: 'RoleBinding', metadata: { name }, ...binding });
  }
  const may = async (user: string, request: string, namespace = scope.namespace) => {
    const [verb, resource, subresource] = request.split(/[ /]/);
    const group = resource === 'statefulsets' ? 'apps.kruise.io' : 'game.kruise.io';
    const body = { spec: { user, resourceAttributes: { namespace, group, resource, subresource, verb } } };
    return (await api.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { body })).status.allowed;
  };
  const expected = {
    'list gameserversets': ['view', 'edit', 'admin'],
    'watch gameservers': ['view', 'edit', 'admin'],
    'get statefulsets': ['view', 'edit', 'admin'],
    'create gameserversets': ['edit', 'admin'],
    'patch gameserversets/scale': ['edit', 'admin'],
    'patch gameservers': ['edit', 'admin'],
    'patch gameservers/status': [],
  };
  await eventually(async () => {
    const found: Record<string, string[]> = {};
    for (const request of Object.keys(expected)) {
      found[request] = [];
      for (const user of ['view', 'edit', 'admin']) if (await may(user, request)) found[request].push(user);
    }
    expect(found).toEqual(expected);
  });
  expect(await may('admin', 'list gameserversets', 'default')).toBe(false);
});

test('an unreachable webhook fails open, and shows in the metric that the alert reads', async () => {
  const { webhooks, ...configuration } = platformOutline().find(
    ({ kind, metadata }) => kind === ValidatingWebhooks.kind && metadata.name === GAME_MANAGER.admission.configuration,
  );
  const [webhook] = webhooks;
  await scope.apply({
    ...configuration,
    metadata: { name: scope.namespace },
    webhooks: [
      {
        ...webhook,
        clientConfig: { service: { namespace: scope.namespace, name: 'absent' } },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': scope.namespace } },
      },
    ],
  });
  await eventually(async () => {
    await scope.apply(gameServerSetManifest('arena'), { dryRun: 'All' });
    const series = `apiserver_admission_webhook_fail_open_count{name="${webhook.name}"`;
    expect((await api.request('GET', '/metrics')).includes(series)).toBe(true);
  });
});
