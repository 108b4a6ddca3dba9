import { Label } from '../../../api/game-server/keys';
import { Services } from '../../../api/kubernetes/resources';
import { grouped, podIps } from '../../addresses';
import { portsOf } from '../../config';
import { withPorts } from '../../pod-edits';
import { defineProvider, waiting } from '../../provider';
import { ingressOf, listenersOf, noIngress, type ServiceListener } from '../../service';
import { identifier } from '../../settings/codecs';
import { required, single, strict } from '../../settings/setting';
import { ALI, directNlb, gatedOn, nlbHealth, nlbHealthAnnotations, PROXY_LABEL, unlessReady } from './common';
import {
  balancerIndexOf,
  balancerName,
  balancersFor,
  idsOn,
  isPrivate,
  onDemandErrors,
  onDemandSettings,
  rangeOf,
} from './on-demand';

/** One Service selects the whole set, and a port reaches one pod because only that pod declares its name. */
function portName(id: number, { protocol, inside }: ServiceListener): string {
  return `${protocol.toLowerCase()}-${id}-${inside}`;
}

export const alibabaAutoNlbs = defineProvider({
  type: 'AlibabaCloud-AutoNLBs',
  factory: 'alibabaAutoNlbs',
  vendor: 'alibabacloud',
  summary: 'Network Load Balancers that the cloud makes as the set grows, with one Service for each.',
  settings: {
    ...onDemandSettings,
    zoneMaps: strict(required(single('ZoneMaps', identifier, 'Zones and vSwitches, as `zone:vswitch,zone:vswitch`.'))),
    ...nlbHealth,
  },
  owns: [Services],
  keepsAddress: () => true,
  check: (settings) => ({ errors: onDemandErrors(settings) }),

  mutatePod({ pod, set, id }, settings) {
    const ports = listenersOf(settings.ports).map((one) => ({
      name: portName(id, one),
      containerPort: one.inside,
      protocol: one.protocol,
    }));
    const services = settings.lines.map((line) => balancerName(set, line, balancerIndexOf(id, settings)));
    return gatedOn(
      withPorts(pod, (_, index) => (index === 0 ? ports : [])),
      services,
    );
  },

  sharedObjects({ set, settings }) {
    const range = [...portsOf(rangeOf(settings))];
    const count = settings.ports.length;
    return balancersFor(set.highestId, settings).map(({ line, index }) => ({
      resource: Services,
      name: balancerName(set.name, line, index),
      labels: PROXY_LABEL,
      annotations: {
        [`${ALI}zone-maps`]: settings.zoneMaps,
        ...(isPrivate(line) && { [`${ALI}address-type`]: 'intranet' }),
        ...nlbHealthAnnotations(settings),
      },
      spec: {
        type: 'LoadBalancer',
        ...directNlb(settings.externalTrafficPolicy),
        selector: { [Label.ownerSet]: set.name },
        ports: idsOn(index, settings).flatMap((id, slot) =>
          listenersOf(settings.ports, range.slice(slot * count, (slot + 1) * count)).map((one) => {
            const name = portName(id, one);
            return { name, protocol: one.protocol, port: one.outside, targetPort: name };
          }),
        ),
      },
    }));
  },

  addresses({ server: { pod, set, id }, settings, find }) {
    const lines = settings.lines.map((line) => {
      const name = balancerName(set, line, balancerIndexOf(id, settings));
      const service = find(Services, name);
      return { line, name, service, ingress: ingressOf(service)[0] };
    });
    const late = lines.find(({ ingress }) => !ingress);
    if (late) return noIngress(late.name);
    // The Service follows the set's settings, which may be newer than the pod's.
    const mappings = listenersOf(settings.ports).map((one) => {
      const name = portName(id, one);
      return { ...one, name, outside: lines[0]?.service?.spec?.ports?.find((port) => port.name === name)?.port ?? 0 };
    });
    if (mappings.some(({ outside }) => !outside))
      return waiting('NoPort', `Service ${lines[0]?.name} has no port for the server`);
    const endPoint = lines.map(({ line, ingress }) => `${ingress?.hostname ?? ingress?.ip}/${line}`).join(',');
    return unlessReady(pod) ?? grouped({ inside: podIps(pod), outside: [{ ip: '', endPoint }] }, mappings);
  },
});
