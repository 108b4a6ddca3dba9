import { Annotation } from '../../lib/api/game-server/keys';
import { PROVIDER_NAMES, providerConfig } from '../../lib/network/config';
import { planNetworkTakeover } from '../../lib/network/takeover';
import { type Conf, networkBlock } from '../support/network-block';
import { cloudCases } from './cloud-cases';
import { Model } from './model';

const ALI_ID = 'service.beta.kubernetes.io/alibaba-cloud-loadbalancer-id';
const SLB = 'AlibabaCloud-SLB';

/**
 * A server as OpenKruiseGame leaves it: on ports that are not the lowest free ones, and without shardkit's metadata.
 */
function theirs(type: string, conf: Conf, id = 2) {
  const model = new Model();
  model.set.spec.network = networkBlock(type, conf);
  for (let earlier = 0; earlier <= id; earlier++) model.settle(model.addPod(earlier, type, conf));
  const server = `arena-${id}`;
  for (const name of model.pods.keys()) if (name !== server) model.pods.delete(name);
  for (const [key, { metadata }] of model.objects) {
    if (metadata.labels['shardkit.dev/server'] !== server) model.objects.delete(key);
    for (const map of [metadata.labels, metadata.annotations])
      for (const name of Object.keys(map)) if (name.startsWith('shardkit.dev/')) delete map[name];
  }
  model.claims.clear();
  return { model, server };
}

function takeOver(model: Model) {
  const takeover = planNetworkTakeover({
    set: model.set,
    pods: [...model.pods.values()],
    nodes: new Map([['node', model.node]]),
    config: providerConfig({ providers: PROVIDER_NAMES }),
    find: ({ kind }, name) => model.objects.get(`${kind}/${name}`),
    serves: () => true,
  });
  for (const { resource, object, metadata } of takeover.records)
    model.edit(`${resource.kind}/${object.metadata.name}`, { metadata });
  return takeover;
}

const specsIn = ({ objects }: Model) => Object.fromEntries([...objects].map(([key, { spec }]) => [key, spec]));

const cases = cloudCases('x').filter(
  ({ type, conf }) => type !== 'Kubernetes-LoadBalancer' && theirs(type, conf).model.objects.size > 0,
);

test.each(cases)('every object of a $type server stays as it is', ({ type, conf }) => {
  const { model, server } = theirs(type, conf);
  const before = specsIn(model);
  expect(takeOver(model).obstacles).toEqual([]);
  model.settle(server);
  expect(specsIn(model)).toEqual(before);
});

test('a server keeps its ports on the second load balancer, also while its network is disabled', () => {
  const { model, server } = theirs(SLB, { SlbIds: 'lb-a,lb-b', PortProtocols: '7777/TCPUDP,7778/UDP' });
  model.editPod(server, { metadata: { labels: { 'game.kruise.io/network-disabled': 'true' } } });
  model.edit(`Service/${server}`, { metadata: { annotations: { [ALI_ID]: 'lb-b' } }, spec: { type: 'ClusterIP' } });
  expect(takeOver(model).obstacles).toEqual([]);
  model.settle(server);
  expect([...model.claims.keys()]).toEqual(['lb-b:504', 'lb-b:505']);
});

test('a pod stays behind the shared load balancer that its label names', () => {
  const model = new Model();
  const metadata = { labels: { 'service.k8s.alibaba/loadbalancer-id': 'lb-b' } };
  model.step(
    model.addPod(0, 'AlibabaCloud-SLB-SharedPort', { SlbIds: 'lb-a,lb-b', PortProtocols: '80' }, { metadata }),
  );
  expect([...model.claims.keys()]).toEqual(['lb-b/seats:1']);
});

test.each([
  {
    rule: 'a load balancer that the settings do not name',
    edit: { metadata: { annotations: { [ALI_ID]: 'lb-other' } } },
    says: 'other load balancers or ports',
  },
  {
    rule: 'a port that somebody has added',
    edit: { spec: { ports: [502, 9000].map((port, i) => ({ port, protocol: 'UDP', targetPort: 7777 + i })) } },
    says: 'Service arena-2 would get another type or other ports',
  },
  {
    rule: 'a Service with a foreign owner',
    edit: { metadata: { ownerReferences: [{ kind: 'Lobby', name: 'lobby', uid: 'x', controller: true }] } },
    says: 'belongs to Lobby lobby',
  },
])('refuses $rule', ({ edit, says }) => {
  const { model, server } = theirs(SLB, { SlbIds: 'lb-a', PortProtocols: '7777/UDP' });
  model.edit(`Service/${server}`, edit);
  expect(takeOver(model).obstacles).toEqual([expect.stringContaining(says)]);
});

test.each([
  { rule: 'keeps a host port', hostPort: 8001, ip: '203.0.113.20', obstacles: [], differences: [] },
  {
    rule: "refuses a host port outside the platform's range",
    hostPort: 7001,
    ip: '203.0.113.20',
    obstacles: [expect.stringContaining('portRanges.hostPort')],
    differences: [],
  },
  {
    rule: 'reports a node whose published address would change',
    hostPort: 8001,
    ip: '10.0.0.1',
    obstacles: [],
    differences: ['arena-0: its address would be given as 203.0.113.20:8001/TCP, not 10.0.0.1:8001/TCP'],
  },
])('$rule', ({ hostPort, ip, obstacles, differences }) => {
  const model = new Model();
  const status = { currentNetworkState: 'Ready', externalAddresses: [{ ip, ports: [{ port: hostPort }] }] };
  model.addPod(
    0,
    'Kubernetes-HostPort',
    { ContainerPorts: 'game:8080/TCP' },
    {
      metadata: { annotations: { [Annotation.networkStatus]: JSON.stringify(status) } },
      spec: { containers: [{ name: 'game', ports: [{ containerPort: 8080, hostPort }] }] },
    },
  );
  expect(takeOver(model)).toMatchObject({ obstacles, differences });
});
