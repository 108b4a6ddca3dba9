import { connect } from 'node:tls';
import { Pods, Secrets, ValidatingWebhooks } from '../../lib/api/kubernetes/resources';
import { GAME_MANAGER } from '../../lib/api/platform/game-manager';
import { WORKLOAD_MANAGER } from '../../lib/api/platform/workload-manager';
import { selfSigned } from '../../lib/runtime/webhook/self-signed';
import {
  api,
  attempt,
  eventually,
  gameServerSetManifest,
  kubectl,
  podManifest,
  statefulSetManifest,
  usePlatform,
} from '../support';

const scope = usePlatform();

// Only a webhook refuses these: the CRDs do not validate a pod template.
const container = { name: 'Not_A_Name' };
const MANAGERS = [
  { definition: GAME_MANAGER, bad: gameServerSetManifest('bad', { container }), template: 'gameServerTemplate' },
  { definition: WORKLOAD_MANAGER, bad: statefulSetManifest('bad', { container }), template: 'template' },
];

const base64 = (text: string) => Buffer.from(text).toString('base64');
const tryToCreate = (manifest: object) =>
  attempt('kubectl', ['-n', scope.namespace, 'create', '--dry-run=server', '-f', '-'], {
    input: JSON.stringify(manifest),
  });

const replicasOf = async ({ namespace, deployment }: typeof GAME_MANAGER) =>
  (await api.list(Pods, { namespace })).filter(({ metadata }) => metadata.name.startsWith(deployment));

function certificateAt(host: string, port: number) {
  return new Promise<string>((resolve, reject) => {
    const socket = connect({ host, port, rejectUnauthorized: false }, () => {
      resolve(socket.getPeerX509Certificate()!.toString());
      socket.end();
    }).on('error', reject);
  });
}

test.concurrent.each(MANAGERS)(
  '$definition.entry refuses a bad manifest, and mends its certificate',
  async (manager) => {
    const { definition, bad, template } = manager;
    const { namespace, admission, ports } = definition;
    const [secret, configuration] = [{ namespace, name: admission.secret }, { name: admission.configuration }];
    /** Both replicas serve what the Secret holds, the API server trusts it, and the webhook works. */
    const healthy = () =>
      eventually(async () => {
        const { data } = await api.get(Secrets, secret);
        const { webhooks } = await api.get(ValidatingWebhooks, configuration);
        const served = (await replicasOf(definition)).map(({ status }) => certificateAt(status.podIP, ports.webhook));
        expect((await Promise.all(served)).map(base64)).toEqual([data['tls.crt'], data['tls.crt']]);
        for (const { clientConfig } of webhooks) expect(clientConfig.caBundle).toBe(data['ca.crt']);
        expect((await tryToCreate(bad)).stderr).toContain(`spec.${template}.spec.containers[0].name: `);
        return data;
      });
    const first = await healthy();

    const wipe = [{ op: 'remove', path: '/webhooks/0/clientConfig/caBundle' }];
    await api.patch(ValidatingWebhooks, configuration, wipe, { type: 'json' });
    expect(await healthy()).toEqual(first);

    const dnsNames = [`${admission.service}.${namespace}.svc`];
    const old = await selfSigned({
      dnsNames,
      notBefore: Date.now() - 300 * 86_400_000,
      notAfter: Date.now() + 86_400_000,
    });
    await api.patch(Secrets, secret, { data: { 'tls.crt': base64(old.cert), 'tls.key': base64(old.key) } });
    const renewed = await healthy();
    expect(renewed['ca.crt']).toBe(base64(Buffer.from(renewed['tls.crt'], 'base64') + old.cert));

    await api.delete(Secrets, secret);
    expect((await healthy())['tls.key']).not.toBe(renewed['tls.key']);
  },
);

test.concurrent.each([gameServerSetManifest, statefulSetManifest])(
  'admission warns of an ignored OpenKruise variable, and refuses an unclear start order (%#)',
  async (manifestOf) => {
    const create = (name: string) => tryToCreate(manifestOf('keys', { container: { env: [{ name, value: 'true' }] } }));
    await eventually(async () => {
      expect(await create('KRUISE_TERMINATE_SIDECAR_WHEN_JOB_EXIT')).toMatchObject({
        code: 0,
        stderr: expect.stringMatching(/^Warning: spec\..*env\[0\]: KRUISE_TERMINATE\w+ is an OpenKruise variable/),
      });
      expect(await create('KRUISE_CONTAINER_PRIORITY')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('KRUISE_CONTAINER_PRIORITY must be a whole number'),
      });
    });
  },
);

test('with both managers down, pods can be created and deleted, and the webhooks fail open', async () => {
  for (const { definition } of MANAGERS) {
    await kubectl(['-n', definition.namespace, 'scale', 'deployment', definition.deployment, '--replicas=0']);
  }
  for (const { definition } of MANAGERS) await eventually(async () => expect(await replicasOf(definition)).toEqual([]));

  await scope.apply(podManifest('plain'));
  await scope.delete(Pods, 'plain');
  await eventually(async () => expect(await scope.find(Pods, 'plain')).toBeUndefined());
  expect(await Promise.all(MANAGERS.map(({ bad }) => tryToCreate(bad)))).toMatchObject([{ code: 0 }, { code: 0 }]);
});
