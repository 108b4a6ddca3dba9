import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Namespaces, StorageClasses, ValidatingWebhooks } from '../../lib/api/kubernetes/resources';
import { GAME_MANAGER } from '../../lib/api/platform/game-manager';
import { api, cluster, eventually, usePlatform } from '../support';
import { createAccount } from '../support/accounts';
import { shardkit } from '../support/shardkit';
import { platformOutline } from '../support/synthesised';

const scope = usePlatform();

async function doctor(...args: string[]) {
  const { code, stdout } = await shardkit(['doctor', '-n', scope.namespace, '-o', 'json', ...args]);
  const checks = JSON.parse(stdout).checks.map(({ name, level, message }: any) => [name, `${level}: ${message}`]);
  return { code, ...Object.fromEntries(checks) };
}

const is = (level: string, text = '') => expect.stringMatching(new RegExp(`^${level}: .*${text}`));

test('on a working cluster it warns only of private addresses', async () => {
  await eventually(async () =>
    expect(await doctor()).toEqual({
      code: 0,
      version: is('ok', cluster.version),
      cluster: is('ok'),
      rights: is('ok'),
      openkruise: is('ok'),
      'pod-security': is('ok'),
      socket: is('ok', '/run/containerd/containerd.sock'),
      storage: is('ok', 'standard'),
      platform: is('ok'),
      webhooks: is('ok'),
      addresses: is('warning', `${cluster.nodeName} \\(${cluster.nodeIP}\\)`),
    }),
  );
});

test('each finding says what to set', async () => {
  const file = join(scope.dir, 'platform.json');
  writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: platformOutline({ cluster: 'k3s' }) }));
  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
  await api.patch(Namespaces, { name: scope.namespace }, { metadata: { labels } });
  const setDefault = (value: string) =>
    api.patch(
      StorageClasses,
      { name: 'standard' },
      { metadata: { annotations: { 'storageclass.kubernetes.io/is-default-class': value } } },
    );
  // The API server keeps its connection to a Service, so the port is changed where it looks that up.
  const configuration = { name: GAME_MANAGER.admission.configuration };
  const { webhooks } = await api.get(ValidatingWebhooks, configuration);
  const sendTo = (value: number) => {
    const pathOf = (index: number) => `/webhooks/${index}/clientConfig/service/port`;
    const patch = webhooks.map((_: unknown, index: number) => ({ op: 'replace', path: pathOf(index), value }));
    return api.patch(ValidatingWebhooks, configuration, patch, { type: 'json' });
  };
  await Promise.all([setDefault('false'), sendTo(1)]);
  try {
    await eventually(async () =>
      expect(await doctor(file)).toMatchObject({
        code: 1,
        'pod-security': is('warning', 'refuses host ports; use Network.nodePort'),
        socket: is('problem', "set daemon.socket to 'containerd'"),
        storage: is('warning', 'set storage.storageClass to one of'),
        webhooks: is('problem', 'does not reach vgameserverset.kb.io; .*set webhookPort'),
      }),
    );
  } finally {
    await Promise.all([setDefault('true'), sendTo(webhooks[0].clientConfig.service.port)]);
  }
  const deployed = await shardkit(['deploy', file]);
  expect(deployed).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nothing was changed: the daemon looks at'),
  });
});

test('a user without rights is told which checks were skipped', async () => {
  const kubeconfig = join(scope.dir, 'nobody.kubeconfig');
  await createAccount(
    { namespace: scope.namespace, name: 'nobody', rules: { cluster: [], home: [] } },
    kubeconfig,
    scope.apply,
  );
  expect(await doctor('--kubeconfig', kubeconfig)).toMatchObject({
    code: 0,
    version: is('ok'),
    rights: is('warning', 'you may not create customresourcedefinitions.*cluster-admin'),
    storage: is('skipped', 'forbidden'),
    addresses: is('skipped'),
  });
});
