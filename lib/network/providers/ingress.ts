import type { Ingress } from 'kubernetes-types/networking/v1';
import { isDnsSubdomain } from '../../api/kubernetes/names';
import { resource, Services } from '../../api/kubernetes/resources';
import { grouped, podIps } from '../addresses';
import { NetworkKey } from '../keys';
import { defineProvider } from '../provider';
import { listenersOf, selectorOf, servicePorts } from '../service';
import { oneOf, portNumber, textWhere } from '../settings/codecs';
import { annotationLines, fillId, fixed, hostName, urlPath, withId } from '../settings/common';
import { gamePorts } from '../settings/ports';
import { inferred, list, repeated, single, strict } from '../settings/setting';

const Ingresses = resource<Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses');

/** The item for the path at `index`. If the list is too short, its first item is used. */
function nth<T>(items: readonly T[], index: number): T {
  return items[index] ?? items[0]!;
}

export const ingress = defineProvider({
  type: 'Kubernetes-Ingress',
  factory: 'ingress',
  vendor: 'kubernetes',
  summary: 'A Service and an Ingress for each server, for HTTP and WebSocket games.',
  settings: {
    host: strict(single('Host', hostName, "The rule's host.")),
    paths: inferred(
      strict(repeated('Path', urlPath, 'Paths that lead to the server. The factory defaults to `/`.')),
      () => ['/'],
    ),
    pathTypes: inferred(
      strict(
        repeated(
          'PathType',
          oneOf('Prefix', 'Exact', 'ImplementationSpecific'),
          'One for each path, or one for all. The factory defaults to `Prefix`.',
        ),
      ),
      () => ['Prefix' as const],
    ),
    ports: inferred(
      strict(
        repeated(
          'Port',
          portNumber,
          'The container port, for each path or for all. The factory defaults to the first TCP port.',
        ),
      ),
      (containers) =>
        gamePorts(containers)
          .filter(({ protocol = 'TCP' }) => protocol === 'TCP')
          .map(({ containerPort }) => containerPort)
          .slice(0, 1),
    ),
    ingressClassName: strict(single('IngressClassName', textWhere('a name', isDnsSubdomain), "The Ingress's class.")),
    tlsHosts: strict(list('TlsHosts', hostName, 'Hosts of the certificate.', { lastWins: true })),
    tlsSecretName: strict(
      single('TlsSecretName', withId('a name', isDnsSubdomain), 'The Secret with the certificate.'),
    ),
    annotations: annotationLines('Annotations of the Ingress.'),
    fixed,
  },
  owns: [Services, Ingresses],
  keepsAddress: () => true,

  objects({ server: { name, id }, settings }) {
    const { host, ports, tlsHosts, tlsSecretName } = settings;
    const paths = settings.paths.map((path, index) => ({
      path: fillId(path, id),
      pathType: nth(settings.pathTypes, index),
      backend: { service: { name, port: { number: nth(ports, index) } } },
    }));
    const tls = {
      hosts: tlsHosts?.map((one) => fillId(one, id)),
      secretName: tlsSecretName && fillId(tlsSecretName, id),
    };
    const listeners = listenersOf([...new Set(ports)].map((port) => ({ port })));
    return [
      {
        resource: Services,
        name,
        hashKey: NetworkKey.serviceHash,
        spec: { type: 'ClusterIP', selector: selectorOf(name), ports: servicePorts(listeners) },
      },
      {
        resource: Ingresses,
        name,
        annotations: settings.annotations,
        hashKey: NetworkKey.ingressHash,
        spec: {
          ingressClassName: settings.ingressClassName,
          rules: [{ host: host && fillId(host, id), http: { paths } }],
          tls: (tlsHosts ?? tlsSecretName) ? [tls] : undefined,
        },
      },
    ];
  },

  addresses({ server: { name, id, pod }, settings: { host, paths, ports }, find }) {
    const [reported] = find(Ingresses, name)?.status?.loadBalancer?.ingress ?? [];
    const outside = host
      ? { ip: '', endPoint: fillId(host, id) }
      : { ip: reported?.ip ?? '', endPoint: reported?.hostname };
    const mappings = paths.map((path, i) => ({
      name: fillId(path, id),
      inside: nth(ports, i),
      outside: nth(ports, i),
    }));
    return grouped({ inside: podIps(pod), outside: [outside] }, mappings);
  },
});
