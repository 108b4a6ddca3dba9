import { Label } from '../../api/game-server/keys';
import { type Condition, findCondition } from '../../api/kubernetes/conditions';
import type { KubeObject } from '../../api/kubernetes/object';
import { resource, Services } from '../../api/kubernetes/resources';
import { digestOf } from '../../support/equality';
import { podIps, split } from '../addresses';
import { balancerOf, balancerSettings, rangeRequest, singly } from '../families/shared-balancer';
import { NetworkKey } from '../keys';
import { type AllocatedContext, defineProvider, type DesiredObject, messages, stuck, waiting } from '../provider';
import { listenersOf, selectorOf, servicePorts } from '../service';
import { bad, boolean, type Codec, identifier, integer, oneOf, pair, textWhere } from '../settings/codecs';
import { annotationList } from '../settings/common';
import { itemsOf, list, required, type Setting, single, strict, type ValuesOf } from '../settings/setting';

/** An object of the AWS Controllers for Kubernetes. */
interface Managed extends KubeObject {
  status?: { conditions?: Condition[]; ackResourceMetadata?: { arn?: string } };
}

const TargetGroups = resource<Managed>('elbv2.services.k8s.aws/v1alpha1', 'TargetGroup', 'targetgroups');
const Listeners = resource<Managed>('elbv2.services.k8s.aws/v1alpha1', 'Listener', 'listeners');
const Bindings = resource('elbv2.k8s.aws/v1beta1', 'TargetGroupBinding', 'targetgroupbindings');

const ARN_KEY = 'service.beta.kubernetes.io/aws-load-balancer-nlb-arn';
const PORT_KEY = 'service.beta.kubernetes.io/aws-load-balancer-nlb-port';
const ARN = /^arn:(aws[\w-]*):elasticloadbalancing:([\w-]+):\d+:loadbalancer\/net\/([\w-]+)\/(\w+)$/;
const TAGS = [{ key: 'managed-by', value: 'game.kruise.io' }];
const MAX_GROUP_NAME = 32;

const HEALTH_FIELDS = {
  healthCheckEnabled: boolean,
  healthCheckIntervalSeconds: integer(5, 300),
  healthCheckTimeoutSeconds: integer(2, 120),
  healthyThresholdCount: integer(2, 10),
  unhealthyThresholdCount: integer(2, 10),
  healthCheckPath: identifier,
  healthCheckPort: identifier,
  healthCheckProtocol: oneOf('TCP', 'HTTP', 'HTTPS'),
};
type HealthCheck = { readonly [K in keyof typeof HEALTH_FIELDS]?: ReturnType<(typeof HEALTH_FIELDS)[K]['parse']> };

const healthCheck: Setting<HealthCheck, 'optional'> = {
  name: 'NlbHealthCheck',
  doc: `Fields of the target group: ${Object.keys(HEALTH_FIELDS).join(', ')}.`,
  syntax: 'comma-separated: key:value',
  presence: 'optional',
  read(entries, attempt) {
    const fields = entries.flatMap((entry) =>
      itemsOf(entry.value).flatMap((item) =>
        attempt(entry, () => {
          const [key, value] = pair(':', () => true).parse(item);
          const codec: Codec<unknown> | undefined = Object.entries(HEALTH_FIELDS).find(([name]) => name === key)?.[1];
          return [key, codec ? codec.parse(value) : bad(`a field among ${Object.keys(HEALTH_FIELDS).join(', ')}`, key)];
        }),
      ),
    );
    return fields.length > 0 ? (Object.fromEntries(fields) as HealthCheck) : undefined;
  },
  write(fields) {
    const items = Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : `${key}:${value}`));
    return items.length > 0 ? [{ name: 'NlbHealthCheck', value: items.join(',') }] : [];
  },
};

const settings = {
  ...balancerSettings,
  arns: strict(
    required(
      list(
        'NlbARNs',
        textWhere('the ARN of an NLB', (text) => ARN.test(text)),
        'Existing load balancers, filled in order.',
      ),
    ),
  ),
  vpcId: strict(required(single('NlbVPCId', identifier, 'Their VPC.'))),
  healthCheck,
  annotations: annotationList,
};

function groupName(name: string, namespace: string): string {
  if (name.length <= MAX_GROUP_NAME) return name;
  const digest = Number(digestOf([namespace, name])).toString(36);
  return `${name.slice(0, MAX_GROUP_NAME - digest.length - 1)}-${digest}`;
}

/** The target group is created first, because the listener and the binding need the ARN that AWS gives it. */
function objectsOfPort(context: AllocatedContext<ValuesOf<typeof settings>>, index: number): DesiredObject[] {
  const { server, settings: values, allocation, find } = context;
  const { port: target, protocol: asked = 'TCP' } = values.ports[index]!;
  const [port, loadBalancerARN] = [allocation.ports[index]!, balancerOf(allocation)];
  const protocol = asked === 'TCPUDP' ? 'TCP_UDP' : asked;
  const name = `${server.name}-${port}`;
  const common = {
    name,
    labels: labelsOf(server.name),
    holds: allocation.assignedPorts.filter((assigned) => assigned.port === port),
  };
  const targetGroupARN = arnOf(find(TargetGroups, name));
  const synced = Boolean(find(Listeners, name) && (server.disabled || find(Bindings, name)));
  const listener = {
    loadBalancerARN,
    port,
    protocol,
    defaultActions: [{ type: 'forward', targetGroupARN }],
    tags: TAGS,
  };
  const binding = { targetGroupARN, targetType: 'ip', serviceRef: { name: server.name, port } };
  return [
    {
      ...common,
      resource: TargetGroups,
      labels: { ...common.labels, 'aws-load-balancer-nlb-target-group-synced': String(synced) },
      annotations: { [ARN_KEY]: loadBalancerARN, [PORT_KEY]: String(port) },
      spec: {
        name: groupName(name, server.namespace),
        protocol,
        port: target,
        vpcID: values.vpcId,
        targetType: 'ip',
        tags: TAGS,
        ...values.healthCheck,
      },
    },
    { ...common, resource: Listeners, ...(targetGroupARN && { spec: listener }) },
    ...(server.disabled ? [] : [{ ...common, resource: Bindings, ...(targetGroupARN && { spec: binding }) }]),
  ];
}

function labelsOf(server: string): Record<string, string> {
  return { 'managed-by': 'game.kruise.io', [Label.podName]: server };
}

function failureOf(object: Managed | undefined): string | undefined {
  const terminal = findCondition(object?.status?.conditions, 'ACK.Terminal');
  return terminal?.status === 'True' ? (terminal.message ?? 'no reason given') : undefined;
}

function arnOf(object: Managed | undefined): string | undefined {
  return failureOf(object) ? undefined : object?.status?.ackResourceMetadata?.arn;
}

export const awsNlb = defineProvider({
  type: 'AmazonWebServices-NLB',
  factory: 'awsNlb',
  vendor: 'aws',
  summary:
    'Ports of shared Network Load Balancers, through the ACK elbv2 controller and the AWS Load Balancer Controller.',
  settings,
  disabling: 'binding removed',
  owns: [Services, TargetGroups, Listeners, Bindings],
  balancerKeys: [ARN_KEY],
  check: ({ ports }) => ({
    errors: messages(
      ports.some(({ protocol }) => protocol === 'SCTP') && 'has an SCTP port, which an NLB does not serve',
    ),
  }),
  portRequest: ({ settings: { arns, ports }, config }) => rangeRequest(singly(arns), ports, 'awsNlb', config),

  objects(context) {
    const { server, settings: values, allocation } = context;
    const service = {
      resource: Services,
      name: server.name,
      labels: labelsOf(server.name),
      annotations: { ...values.annotations, [ARN_KEY]: balancerOf(allocation) },
      hashKey: NetworkKey.configHash,
      holds: allocation.assignedPorts,
      spec: {
        type: 'ClusterIP',
        selector: selectorOf(server.name),
        ports: servicePorts(listenersOf(values.ports, allocation.ports)),
      },
    };
    return [service, ...values.ports.flatMap((_, index) => objectsOfPort(context, index))];
  },

  failure({ server, allocation, find }) {
    for (const name of allocation.ports.map((port) => `${server.name}-${port}`)) {
      for (const kind of [TargetGroups, Listeners]) {
        const message = failureOf(find(kind, name));
        if (message) return stuck('VendorRefused', `AWS refuses ${kind.kind} ${name}: ${message}`);
      }
    }
    return undefined;
  },

  addresses({ server, settings: values, allocation, find }) {
    const late = allocation.ports.find((port) => !arnOf(find(Listeners, `${server.name}-${port}`)));
    if (late) return waiting('NoListener', `AWS has not made Listener ${server.name}-${late}`);
    const [, partition, region, name, id] = ARN.exec(balancerOf(allocation)) ?? [];
    const endPoint = `${name}-${id}.elb.${region}.amazonaws.com${partition === 'aws-cn' ? '.cn' : ''}`;
    return split(
      { inside: podIps(server.pod), outside: [{ ip: '', endPoint }] },
      listenersOf(values.ports, allocation.ports),
    );
  },
});
