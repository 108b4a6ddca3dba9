import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { Pods } from '../../lib/api/kubernetes/resources';
import { selfSigned } from '../../lib/runtime/webhook/self-signed';
import { api } from './api';
import { eventually } from './eventually';
import { podManifest } from './manifests';
import type { TestNamespace } from './namespace';

const TRIAL = 'is-the-webhook-there';

/** Edits the pod's spec, or returns why the pod is refused. */
export type PodReview = (pod: any, request: any) => string | void | Promise<string | void>;

/** A mutating webhook on loopback, for the pods that are created or resized in the scope's namespace and in `namespaces`. */
export async function startPodWebhook(scope: TestNamespace, review: PodReview, namespaces: readonly string[] = []) {
  const pair = await selfSigned({ dnsNames: ['localhost'], notBefore: 0, notAfter: Date.now() + 3_600_000 });
  const base64 = (text: string) => Buffer.from(text).toString('base64');
  const server = createServer(pair, async (incoming, outgoing) => {
    const { request, ...envelope } = (await json(incoming)) as any;
    const message = request.name === TRIAL ? TRIAL : await review(request.object, request);
    const patch = base64(JSON.stringify([{ op: 'replace', path: '/spec', value: request.object.spec }]));
    const verdict = message
      ? { allowed: false, status: { code: 403, message } }
      : { allowed: true, patchType: 'JSONPatch', patch };
    const response = { uid: request.uid, ...verdict };
    outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ ...envelope, response }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scope.atEnd(() => server.close().closeAllConnections());

  const url = `https://localhost:${(server.address() as AddressInfo).port}`;
  const selected = { key: 'kubernetes.io/metadata.name', operator: 'In', values: [scope.namespace, ...namespaces] };
  const webhook = {
    name: 'pods.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url, caBundle: base64(pair.cert) },
    namespaceSelector: { matchExpressions: [selected] },
    rules: [
      { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] },
      { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['pods/resize'] },
    ],
  };
  await scope.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: scope.namespace },
    webhooks: [webhook],
  });
  const trial = { ...podManifest(TRIAL), metadata: scope.ref(TRIAL) };
  await eventually(() => expect(api.create(Pods, trial, { dryRun: 'All' })).rejects.toThrow(`request: ${TRIAL}`));
}
