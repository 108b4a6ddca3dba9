import type { Pod, ServiceSpec } from 'kubernetes-types/core/v1';
import { isTrue } from '../../../api/kubernetes/conditions';
import { withReadinessGates } from '../../pod-edits';
import { type NetworkPending, waiting } from '../../provider';
import { type Codec, integer, oneOf, textWhere } from '../../settings/codecs';
import {
  annotated,
  annotationsFrom,
  type Setting,
  single,
  strict,
  type StringMap,
  type ValuesOf,
  withDefault,
} from '../../settings/setting';

export const ALI = 'service.beta.kubernetes.io/alibaba-cloud-loadbalancer-';
export const ID_KEY = `${ALI}id`;
export const NLB_CLASS = 'alibabacloud.com/nlb';

/** Keeps kube-proxy from adding rules for Services that share an address. */
export const PROXY_LABEL = { 'service.kubernetes.io/service-proxy-name': 'dummy' };

export function onBalancer(id: string): StringMap {
  return { [ID_KEY]: id, [`${ALI}force-override-listeners`]: 'true' };
}

/** An NLB that sends traffic straight to pods. */
export function directNlb(externalTrafficPolicy: string): ServiceSpec {
  return { loadBalancerClass: NLB_CLASS, externalTrafficPolicy, allocateLoadBalancerNodePorts: false };
}

/** An ISP line, such as `BGP_PRO`. It becomes part of object names. */
export const lineName = textWhere('letters, digits, - and _', (text) => /^[a-z0-9]([\w-]*[a-z0-9])?$/i.test(text));

export function inName(line: string): string {
  return line.toLowerCase().replaceAll('_', '-');
}

/** Adds a readiness gate for each Service. The cloud's controller sets it once the pod is a backend. */
export function gatedOn(pod: Pod, services: readonly string[]): Pod {
  return withReadinessGates(
    pod,
    services.map((service) => `service.readiness.alibabacloud.com/${service}`),
  );
}

export function unlessReady(pod: Pod): NetworkPending | undefined {
  return isTrue(pod.status?.conditions, 'Ready') ? undefined : waiting('PodNotReady', 'the pod is not Ready');
}

function health<T>(name: string, key: string, codec: Codec<T>, fallback: T, doc: string): Setting<T, 'defaulted'> {
  return annotated(ALI + key, withDefault(fallback, strict(single(name, codec, doc))));
}

const onOff = oneOf('on', 'off');
const uri = textWhere('at most 80 characters, starting with /', (text) => /^\/\S{0,79}$/.test(text));
const domain = textWhere(
  'a lower-case host name of at most 80 characters',
  (text) => text.length <= 80 && /^[a-z0-9]+([-.][a-z0-9]+)*$/.test(text),
);
const schemes = textWhere('http:PORT or https:PORT, comma-separated', (text) =>
  text.split(',').every((item) => /^https?:\d+$/.test(item)),
);

const whileOn = {
  healthCheckType: health(
    'LBHealthCheckType',
    'health-check-type',
    oneOf('tcp', 'http'),
    'tcp',
    'How backends are checked.',
  ),
  healthCheckTimeoutSeconds: health(
    'LBHealthCheckConnectTimeout',
    'health-check-connect-timeout',
    integer(1, 300),
    5,
    'The wait for an answer.',
  ),
  healthCheckIntervalSeconds: health(
    'LBHealthCheckInterval',
    'health-check-interval',
    integer(1, 50),
    10,
    'The time between checks.',
  ),
  healthyThreshold: health(
    'LBHealthyThreshold',
    'healthy-threshold',
    integer(2, 10),
    2,
    'Passes that make a backend healthy.',
  ),
  unhealthyThreshold: health(
    'LBUnhealthyThreshold',
    'unhealthy-threshold',
    integer(2, 10),
    2,
    'Failures that make it unhealthy.',
  ),
};

const whileHttp = {
  healthCheckUri: health('LBHealthCheckUri', 'health-check-uri', uri, '', 'The path of an HTTP check.'),
  healthCheckDomain: health('LBHealthCheckDomain', 'health-check-domain', domain, '', 'Its host.'),
  healthCheckMethod: health<'get' | 'head' | ''>(
    'LBHealthCheckMethod',
    'health-check-method',
    oneOf('get', 'head'),
    '',
    'Its method.',
  ),
};

const slbAlways = {
  healthCheckSwitch: health(
    'LBHealthCheckSwitch',
    'health-check-switch',
    onOff,
    'on',
    'Health checks of TCP and UDP listeners.',
  ),
  healthCheckFlag: health('LBHealthCheckFlag', 'health-check-flag', onOff, 'off', 'Health checks of HTTP listeners.'),
};
const slbHttp = {
  ...whileHttp,
  healthCheckProtocolPort: health(
    'LBHealthCheckProtocolPort',
    'protocol-port',
    schemes,
    '',
    'Listeners that speak HTTP.',
  ),
};
export const slbHealth = { ...slbAlways, ...whileOn, ...slbHttp };

const nlbAlways = { healthCheckFlag: health('LBHealthCheckFlag', 'health-check-flag', onOff, 'on', 'Health checks.') };
const nlbOn = {
  ...whileOn,
  healthCheckPort: health(
    'LBHealthCheckConnectPort',
    'health-check-connect-port',
    integer(0, 65535),
    0,
    "The port checked; 0 is the backend's own.",
  ),
};
export const nlbHealth = { ...nlbAlways, ...nlbOn, ...whileHttp };

export function slbHealthAnnotations(values: ValuesOf<typeof slbHealth>): StringMap {
  if (values.healthCheckSwitch === 'off') return annotationsFrom(slbAlways, values);
  return annotationsFrom(values.healthCheckType === 'http' ? slbHealth : { ...slbAlways, ...whileOn }, values);
}

export function nlbHealthAnnotations(values: ValuesOf<typeof nlbHealth>): StringMap {
  if (values.healthCheckFlag === 'off') return annotationsFrom(nlbAlways, values);
  return annotationsFrom(values.healthCheckType === 'http' ? nlbHealth : { ...nlbAlways, ...nlbOn }, values);
}
