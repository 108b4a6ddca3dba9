import { isAnnotationKey, isDnsSubdomain } from '../../api/kubernetes/names';
import { anyText, boolean, type Codec, oneOf, pair, textWhere } from './codecs';
import { asMap, list, repeated, type Setting, single, strict, withDefault } from './setting';

// Settings that several network types share.

export const fixed = withDefault(
  false,
  single('Fixed', boolean, 'Keeps the address of an id through recreation and scale-down, until the set is deleted.'),
);

export const allowNotReadyContainers = list(
  'AllowNotReadyContainers',
  anyText,
  'Containers that may be updated in place while traffic keeps flowing.',
);

export const ipFamilies = strict(
  list('IPFamilies', oneOf('IPv4', 'IPv6'), 'Publishes an address of each family, in this order.', { lastWins: true }),
);

export const DEFAULT_NODE_ADDRESS_TYPES = ['ExternalDNS', 'ExternalIP', 'InternalDNS', 'InternalIP'] as const;

export const nodeAddressTypes = withDefault(
  DEFAULT_NODE_ADDRESS_TYPES,
  list(
    'NodeAddressTypes',
    oneOf('ExternalDNS', 'ExternalIP', 'InternalDNS', 'InternalIP', 'Hostname'),
    'Kinds of node address to publish, best first.',
  ),
);

export const allocateNodePorts = withDefault(
  true,
  single('AllocateLoadBalancerNodePorts', boolean, 'False where traffic goes straight to pods.'),
);

export function trafficPolicy(fallback: 'Local' | 'Cluster'): Setting<'Local' | 'Cluster', 'defaulted'> {
  const doc = "`Local` keeps the player's source address.";
  return withDefault(fallback, single('ExternalTrafficPolicyType', oneOf('Local', 'Cluster'), doc));
}

/** `Annotation`, repeated. */
export function annotationLines(doc: string): Setting<Readonly<Record<string, string>>, 'optional'> {
  return strict(asMap(repeated('Annotation', pair(': ', isAnnotationKey), doc)));
}

/** `Annotations`, comma-separated. */
export const annotationList = asMap(
  list('Annotations', pair(':', isAnnotationKey), 'Annotations of the Service, which override the built-in ones.'),
);

/** Text in which `<id>` stands for the server's id. `fits` validates it with the id filled in. */
export function withId(syntax: string, fits: (text: string) => boolean): Codec<string> {
  return textWhere(
    `${syntax}, with \`<id>\` at most once`,
    (text) => text.split('<id>').length <= 2 && fits(fillId(text, 0)),
  );
}

export function fillId(text: string, id: number): string {
  return text.replaceAll('<id>', String(id));
}

export const hostName = withId('a lower-case host name', (text) => isDnsSubdomain(text.replace(/^\*\./, '')));

export const urlPath = withId('a path that starts with /', (text) => text.startsWith('/'));
