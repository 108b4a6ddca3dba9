import type { Resource } from '../api/kubernetes/object';
import { EndpointSlices, Services } from '../api/kubernetes/resources';
import { PortClaims } from '../api/network/port-claim';
import { may, type PolicyRule, WATCH } from '../api/platform/process';
import type { ProviderConfig } from './config';
import { PROVIDERS } from './providers';

/** The kinds that the enabled network types write, and those that they only read. */
export function kindsOf({ providers }: Pick<ProviderConfig, 'providers'>): { owned: Resource[]; read: Resource[] } {
  const enabled = PROVIDERS.filter(({ vendor }) => providers.includes(vendor));
  const owned = [...new Set(enabled.flatMap(({ owns = [] }) => owns))];
  return { owned, read: [...new Set(enabled.flatMap(({ reads = [] }) => reads))].filter((r) => !owned.includes(r)) };
}

/** The RBAC rules that the game manager needs in every namespace for the enabled network types. */
export function networkRbacRules(config: Pick<ProviderConfig, 'providers'>): PolicyRule[] {
  const { owned, read } = kindsOf(config);
  const rights = [
    may([...WATCH, 'create', 'delete'], PortClaims),
    ...owned.map((resource) => may([...WATCH, 'create', 'patch', 'delete'], resource)),
    ...(owned.includes(Services) ? [may([...WATCH, 'create', 'patch', 'delete'], EndpointSlices)] : []),
    ...read.map((resource) => may(WATCH, resource)),
  ];
  // Remove duplicates: all versions of a kind yield the same rule.
  return [...new Map(rights.map((right) => [JSON.stringify(right), right])).values()];
}
