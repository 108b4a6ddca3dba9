import { isAnnotationKey } from '../../api/kubernetes/names';
import { grouped, podIps } from '../addresses';
import { annotationOf, elasticIp, podAddress } from '../families/pod-address';
import { balancerIds, sharedBalancer } from '../families/shared-balancer';
import { messages } from '../provider';
import { anyText, boolean, type Codec, identifier, integer, jsonText, oneOf } from '../settings/codecs';
import { trafficPolicy } from '../settings/common';
import { annotated, annotationsFrom, passedOn, type Setting, single, strict, withDefault } from '../settings/setting';

const ELB = 'kubernetes.io/elb.';

function elb<T>(name: string, key: string, codec: Codec<T>, doc: string): Setting<T, 'optional'> {
  return annotated(ELB + key, single(name, codec, doc));
}

const elbAnnotations = {
  class: withDefault('dedicated', elb('ElbClass', 'class', oneOf('dedicated', 'shared'), 'The kind of load balancer.')),
  algorithm: withDefault(
    'ROUND_ROBIN',
    elb(
      'ElbLbAlgorithm',
      'lb-algorithm',
      oneOf('ROUND_ROBIN', 'LEAST_CONNECTIONS', 'SOURCE_IP'),
      'How backends are chosen.',
    ),
  ),
  sessionAffinityFlag: withDefault(
    'off',
    elb('ElbSessionAffinityFlag', 'session-affinity-flag', oneOf('on', 'off'), 'Session affinity.'),
  ),
  sessionAffinityOption: withDefault(
    '',
    strict(elb('ElbSessionAffinityOption', 'session-affinity-option', jsonText, 'Its settings.')),
  ),
  transparentClientIp: withDefault(
    false,
    elb('ElbTransparentClientIP', 'enable-transparent-client-ip', boolean, "Keeps the player's source address."),
  ),
  xForwardedHost: withDefault(false, elb('ElbXForwardedHost', 'x-forwarded-host', boolean, 'Rewrites that header.')),
  healthCheckFlag: withDefault(
    'on',
    strict(elb('LBHealthCheckFlag', 'health-check-flag', oneOf('on', 'off'), 'Health checks.')),
  ),
  healthCheckOption: withDefault(
    '',
    strict(elb('LBHealthCheckOption', 'health-check-option', jsonText, 'Their settings.')),
  ),
  connectionLimit: withDefault(
    -1,
    elb('ElbConnLimit', 'connection-limit', integer(-1, 2 ** 31 - 1), 'For class shared; -1 is no limit.'),
  ),
  idleTimeoutSeconds: elb('ElbIdleTimeout', 'idle-timeout', integer(0, 4000), 'When an idle connection is closed.'),
  requestTimeoutSeconds: elb('ElbRequestTimeout', 'request-timeout', integer(1, 300), 'For HTTP listeners.'),
  responseTimeoutSeconds: elb('ElbResponseTimeout', 'response-timeout', integer(1, 300), 'For HTTP listeners.'),
};

export const huaweiElb = sharedBalancer({
  type: 'HwCloud-ELB',
  factory: 'huaweiElb',
  vendor: 'hwcloud',
  summary: "Ports of shared load balancers, on a cluster that runs Huawei's cloud controller manager.",
  settings: {
    ids: balancerIds('ElbIds'),
    externalTrafficPolicy: trafficPolicy('Cluster'),
    publishNotReadyAddresses: withDefault(
      false,
      single('PublishNotReadyAddresses', boolean, 'Sends traffic to pods that are not Ready.'),
    ),
    ...elbAnnotations,
  },
  range: 'huaweiElb',
  idKey: `${ELB}id`,
  check: ({ sessionAffinityFlag, sessionAffinityOption }) => ({
    warnings: messages(
      sessionAffinityFlag === 'on' &&
        !sessionAffinityOption &&
        'turns on session affinity, for which Huawei needs ElbSessionAffinityOption',
    ),
  }),
  balancers: ({ ids }) => ids,
  service: (settings) => ({
    annotations: annotationsFrom(elbAnnotations, {
      ...settings,
      healthCheckOption: settings.healthCheckFlag === 'on' ? settings.healthCheckOption : undefined,
      connectionLimit: settings.class === 'shared' ? settings.connectionLimit : undefined,
    }),
    spec: {
      externalTrafficPolicy: settings.externalTrafficPolicy,
      publishNotReadyAddresses: settings.publishNotReadyAddresses || undefined,
    },
    byProtocol: true,
  }),
});

export const huaweiCceElb = sharedBalancer({
  type: 'HwCloud-CCE-ELB',
  factory: 'huaweiCceElb',
  vendor: 'hwcloud',
  summary: 'Ports of a shared load balancer on CCE, or a new load balancer for each server.',
  settings: {
    id: strict(single(`${ELB}id`, identifier, 'An existing load balancer to share.')),
    autoCreate: strict(single(`${ELB}autocreate`, jsonText, 'Describes the load balancer to make for each server.')),
    externalTrafficPolicy: trafficPolicy('Cluster'),
    // A name without a prefix is far more likely a mistyped setting than an annotation.
    annotations: passedOn(
      'any annotation key with a prefix',
      'Annotations of the Service.',
      (name) => name.includes('/') && isAnnotationKey(name),
    ),
  },
  range: 'huaweiCceElb',
  idKey: `${ELB}id`,
  check: ({ id, autoCreate }) => ({
    errors: messages(!id === !autoCreate && `needs either ${ELB}id or ${ELB}autocreate, and not both`),
  }),
  balancers: ({ id }) => (id ? [id] : []),
  service: ({ annotations, autoCreate, externalTrafficPolicy }) => ({
    annotations: { ...annotations, ...(autoCreate && { [`${ELB}autocreate`]: autoCreate }) },
    spec: { externalTrafficPolicy },
    byProtocol: true,
  }),
});

const Y = 'yangtse.io/';

function copied<T>(key: string, codec: Codec<T>, doc: string): Setting<T, 'optional'> {
  return annotated(Y + key, single(Y + key, codec, doc));
}

export const huaweiCceEip = podAddress({
  type: 'HwCloud-CCE-EIP',
  factory: 'huaweiCceEip',
  vendor: 'hwcloud',
  summary: 'An elastic IP for each pod, on CCE Turbo.',
  settings: {
    allocate: copied('pod-with-eip', boolean, 'Makes an IP with each pod.'),
    bandwidthMbps: copied('eip-bandwidth-size', integer(1, 100_000), 'Its bandwidth.'),
    networkType: copied('eip-network-type', identifier, 'Such as `5_bgp`.'),
    chargeMode: copied('eip-charge-mode', identifier, 'bandwidth or traffic.'),
    bandwidthName: copied('eip-bandwidth-name', anyText, "The bandwidth's name."),
    bandwidthId: copied('eip-bandwidth-id', identifier, 'A shared bandwidth.'),
    eipId: copied('eip-id', identifier, 'An existing IP, for a set of one server.'),
    securityGroupIds: copied('security-group-ids', anyText, "The pod's security groups, comma-separated."),
    additionalSecurityGroupIds: copied('additional-security-group-ids', anyText, 'Further ones.'),
  },
  keepsAddress: ({ eipId }) => eipId !== undefined,
  addresses: ({ server: { pod }, settings: { allocate, eipId } }) =>
    allocate || eipId
      ? elasticIp(pod, annotationOf(pod, `${Y}allocated-ipv4-eip`))
      : grouped({ inside: podIps(pod), outside: [] }, []),
});
