// A stand-in for the control plane of OpenKruise 1.9 and OpenKruiseGame 1.0. Names, labels, webhooks and CRD versions
// are those of a live install. Its pods reconcile nothing: they admit every request, so a write fails only when a
// webhook is cut off from them.
import { once } from 'node:events';
import { connect } from 'node:net';
import { KINDS } from '../../lib/api/kinds';
import { DaemonSets, Deployments, Namespaces, Pods } from '../../lib/api/kubernetes/resources';
import { crdNameOf, crdOf, Crds } from '../../lib/api/schema/crd';
import { api, tolerate } from './api';
import { certificateFor } from './certificate';
import { cluster, images } from './cluster-facts';
import { kubectl } from './commands';
import { installCrds } from './crds';
import { eventually } from './eventually';

/** What their scaler's port answers to an HTTP request. */
export const THEIR_SCALER = 'the scaler of OpenKruiseGame';

const MOCK = `
const { CERT: cert, KEY: key } = process.env;
require('https').createServer({ cert, key }, async (incoming, outgoing) => {
  const { request, ...review } = await require('stream/consumers').json(incoming);
  const convertedObjects = request.objects?.map((object) => ({ ...object, apiVersion: request.desiredAPIVersion }));
  const response = convertedObjects ? { convertedObjects, result: { status: 'Success' } } : { allowed: true };
  outgoing.setHeader('content-type', 'application/json');
  outgoing.end(JSON.stringify({ ...review, response: { uid: request.uid, ...response } }));
}).listen(9876);
require('http').createServer((_, outgoing) => outgoing.end('${THEIR_SCALER}')).listen(6000);
process.on('SIGTERM', () => process.exit());
`;

const KRUISE = { namespace: 'kruise-system', service: 'kruise-webhook-service' };
const GAME = { namespace: 'kruise-game-system', service: 'kruise-game-webhook-service' };
type Home = typeof KRUISE;

const MANAGER = { 'control-plane': 'controller-manager' };
const DAEMON = { 'control-plane': 'daemon' };
const CONVERTED = ['StatefulSet', 'ContainerRecreateRequest'];
const ADMISSION = 'admissionregistration.k8s.io/v1';
const WRITES = ['CREATE', 'UPDATE'];

const pair = certificateFor(...[KRUISE, GAME].map(({ service, namespace }) => `${service}.${namespace}.svc`));

const clientConfig = ({ namespace, service: name }: Home, path: string) => ({
  caBundle: Buffer.from(pair.cert).toString('base64'),
  service: { namespace, name, path, port: 443 },
});

function webhook(home: Home, name: string, path: string, resource: string, operations: string[], selectors = {}) {
  const [plural, ...group] = resource.split('.');
  return {
    name,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    failurePolicy: 'Fail',
    timeoutSeconds: 5,
    clientConfig: clientConfig(home, path),
    rules: [{ apiGroups: [group.join('.')], apiVersions: ['*'], resources: [plural], operations }],
    ...selectors,
  };
}

const configuration = (type: 'Mutating' | 'Validating', name: string, webhooks: object[]) => ({
  apiVersion: ADMISSION,
  kind: `${type}WebhookConfiguration`,
  metadata: { name },
  webhooks,
});

const core = (kind: string, { namespace }: Home, name: string, rest = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { namespace, name },
  ...rest,
});

const service = (home: Home, name: string, port: number, targetPort = port) =>
  core('Service', home, name, { spec: { selector: MANAGER, ports: [{ port, targetPort }] } });

const namespace = ({ namespace: name }: Home) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels: MANAGER },
});

function workload(kind: string, { namespace }: Home, name: string, labels: object, pod: object) {
  const spec = {
    nodeSelector: { 'kubernetes.io/hostname': cluster.nodeName },
    terminationGracePeriodSeconds: 1,
    ...pod,
  };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { namespace, name, labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

function manager(home: Home, name: string, serviceAccountName: string) {
  const container = {
    name: 'manager',
    image: 'node:24-slim',
    args: ['-e', MOCK],
    env: [
      { name: 'CERT', value: pair.cert },
      { name: 'KEY', value: pair.key },
    ],
    readinessProbe: { tcpSocket: { port: 9876 }, periodSeconds: 1 },
  };
  return workload(Deployments.kind, home, name, MANAGER, { serviceAccountName, containers: [container] });
}

/** The objects of each product but for its CRDs, in the order of applying. */
export function openKruiseObjects(): any[] {
  const notOwnPods = { namespaceSelector: { matchExpressions: [{ key: 'control-plane', operator: 'DoesNotExist' }] } };
  const sets = 'statefulsets.apps.kruise.io';
  return [
    namespace(KRUISE),
    core('ServiceAccount', KRUISE, 'kruise-manager'),
    core('ServiceAccount', KRUISE, 'kruise-daemon'),
    core('Secret', KRUISE, 'kruise-webhook-certs'),
    service(KRUISE, KRUISE.service, 443, 9876),
    manager(KRUISE, 'kruise-controller-manager', 'kruise-manager'),
    workload(DaemonSets.kind, KRUISE, 'kruise-daemon', DAEMON, {
      serviceAccountName: 'kruise-daemon',
      hostNetwork: true,
      containers: [{ name: 'daemon', image: images.busybox1, ports: [{ containerPort: 10221 }] }],
    }),
    configuration('Mutating', 'kruise-mutating-webhook-configuration', [
      webhook(KRUISE, 'mpod.kb.io', '/mutate-pod', 'pods', ['CREATE'], notOwnPods),
      webhook(KRUISE, 'mstatefulset.kb.io', '/mutate-apps-kruise-io-statefulset', sets, WRITES),
    ]),
    configuration('Validating', 'kruise-validating-webhook-configuration', [
      webhook(KRUISE, 'vpod.kb.io', '/validate-pod', 'pods', ['UPDATE', 'DELETE'], notOwnPods),
      webhook(KRUISE, 'vstatefulset.kb.io', '/validate-apps-kruise-io-statefulset', sets, [...WRITES, 'DELETE']),
    ]),
  ];
}

export function openKruiseGameObjects(): any[] {
  const gamePods = { objectSelector: { matchExpressions: [{ key: 'game.kruise.io/owner-gss', operator: 'Exists' }] } };
  return [
    namespace(GAME),
    core('ServiceAccount', GAME, 'kruise-game-controller-manager'),
    core('ConfigMap', GAME, 'kruise-game-manager-config', { data: { 'config.toml': '[kubernetes]\nenable = true\n' } }),
    service(GAME, GAME.service, 443, 9876),
    service(GAME, 'kruise-game-external-scaler', 6000),
    service(GAME, 'kruise-game-controller-manager-metrics-service', 8080),
    manager(GAME, 'kruise-game-controller-manager', 'kruise-game-controller-manager'),
    configuration('Mutating', 'kruise-game-mutating-webhook', [
      webhook(GAME, 'mgameserverset.kb.io', '/mutate-v1-pod', 'pods', [...WRITES, 'DELETE'], gamePods),
    ]),
    configuration('Validating', 'kruise-game-validating-webhook', [
      webhook(GAME, 'vgameserverset.kb.io', '/validate-v1alpha1-gss', 'gameserversets.game.kruise.io', WRITES),
    ]),
  ];
}

/** Replaces whatever CRD has the name. */
async function putCrd(crd: any) {
  await eventually(async () => {
    const found = await api.find(Crds, crd.metadata);
    if (!found) return installCrds([crd]);
    await api.replace(Crds, { ...crd, metadata: { ...crd.metadata, resourceVersion: found.metadata.resourceVersion } });
  });
}

/** Those that have the names of ours: with their versions and conversion, no label, and a schema that keeps all. */
function theirCrds(group: string) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const webhook = { conversionReviewVersions: ['v1'], clientConfig: clientConfig(KRUISE, '/convert') };
  return KINDS.filter((kind) => kind.group === group).map((kind) => {
    const { spec, ...crd } = crdOf(kind) as any;
    const versions = spec.versions.map((version: any) => ({ ...version, schema }));
    const conversion = CONVERTED.includes(kind.kind) ? { strategy: 'Webhook', webhook } : { strategy: 'None' };
    return { ...crd, metadata: { name: crdNameOf(kind) }, spec: { ...spec, versions, conversion } };
  });
}

/** Client-side, which is the worst case: a later client-side apply of the same object removes what this one set. */
const apply = (items: object[]) =>
  kubectl(['apply', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });

async function install(home: Home, group: string, objects: any[]) {
  const isWebhooks = ({ apiVersion }: any) => apiVersion === ADMISSION;
  // A test of our first release may have left the restricted level, which these pods do not pass.
  const labels = { 'pod-security.kubernetes.io/enforce': null };
  await api.patch(Namespaces, { name: home.namespace }, { metadata: { labels } }).catch(tolerate(404));
  await apply(objects.filter((object) => !isWebhooks(object)));
  for (const { kind, metadata } of objects.filter(({ apiVersion }) => apiVersion === 'apps/v1')) {
    await kubectl(['-n', home.namespace, 'rollout', 'status', `${kind}/${metadata.name}`, '--timeout=90s']);
  }
  const { clusterIP } = (await api.request('GET', `/api/v1/namespaces/${home.namespace}/services/${home.service}`))
    .spec;
  await eventually(() => reach(clusterIP, 443));
  await Promise.all(theirCrds(group).map(putCrd));
  await apply(objects.filter(isWebhooks));
}

export const installOpenKruise = () => install(KRUISE, 'apps.kruise.io', openKruiseObjects());

export const installOpenKruiseGame = () => install(GAME, 'game.kruise.io', openKruiseGameObjects());

/** Removes both, and puts our CRDs back. The namespaces stay, and so does the account that our game manager shares. */
export async function removeOpenKruise() {
  const isShared = ({ kind, metadata }: any) =>
    kind === 'Namespace' || (kind === 'ServiceAccount' && metadata.namespace === GAME.namespace);
  const objects = [...openKruiseObjects(), ...openKruiseGameObjects()].filter((object) => !isShared(object));
  const remove = async (some: any[]) => {
    for (const object of some) await api.delete(await api.resourceOf(object), object.metadata);
  };
  await remove(objects.filter(({ apiVersion }) => apiVersion === ADMISSION));
  await Promise.all(KINDS.filter(({ group }) => group.endsWith('.kruise.io')).map((kind) => putCrd(crdOf(kind))));
  await remove(objects);
  await eventually(async () => expect(await api.list(Pods, { labelSelector: 'control-plane' })).toEqual([]));
}

/** Resolves once a TCP connection is accepted. */
export async function reach(host: string, port: number) {
  const socket = connect({ host, port, signal: AbortSignal.timeout(2000) });
  await once(socket, 'connect').finally(() => socket.destroy());
}
