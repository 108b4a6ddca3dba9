import { isDnsSubdomain } from '../../api/kubernetes/names';
import { parsedJson } from '../../support/json';
import { joined, podIps, split, splitHostPort } from '../addresses';
import { annotationOf, NO_RESULT, podAddress, recordsIn } from '../families/pod-address';
import type { ProviderServer } from '../provider';
import { listenersOf } from '../service';
import { identifier, textWhere } from '../settings/codecs';
import { portProtocols } from '../settings/ports';
import { list, single, type StringMap, type ValuesOf } from '../settings/setting';

const T = 'networking.cloud.tencent.com/';

/** The vendor's controller gives either `address`, or `hostname` and `loadbalancerPort`. */
interface MappedPort {
  port: number;
  protocol: string;
  address: string;
  hostname: string;
  loadbalancerPort: number;
}

const settings = {
  ports: portProtocols(),
  portPool: single(
    'PortPool',
    textWhere('a name', isDnsSubdomain),
    'The CLBPortPool, which you create. By default `<namespace>-<set>`.',
  ),
  ids: list('ClbIds', identifier, 'Not used here: the port pool names the load balancers.'),
};

function request(
  { namespace, set, disabled }: ProviderServer,
  { ports, portPool }: ValuesOf<typeof settings>,
): StringMap {
  const pool = portPool ?? `${namespace}-${set}`;
  return {
    [`${T}enable-clb-port-mapping`]: String(!disabled),
    [`${T}clb-port-mapping`]: ports.map(({ port, protocol = 'TCP' }) => `${port} ${protocol} ${pool}\n`).join(''),
  };
}

export const tencentClb = podAddress({
  type: 'TencentCloud-CLB',
  factory: 'tencentClb',
  vendor: 'tencentcloud',
  summary: 'Ports from a port pool of tke-extend-network-controller.',
  settings,
  disabling: 'pod annotation',
  annotations: request,
  podMetadata: ({ server, settings: values }) => ({ annotations: request(server, values) }),

  addresses({ server: { pod }, settings: values }) {
    if (annotationOf(pod, `${T}clb-port-mapping-status`) !== 'Ready') return NO_RESULT;
    const mapped = recordsIn<MappedPort>(parsedJson(annotationOf(pod, `${T}clb-port-mapping-result`))).flatMap(
      (result) => {
        const {
          port,
          protocol,
          hostname,
          loadbalancerPort,
          address = `${hostname ?? ''}:${loadbalancerPort}`,
        } = result;
        const outside = splitHostPort(String(address));
        return outside
          ? [{ name: String(port), protocol, inside: Number(port), outside: outside.port, ip: outside.host }]
          : [];
      },
    );
    // After a change of ports, the result annotation is stale for a while.
    const complete = listenersOf(values.ports).every(({ inside }) => mapped.some((one) => one.inside === inside));
    return complete
      ? joined(mapped.map((one) => split({ inside: podIps(pod), outside: [{ ip: one.ip }] }, [one])))
      : NO_RESULT;
  },
});
