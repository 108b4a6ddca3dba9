import type { LoadBalancerIngress, ServiceSpec } from 'kubernetes-types/core/v1';
import { Services } from '../../api/kubernetes/resources';
import { type AddressHost, podIps, split } from '../addresses';
import type { BalancerPool, PortAllocation, PortRequest } from '../allocator';
import { describeRange, type PortRangeName, portsOf, type ProviderConfig } from '../config';
import { NetworkKey } from '../keys';
import type { AllocatedContext, DesiredObject, Provider, ProviderServer } from '../provider';
import {
  ingressOf,
  listenersOf,
  noIngress,
  selectorOf,
  type ServiceListener,
  servicePorts,
  switchedType,
} from '../service';
import { identifier } from '../settings/codecs';
import { allowNotReadyContainers, fixed } from '../settings/common';
import { type ExposedPort, portProtocols, slotOf } from '../settings/ports';
import {
  list,
  required,
  type Setting,
  type Settings,
  strict,
  type StringMap,
  type ValuesOf,
} from '../settings/setting';

// Network types with one Service for each server, on ports of a load balancer that many servers share.

export const balancerSettings = { ports: portProtocols(), fixed, allowNotReadyContainers };

export function balancerIds(name: string): Setting<readonly string[], 'required'> {
  return strict(required(list(name, identifier, 'Existing load balancers, filled in order. Append one to add room.')));
}

/** What a vendor adds to a Service. */
export interface VendorParts {
  readonly labels?: StringMap;
  readonly annotations: StringMap;
  readonly spec?: ServiceSpec;
  /** Ports are always named `<port>-<protocol>`. */
  readonly byProtocol?: boolean;
}

export function balancerService(
  name: string,
  server: Pick<ProviderServer, 'name' | 'disabled'>,
  listeners: readonly ServiceListener[],
  parts: VendorParts,
): DesiredObject {
  const { labels, annotations, spec = {}, byProtocol } = parts;
  return {
    resource: Services,
    name,
    labels,
    annotations,
    hashKey: NetworkKey.configHash,
    spec: {
      ...switchedType(server.disabled, spec),
      selector: selectorOf(server.name),
      ports: servicePorts(listeners, { byProtocol }),
    },
  };
}

export function rangeRequest(
  pools: readonly BalancerPool[],
  ports: readonly ExposedPort[],
  name: PortRangeName,
  config: ProviderConfig,
): PortRequest {
  const range = config.portRanges[name];
  return {
    pools,
    slots: ports.map(slotOf),
    candidates: () => portsOf(range),
    remedy: `list another load balancer, or widen ${describeRange(name, range)}`,
  };
}

export function singly(balancers: readonly string[]): BalancerPool[] {
  return [...new Set(balancers)].map((balancer) => [balancer]);
}

export function balancerOf({ assignedPorts }: PortAllocation): string {
  return assignedPorts[0]?.balancer ?? '';
}

type Values<S extends Settings> = ValuesOf<typeof balancerSettings & S>;

export interface SharedBalancerRow<S extends Settings> extends Pick<
  Provider<S, Values<S>>,
  'type' | 'factory' | 'vendor' | 'summary' | 'settings' | 'check'
> {
  readonly range: PortRangeName;
  /** The annotation that names the load balancer. */
  readonly idKey: string;
  /** The ids of the load balancers to share. If there are none, the vendor creates one for each Service. */
  balancers(settings: Values<S>): readonly string[];
  spread?(settings: Values<S>): boolean;
  service(settings: Values<S>, balancer: string, listeners: readonly ServiceListener[]): VendorParts;
  /** @default - the IP of the first entry */
  hosts?(ingress: readonly LoadBalancerIngress[], settings: Values<S>): AddressHost[];
}

export function sharedBalancer<S extends Settings>(row: SharedBalancerRow<S>): Provider<typeof balancerSettings & S> {
  const { type, factory, vendor, summary, range, idKey } = row;
  const portsIn = (settings: Values<S>): readonly ExposedPort[] =>
    (settings as ValuesOf<typeof balancerSettings>).ports;
  const listenersIn = ({ settings, allocation, config }: AllocatedContext<Values<S>>): ServiceListener[] => {
    if (allocation.ports.length > 0) return listenersOf(portsIn(settings), allocation.ports);
    const lowest = portsOf(config.portRanges[range]);
    return listenersOf(
      portsIn(settings),
      portsIn(settings).map(() => lowest.next().value as number),
    );
  };
  return {
    ...{ type, factory, vendor, summary },
    settings: { ...balancerSettings, ...row.settings },
    disabling: 'Service type',
    owns: [Services],
    balancerKeys: [idKey],
    check: (settings, pod) => row.check?.(settings, pod) ?? {},

    portRequest({ settings, config }) {
      const pools = singly(row.balancers(settings));
      if (pools.length === 0) return undefined;
      return { ...rangeRequest(pools, portsIn(settings), range, config), spread: row.spread?.(settings) };
    },

    objects(context) {
      const { server, settings, allocation } = context;
      const [balancer, listeners] = [balancerOf(allocation), listenersIn(context)];
      const parts = row.service(settings, balancer, listeners);
      // The id is written last: a user's annotation with another id would put the Service on ports with no port claim.
      const annotations = { ...parts.annotations, ...(balancer && { [idKey]: balancer }) };
      const service = balancerService(server.name, server, listeners, { ...parts, annotations });
      return [balancer ? { ...service, holds: allocation.assignedPorts } : service];
    },

    addresses(context) {
      const { server, settings, find } = context;
      const ingress = ingressOf(find(Services, server.name));
      const [first] = ingress;
      if (!first) return noIngress(server.name);
      const outside = row.hosts?.(ingress, settings) ?? [first.ip ? { ip: first.ip } : hostOf(first)];
      return split({ inside: podIps(server.pod), outside }, listenersIn(context));
    },
  };
}

export function hostOf({ ip = '', hostname }: LoadBalancerIngress): AddressHost {
  return { ip, endPoint: hostname };
}
