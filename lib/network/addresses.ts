import type { Node, Pod } from 'kubernetes-types/core/v1';
import { isIP } from 'node:net';
import type { Address } from '../api/game-server';
import { NetworkKey } from './keys';
import { type NetworkPending, type ServerAddresses, stuck, waiting } from './provider';
import { itemsOf } from './settings/setting';

export type IpFamily = 'IPv4' | 'IPv6';

/** One port of a server: its number in the pod, and the number that players connect to. */
export interface PortMapping {
  readonly name: string;
  readonly protocol?: string;
  readonly inside: number | string;
  readonly outside: number | string;
}

export type AddressHost = Pick<Address, 'ip' | 'endPoint'>;

export interface Hosts {
  readonly inside: readonly string[];
  readonly outside: readonly AddressHost[];
}

/** One address entry for each host, with all ports. */
export function grouped({ inside, outside }: Hosts, mappings: readonly PortMapping[]): ServerAddresses {
  return {
    internal: inside.map((ip) => element({ ip }, mappings, 'inside')),
    external: outside.map((host) => element(host, mappings, 'outside')),
  };
}

/** One address entry for each pair of host and port. */
export function split({ inside, outside }: Hosts, mappings: readonly PortMapping[]): ServerAddresses {
  return {
    internal: inside.flatMap((ip) => mappings.map((mapping) => element({ ip }, [mapping], 'inside'))),
    external: outside.flatMap((host) => mappings.map((mapping) => element(host, [mapping], 'outside'))),
  };
}

export function joined(parts: readonly ServerAddresses[]): ServerAddresses {
  return { internal: parts.flatMap(({ internal }) => internal), external: parts.flatMap(({ external }) => external) };
}

// Some games parse this JSON by hand, so the order of the keys must not change.
function element({ ip, endPoint }: AddressHost, mappings: readonly PortMapping[], side: 'inside' | 'outside'): Address {
  const ports = mappings.map(({ name, protocol, [side]: port }) => ({ name, ...(protocol && { protocol }), port }));
  return { ip, ...(ports.length > 0 && { ports }), ...(endPoint && { endPoint }) };
}

export function familyOf(address: string): IpFamily | undefined {
  const version = isIP(address);
  return version === 0 ? undefined : version === 4 ? 'IPv4' : 'IPv6';
}

/** The pod's IP of each requested family. Falls back to its primary IP. */
export function podIps({ status }: Pod, families?: readonly IpFamily[]): string[] {
  const first = status?.podIP ?? '';
  const all = [first, ...(status?.podIPs ?? []).map(({ ip = '' }) => ip)];
  const chosen = families?.flatMap((family) => all.find((ip) => familyOf(ip) === family) ?? []) ?? [];
  return chosen.length > 0 ? chosen : [first];
}

interface NodeChoice {
  readonly nodeAddressTypes: readonly string[];
  readonly ipFamilies: readonly IpFamily[] | undefined;
}

/** The addresses at which players reach a node. A DNS name counts for every IP family, and is published once. */
export function nodeHosts(
  node: Node | undefined,
  { nodeAddressTypes, ipFamilies }: NodeChoice,
): AddressHost[] | NetworkPending {
  if (!node) return waiting('NoNode', 'the pod has no node yet');
  const name = node.metadata?.name;
  const stated = itemsOf(node.metadata?.annotations?.[NetworkKey.publicAddress]?.replaceAll(/\s/g, '') ?? '');
  const wrong = stated.find((address) => !isIP(address) && !/^([a-z0-9-]+\.)*[a-z][a-z0-9-]*\.?$/i.test(address));
  if (wrong !== undefined) {
    const what = `${NetworkKey.publicAddress} of node ${name} holds ${JSON.stringify(wrong)}`;
    return stuck('BadNodeAddress', `${what}; write IP addresses or DNS names, without ports`);
  }
  const reported = nodeAddressTypes.flatMap((wanted) => {
    const listed = (node.status?.addresses ?? [])
      .filter(({ type, address }) => type === wanted && (!type.endsWith('IP') || isIP(address)))
      .map(({ address }) => address);
    // The node's primary family comes first. Within a family the last address does, as in OpenKruiseGame.
    const isSecondary = (address: string): number => Number(familyOf(address) !== familyOf(listed[0] ?? ''));
    return listed.toReversed().sort((a, b) => isSecondary(a) - isSecondary(b));
  });
  const all = [...stated, ...reported];
  const chosen = ipFamilies?.flatMap((family) => all.find((a) => (familyOf(a) ?? family) === family) ?? []);
  const hosts = [...new Set(chosen ?? all.slice(0, 1))].map((ip) => ({ ip }));
  if (hosts.length > 0) return hosts;
  const kinds = [...(ipFamilies ?? []), ...nodeAddressTypes].join(', ');
  return stuck(
    'NoNodeAddress',
    `node ${name} has no address that fits ${kinds}; annotate it with ${NetworkKey.publicAddress}`,
  );
}

export function splitHostPort(text: string): { host: string; port: number } | undefined {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(text) ?? [];
  const host = bracketed ?? plain;
  return host === undefined ? undefined : { host, port: Number(port) };
}
