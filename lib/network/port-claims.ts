import type { Service } from 'kubernetes-types/core/v1';
import { createHash } from 'node:crypto';
import type { KubeObject, Ref } from '../api/kubernetes/object';
import type { PortClaim } from '../api/network/port-claim';
import { type AssignedPort, portKey } from './allocator';
import { assignedPortsOf } from './objects';
import { PROVIDERS } from './providers';
import { itemsOf } from './settings/setting';

/** The name depends only on the load balancer and the port, so the API server lets only one server create it. */
export function portClaimFor({ namespace = '', name: server }: Ref, assigned: AssignedPort): PortClaim {
  const { balancer, port } = assigned;
  const stem = balancer
    .toLowerCase()
    .replaceAll(/[^a-z0-9]+/g, '-')
    .slice(-40)
    .replace(/^-|-$/g, '');
  const digest = createHash('sha256').update(balancer).digest('hex').slice(0, 10);
  return {
    metadata: { name: [stem, digest, port].filter(Boolean).join('-') },
    spec: { ...assigned, namespace, server },
  };
}

const BALANCER_KEYS = [...new Set(PROVIDERS.flatMap(({ balancerKeys = [] }) => balancerKeys))];

/** The ports that an object listens on, from our annotation or, without one, from the spec of any Service. */
export function portsInUse(object: KubeObject): string[] {
  const recorded = assignedPortsOf(object);
  if (recorded.length > 0) return recorded.map(portKey);
  const { metadata, spec, status } = object as Service;
  const ports = spec?.ports;
  if (!Array.isArray(ports)) return [];
  const balancers = [
    ...BALANCER_KEYS.flatMap((key) => itemsOf(metadata?.annotations?.[key] ?? metadata?.labels?.[key] ?? '')),
    ...[spec?.loadBalancerIP, ...(status?.loadBalancer?.ingress ?? []).map(({ ip }) => ip)].flatMap((ip) => ip || []),
  ];
  return [...new Set(balancers)].flatMap((balancer) => ports.map(({ port }) => portKey({ balancer, port })));
}
