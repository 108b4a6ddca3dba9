import type { LoadBalancerIngress, Service, ServicePort, ServiceSpec } from 'kubernetes-types/core/v1';
import { Label } from '../api/game-server/keys';
import type { IpFamily, PortMapping } from './addresses';
import { NetworkKey } from './keys';
import { type NetworkPending, type ProviderServer, waiting } from './provider';
import { type ExposedPort, protocolsOf } from './settings/ports';
import type { StringMap } from './settings/setting';

// Helpers for the Services that providers describe.

/** One protocol of an exposed port, and the Service's port for it. */
export interface ServiceListener extends PortMapping {
  readonly protocol: string;
  readonly inside: number;
  readonly outside: number;
}

/** `outside` has the public port for each item. It defaults to the container port. */
export function listenersOf(ports: readonly ExposedPort[], outside: readonly number[] = []): ServiceListener[] {
  return ports.flatMap((item, index) =>
    protocolsOf(item).map((protocol) => ({
      name: String(item.port),
      protocol,
      inside: item.port,
      outside: outside[index] ?? item.port,
    })),
  );
}

export function protocolName({ inside, protocol }: ServiceListener): string {
  return `${inside}-${protocol.toLowerCase()}`;
}

/** Ports are named by number. The protocol is added if two names would collide, or if `byProtocol` is set. */
export function servicePorts(listeners: readonly ServiceListener[], { byProtocol = false } = {}): ServicePort[] {
  return listeners.map((listener) => {
    const { name, protocol, inside, outside } = listener;
    const collides = listeners.some((other) => other !== listener && other.name === name);
    return {
      name: byProtocol || collides ? protocolName(listener) : name,
      protocol,
      port: outside,
      targetPort: inside,
    };
  });
}

export function selectorOf(podName: string): StringMap {
  return { [Label.podName]: podName };
}

/** Matches no pod while the server's network is disabled. That cuts traffic and keeps every port. */
export function switchedSelector({ name, disabled }: ProviderServer): StringMap {
  return disabled ? { [NetworkKey.disabledSelector]: name } : selectorOf(name);
}

/** The API server refuses load-balancer fields on a ClusterIP Service, so a disabled Service omits them. */
export function switchedType(disabled: boolean, balancer: ServiceSpec): ServiceSpec {
  return disabled ? { type: 'ClusterIP' } : { type: 'LoadBalancer', ...balancer };
}

export function familyFields(families: readonly IpFamily[] | undefined): ServiceSpec {
  const ipFamilies = [...new Set(families)];
  return families ? { ipFamilies, ipFamilyPolicy: ipFamilies.length > 1 ? 'RequireDualStack' : 'SingleStack' } : {};
}

export function ingressOf(service: Service | undefined): LoadBalancerIngress[] {
  return service?.status?.loadBalancer?.ingress?.filter(({ ip, hostname }) => ip || hostname) ?? [];
}

export function noIngress(service: string): NetworkPending {
  return waiting('NoLoadBalancerAddress', `the load balancer's controller has given Service ${service} no address`);
}
