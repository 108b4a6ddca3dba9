import { parsedJson } from '../../support/json';
import { grouped, podIps } from '../addresses';
import { annotationOf, NO_RESULT, podAddress, recordsIn } from '../families/pod-address';
import { balancerIds, sharedBalancer } from '../families/shared-balancer';
import { messages } from '../provider';
import { boolean, identifier, integer } from '../settings/codecs';
import { allocateNodePorts, annotationList } from '../settings/common';
import { annotated, passedOn, single, type StringMap, withDefault } from '../settings/setting';

const CLB = 'service.beta.kubernetes.io/volcengine-loadbalancer-';

export const volcengineClb = sharedBalancer({
  type: 'Volcengine-CLB',
  factory: 'volcengineClb',
  vendor: 'volcengine',
  summary: 'Ports of shared load balancers.',
  settings: {
    ids: balancerIds('ClbIds'),
    allocateNodePorts,
    annotations: annotationList,
    scatter: withDefault(false, single('EnableClbScatter', boolean, 'Spreads servers evenly over the load balancers.')),
    multiIngress: withDefault(
      false,
      single('EnableMultiIngress', boolean, "Publishes all of the load balancer's addresses."),
    ),
  },
  range: 'volcengineClb',
  idKey: `${CLB}id`,
  balancers: ({ ids }) => ids,
  spread: ({ scatter }) => scatter,
  service: ({ annotations, allocateNodePorts }) => ({
    annotations: { [`${CLB}address-type`]: 'PUBLIC', [`${CLB}scheduler`]: 'wrr', ...annotations },
    spec: { allocateLoadBalancerNodePorts: allocateNodePorts },
    byProtocol: true,
  }),
  hosts: (ingress, { multiIngress }) =>
    ingress.slice(0, multiIngress ? undefined : 1).map(({ ip, hostname = '' }) => ({ ip: ip ?? hostname })),
});

const V = 'vke.volcengine.com/';

export const volcengineEip = podAddress({
  type: 'Volcengine-EIP',
  factory: 'volcengineEip',
  vendor: 'volcengine',
  summary: 'An elastic IP for each pod.',
  settings: {
    eipId: annotated(
      `${V}primary-eip-id`,
      single(`${V}primary-eip-id`, identifier, 'An existing IP, for a set of one server.'),
    ),
    bandwidthMbps: single('bandwidth', integer(1, 100_000), 'Peak bandwidth.'),
    billingType: single('billingType', integer(0, 100), "The vendor's number for a way of billing."),
    attributes: passedOn(
      'any other name in lowerCamelCase',
      'Further attributes, such as `name`, `isp` and `description`.',
      (name) => /^[a-z]\w*$/.test(name),
    ),
  },
  keepsAddress: ({ eipId }) => eipId !== undefined,
  check: ({ eipId, ...rest }) => ({
    warnings: messages(
      eipId &&
        Object.values(rest).some((value) => value !== undefined) &&
        'names an existing IP, so its other settings are ignored',
    ),
  }),
  annotations(_, { eipId, bandwidthMbps: bandwidth, billingType, attributes }): StringMap {
    if (eipId) return {};
    const given = JSON.stringify({ ...attributes, bandwidth, billingType });
    return {
      [`${V}primary-eip-allocate`]: '{"type": "Elastic"}',
      [`${V}primary-eip-attributes`]: given === '{}' ? JSON.stringify({ description: 'For a game server' }) : given,
    };
  },
  addresses({ server: { pod } }) {
    const listed = parsedJson(annotationOf(pod, `${V}allocated-eips`));
    const eips = recordsIn<{ EipAddress: string; EniIp: string }>(listed).filter(({ EipAddress }) => EipAddress);
    if (eips.length === 0) return NO_RESULT;
    const inside = eips.map(({ EniIp }) => String(EniIp ?? podIps(pod)[0]));
    return grouped({ inside, outside: eips.map(({ EipAddress }) => ({ ip: String(EipAddress) })) }, []);
  },
});
