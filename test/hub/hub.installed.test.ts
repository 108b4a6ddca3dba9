import { Hub, HubAgent } from '../../lib';
import { GameServerSets } from '../../lib/api/game-server-set';
import { Namespaces, Pods, Services } from '../../lib/api/kubernetes/resources';
import { selfSigned } from '../../lib/runtime/webhook/self-signed';
import { api, eventually, kubectl, usePlatform } from '../support';
import { synthesisedIn } from '../support/agents';
import { gameSets } from '../support/game-sets';
import { HubClient, newToken } from '../support/hub';

const scope = usePlatform();

test('the hub and an agent run as restricted pods from their constructs, and connect', async () => {
  const namespace = `${scope.namespace}-hub`;
  const host = `shardkit-hub.${namespace}.svc`;
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await scope.apply({ apiVersion: 'v1', kind: Namespaces.kind, metadata: { name: namespace, labels } });
  const tls = await selfSigned({
    dnsNames: [host, 'localhost'],
    notBefore: Date.now() - 60_000,
    notAfter: Date.now() + 3_600_000,
  });
  const [agentToken, token] = [newToken(), newToken()];
  const held = (kind: string, name: string, contents: object) => ({
    apiVersion: 'v1',
    kind,
    metadata: { namespace, name },
    ...contents,
  });
  const objects = synthesisedIn(namespace, (chart) => {
    new Hub(chart, 'hub', {
      tlsSecret: 'tls',
      clusters: [{ name: 'home', tokenSecret: 'home-token' }],
      tokens: [{ name: 'ops', tokenSecret: 'ops-token' }],
      roles: [{ role: 'operator', tokens: ['ops'], clusters: ['home'], namespaces: [scope.namespace] }],
    });
    const link = { hubUrl: `https://${host}`, tokenSecret: 'home-token', caConfigMap: 'hub-ca' };
    new HubAgent(chart, 'agent', { ...link, namespaces: [scope.namespace] });
  });
  const items = [
    held('Secret', 'tls', { type: 'kubernetes.io/tls', stringData: { 'tls.crt': tls.cert, 'tls.key': tls.key } }),
    held('Secret', 'home-token', { stringData: { token: agentToken } }),
    held('Secret', 'ops-token', { stringData: { token } }),
    held('ConfigMap', 'hub-ca', { data: { 'ca.crt': tls.cert } }),
    ...objects,
  ];
  await kubectl(['apply', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
  await gameSets(scope).make('arena', { replicas: 1 });
  await kubectl(['-n', namespace, 'rollout', 'status', 'deployments', '--timeout=60s']);

  const { clusterIP } = (await api.get(Services, { namespace, name: 'shardkit-hub' })).spec;
  const client = new HubClient(`https://${clusterIP}`, tls.cert, { authorization: `Bearer ${token}` });
  await eventually(async () => expect((await client.get('servers')).body).toMatchObject({ total: 1, stale: [] }));
  const scaled = await client.post(`sets/home/${scope.namespace}/arena/scale`, { replicas: 2, confirm: true });
  expect(scaled.body).toEqual({ changed: true });
  expect((await scope.get(GameServerSets, 'arena')).spec.replicas).toBe(2);

  const pods = await api.list(Pods, { namespace });
  const hasToken = ({ spec }: any) => JSON.stringify(spec.volumes).includes('serviceAccountToken');
  expect(Object.fromEntries(pods.map((pod) => [pod.spec.containers[0].name, hasToken(pod)]))).toEqual({
    hub: false,
    agent: true,
  });
}, 180_000);
