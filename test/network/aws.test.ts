import { CLUSTERS } from '../../lib/api/platform/clusters';
import { providerConfig } from '../../lib/network/config';
import { readNetwork } from '../../lib/network/network-spec';
import { serverOf } from '../../lib/network/server';
import { type Conf, networkBlock } from '../support/network-block';
import { Model } from './model';

const TYPE = 'AmazonWebServices-NLB';
const GROUP = 'TargetGroup/arena-0-30001';
const arn = (name: string) => `arn:aws:elasticloadbalancing:r:1:loadbalancer/net/${name}/h`;
const confOf = (conf: Conf) => ({ PortProtocols: '7/TCP', NlbVPCId: 'v', NlbARNs: arn('n'), ...conf });
const made = { status: { ackResourceMetadata: { arn: 'arn:made' } } };
const failing = (type: string) => ({ status: { conditions: [{ type, status: 'True', message: 'AccessDenied' }] } });

/** A server whose pod was made by this release, or by one that added no gate. */
function server(conf: Conf = {}, { mutated = true } = {}) {
  const model = new Model();
  const name = model.addPod(0, TYPE, confOf(conf));
  const { provider, values } = readNetwork(networkBlock(TYPE, confOf(conf))) as any;
  const context = { config: providerConfig(), cluster: CLUSTERS.eks };
  if (mutated) model.pods.set(name, provider.mutatePod(serverOf(model.pods.get(name)), values, context));
  model.settle(name);
  const answer = () => {
    for (const kind of ['TargetGroup/', 'Listener/']) {
      for (const key of model.objects.keys()) if (key.startsWith(kind)) model.edit(key, made);
      model.settle(name);
    }
  };
  const bindings = () => [...model.objects.values()].filter(({ kind }) => kind === 'TargetGroupBinding');
  return { model, name, answer, bindings, group: () => model.objects.get(GROUP) };
}

test.each([
  ['is disabled', { labels: { 'game.kruise.io/network-disabled': 'true' } }],
  ['terminates', { deletionTimestamp: '2026-01-01T00:00:00Z' }],
])("the target group lists the pod, so that ACK's resync keeps it, until the pod %s", (_, metadata) => {
  const { model, name, group } = server();
  expect(group().spec.targets).toEqual([{ id: '10.4.1.9', port: 7 }]);
  expect(group().metadata.annotations).toHaveProperty(['elbv2.services.k8s.aws/target-management'], 'ignore');
  model.editPod(name, { metadata });
  model.settle(name);
  expect(group().spec.targets).toBeUndefined();
});

test('an error that ACK retries is shown until the object is made, and then takes no address away', () => {
  const { model, name, answer } = server();
  model.edit(GROUP, failing('ACK.Recoverable'));
  expect(model.plan(name).result).toMatchObject({ message: expect.stringMatching(/TargetGroup .*AccessDenied/) });
  answer();
  expect(model.status(name).currentNetworkState).toBe('Ready');
});

test('equal names in two namespaces or clusters get different target groups, and an existing one keeps its name', () => {
  const [one, other] = [server(), server({ NlbARNs: arn('other') })];
  expect(one.group().spec.name).not.toBe(other.group().spec.name);
  one.model.edit(GROUP, { spec: { name: 'arena-0-30001' } });
  one.model.settle(one.name);
  expect(one.group().spec.name).toBe('arena-0-30001');
});

test('a new target group serves every zone, and a CRD that drops the field causes no further write', () => {
  const { model, name, group } = server();
  expect(group().spec.attributes).toEqual([{ key: 'load_balancing.cross_zone.enabled', value: 'true' }]);
  model.edit(GROUP, { spec: { attributes: null } });
  model.settle(name);
  expect(group().spec.attributes).toBeUndefined();
});

test.each([
  [{ PortProtocols: '7/UDP,8/TCP', NlbAllowFrom: 'sg-1' }, ['arena-0-30001', 'arena-0']],
  [{ PortProtocols: '7/UDP', NlbHealthCheck: 'healthCheckPort:80' }, ['arena-0']],
])('with %j the pod is gated on the health of a binding that exists', (conf, names) => {
  const { model, name, answer, bindings } = server(conf);
  answer();
  expect(model.pods.get(name).spec.readinessGates).toEqual([{ conditionType: 'target-health.elbv2.k8s.aws/arena-0' }]);
  expect(bindings().map(({ metadata }) => metadata.name)).toEqual(names);
});

test.each([{}, { PortProtocols: '7/TCPUDP', NlbAllowFrom: 'sg-1' }])(
  'with %j a check may never pass, so there is a warning and no gate',
  (conf) => {
    const { model, name } = server(conf);
    expect(model.pods.get(name).spec.readinessGates).toBeUndefined();
    const { provider, values } = readNetwork(networkBlock(TYPE, confOf(conf))) as any;
    expect(provider.check(values).warnings).toEqual([expect.stringContaining('set healthCheckPort')]);
  },
);

test('a pod of an earlier release keeps its binding, and its address while its target group is updated', () => {
  const { model, name, answer, bindings } = server({ NlbAllowFrom: 'sg-1' }, { mutated: false });
  answer();
  const annotations = { 'elbv2.services.k8s.aws/target-management': null };
  model.edit(GROUP, { metadata: { annotations }, spec: { targets: null } });
  expect(model.plan(name)).toMatchObject({ writes: [{ verb: 'patch' }], result: { external: [expect.anything()] } });
  expect(bindings().map(({ metadata }) => metadata.name)).toEqual(['arena-0-30001']);
});

test('a security group is opened only when asked, for the traffic and the health check', () => {
  const conf = { PortProtocols: '7/UDP', NlbHealthCheck: 'healthCheckPort:80' };
  const [closed, open] = [server(conf), server({ ...conf, NlbAllowFrom: 'sg-1,10.0.0.0/16' })];
  closed.answer();
  open.answer();
  expect(closed.bindings()[0].spec.networking).toBeUndefined();
  expect(open.bindings()[0].spec.networking.ingress).toEqual([
    {
      from: [{ securityGroup: { groupID: 'sg-1' } }, { ipBlock: { cidr: '10.0.0.0/16' } }],
      ports: [
        { port: 7, protocol: 'UDP' },
        { port: 80, protocol: 'TCP' },
      ],
    },
  ]);
});
