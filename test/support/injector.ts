import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { Pods } from '../../lib/api/kubernetes/resources';
import { selfSigned } from '../../lib/runtime/webhook/self-signed';
import { api } from './api';
import { images } from './cluster-facts';
import { eventually } from './eventually';
import { podManifest } from './manifests';
import type { TestNamespace } from './namespace';

export const INJECTED = { 'example.com/inject': 'true' };

const PROXY = {
  name: 'proxy',
  image: images.busybox2,
  command: ['sh', '-c', 'echo the proxy; trap exit TERM; sleep infinity & wait'],
  ports: [{ name: 'proxy', containerPort: 4143 }],
  securityContext: { runAsUser: 2102 },
};

/** A webhook on loopback that puts a proxy first in the scope's pods with the `INJECTED` labels, as a mesh does. */
export async function startInjector(scope: TestNamespace) {
  const pair = await selfSigned({ dnsNames: ['localhost'], notBefore: 0, notAfter: Date.now() + 3_600_000 });
  const base64 = (text: string) => Buffer.from(text).toString('base64');
  const patch = base64(JSON.stringify([{ op: 'add', path: '/spec/containers/0', value: PROXY }]));
  const server = createServer(pair, async (incoming, outgoing) => {
    const { request, ...review } = (await json(incoming)) as any;
    const response = { uid: request.uid, allowed: true, patchType: 'JSONPatch', patch };
    outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ ...review, response }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scope.atEnd(() => server.close().closeAllConnections());

  const url = `https://localhost:${(server.address() as AddressInfo).port}`;
  const webhook = {
    name: 'inject.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url, caBundle: base64(pair.cert) },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': scope.namespace } },
    objectSelector: { matchLabels: INJECTED },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
  };
  await scope.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: scope.namespace },
    webhooks: [webhook],
  });
  const trial = { ...podManifest('trial'), metadata: { ...scope.ref('trial'), labels: INJECTED } };
  await eventually(async () => (await api.create(Pods, trial, { dryRun: 'All' })).spec.containers.length === 2);
}
