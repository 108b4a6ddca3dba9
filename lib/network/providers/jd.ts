import { annotationOf, elasticIp, podAddress } from '../families/pod-address';
import { balancerIds, sharedBalancer } from '../families/shared-balancer';
import { messages } from '../provider';
import { boolean, identifier, integer, oneOf } from '../settings/codecs';
import { allocateNodePorts, annotationList } from '../settings/common';
import { annotated, single, withDefault } from '../settings/setting';

const JD = 'service.beta.kubernetes.io/jdcloud-';

export const jdNlb = sharedBalancer({
  type: 'JdCloud-NLB',
  factory: 'jdNlb',
  vendor: 'jdcloud',
  summary: 'Ports of shared Network Load Balancers.',
  settings: {
    ids: balancerIds('NlbIds'),
    allocateNodePorts,
    annotations: annotationList,
    algorithm: withDefault(
      'RoundRobin',
      single(`${JD}lb-algorithm`, oneOf('RoundRobin', 'LeastConn', 'IpHash'), 'How backends are chosen.'),
    ),
    idleTimeoutSeconds: withDefault(
      600,
      single(`${JD}lb-idle-time`, integer(1, 86_400), 'When an idle connection is closed.'),
    ),
  },
  range: 'jdNlb',
  idKey: `${JD}loadbalancer-id`,
  check: ({ ports }) => ({
    errors: messages(
      ports.some(({ protocol }) => protocol === 'TCPUDP') &&
        'has a TCPUDP port, but JD Cloud refuses two listeners on one port; list TCP and UDP apart',
    ),
  }),
  balancers: ({ ids }) => ids,
  service({ annotations, allocateNodePorts, algorithm, idleTimeoutSeconds }, id, ports) {
    const listeners = ports.map(({ protocol }) => ({
      protocol,
      connectionIdleTimeSeconds: idleTimeoutSeconds,
      backend: { proxyProtocol: false, algorithm },
    }));
    const spec = { version: 'v1', loadBalancerId: id, loadBalancerType: 'nlb', internal: false, listeners };
    return {
      annotations: { [`${JD}load-balancer-spec`]: JSON.stringify(spec), ...annotations },
      spec: { allocateLoadBalancerNodePorts: allocateNodePorts },
    };
  },
});

const J = 'jdos.jd.com/';

export const jdEip = podAddress({
  type: 'JdCloud-EIP',
  factory: 'jdEip',
  vendor: 'jdcloud',
  summary: 'An elastic IP for each pod.',
  settings: {
    // The misspelling "bandwith" is the vendor's.
    bandwidthMbps: annotated(`${J}eip.bandwith`, single('Bandwidth', integer(1, 100_000), 'Peak bandwidth.')),
    chargeType: annotated(`${J}eip.chargeMode`, single('ChargeType', identifier, 'How the IP is billed.')),
    fixed: annotated(`${J}eip.static`, single('Fixed', boolean, 'Keeps the IP when the pod is recreated.')),
  },
  annotations: ({ namespace, name }) => ({ [`${J}eip.enable`]: 'true', [`${J}eip-name`]: `${namespace}/${name}` }),
  addresses: ({ server: { pod } }) =>
    elasticIp(pod, annotationOf(pod, `${J}eip.id`) && annotationOf(pod, `${J}eip.ip`)),
});
