import { type Condition, findCondition } from '../../api/kubernetes/conditions';
import { isDnsSubdomain } from '../../api/kubernetes/names';
import { type KubeObject, refOf, type Resource } from '../../api/kubernetes/object';
import { resource, Services } from '../../api/kubernetes/resources';
import { type AddressHost, familyOf, grouped, type IpFamily, podIps, split } from '../addresses';
import { balancerOf, balancerSettings, singly } from '../families/shared-balancer';
import { NetworkKey } from '../keys';
import {
  type AllocatedContext,
  type ClusterLookup,
  defineProvider,
  type DesiredObject,
  messages,
  type NetworkPending,
  notInstalled,
  stuck,
  waiting,
} from '../provider';
import { familyFields, listenersOf, servicePorts, switchedSelector } from '../service';
import { textWhere } from '../settings/codecs';
import { fillId, hostName, ipFamilies, urlPath } from '../settings/common';
import { protocolsOf, slotOf } from '../settings/ports';
import { list, repeated, required, single, strict, type ValuesOf } from '../settings/setting';

interface Gateway extends KubeObject {
  spec?: { listeners?: { name: string; port: number; protocol: string }[] };
  status?: { addresses?: { value: string }[]; listeners?: { name: string; attachedRoutes?: number }[] };
}

interface Route extends KubeObject {
  status?: { parents?: { conditions?: Condition[] }[] };
}

const GROUP = 'gateway.networking.k8s.io';
const Gateways = resource<Gateway>(`${GROUP}/v1`, 'Gateway', 'gateways');

const routeKind = (protocol: string, versions: string[]): Resource<Route>[] =>
  versions.map((version) => resource(`${GROUP}/${version}`, `${protocol}Route`, `${protocol.toLowerCase()}routes`));

/** Newest version first. */
const ROUTES: Record<string, Resource<Route>[]> = {
  TCP: routeKind('TCP', ['v1', 'v1alpha2']),
  UDP: routeKind('UDP', ['v1', 'v1alpha2']),
  HTTP: routeKind('HTTP', ['v1']),
};

const gatewayName = textWhere(
  'name or namespace/name',
  (text) => text.split('/').length <= 2 && text.split('/').every(isDnsSubdomain),
);

const settings = {
  ...balancerSettings,
  gateways: strict(
    required(list('Gateways', gatewayName, 'Gateways whose free TCP and UDP listeners are handed out, in order.')),
  ),
  host: strict(single('Host', hostName, 'Makes one HTTPRoute for this host, in place of a route for each port.')),
  paths: strict(repeated('Path', urlPath, 'Makes one HTTPRoute for these path prefixes.')),
  ipFamilies,
};
type Values = ValuesOf<typeof settings>;

const isHttp = ({ host, paths }: Values): boolean => (host ?? paths) !== undefined;

/** `namespace/name`, which identifies a Gateway in port claims. */
function qualified(gateway: string, home: string): string {
  return gateway.includes('/') ? gateway : `${home}/${gateway}`;
}

function gatewayAt({ find }: ClusterLookup, key: string): Gateway | undefined {
  const { name, namespace } = refOf(key);
  return find(Gateways, name, namespace);
}

function keyIn({ server, settings: values, allocation }: AllocatedContext<Values>): string {
  return balancerOf(allocation) || qualified(values.gateways[0]!, server.namespace);
}

/** Ports with a listener for each protocol, to which no route is attached. */
function vacantPorts(gateway: Gateway | undefined, protocols: readonly string[]): number[] {
  const busy = gateway?.status?.listeners?.filter(({ attachedRoutes }) => attachedRoutes).map(({ name }) => name);
  const vacant = gateway?.spec?.listeners?.filter(({ name }) => !busy?.includes(name)) ?? [];
  return [...new Set(vacant.map(({ port }) => port))]
    .filter((port) =>
      protocols.every((protocol) => vacant.some((one) => one.port === port && one.protocol === protocol)),
    )
    .sort((a, b) => a - b);
}

function routesOf(context: AllocatedContext<Values>): (DesiredObject & { resource: Resource<Route> })[] {
  const { server, settings: values, allocation, serves } = context;
  const kindFor = (protocol: string): Resource<Route> => ROUTES[protocol]!.find(serves) ?? ROUTES[protocol]![0]!;
  const parent = refOf(keyIn(context));
  if (isHttp(values)) {
    const matches = (values.paths ?? ['/']).map((path) => ({
      path: { type: 'PathPrefix', value: fillId(path, server.id) },
    }));
    const rules = [{ matches, backendRefs: [{ name: server.name, port: values.ports[0]!.port }] }];
    const hostnames = values.host === undefined ? undefined : [fillId(values.host, server.id)];
    return [{ resource: kindFor('HTTP'), name: server.name, spec: { parentRefs: [parent], hostnames, rules } }];
  }
  const listeners = gatewayAt(context, keyIn(context))?.spec?.listeners;
  return listenersOf(values.ports, allocation.ports).map(({ protocol, inside, outside }) => {
    const sectionName = listeners?.find((one) => one.port === outside && one.protocol === protocol)?.name;
    const rules = [{ backendRefs: [{ name: server.name, port: inside }] }];
    return {
      resource: kindFor(protocol),
      name: `${server.name}-${outside}`,
      holds: allocation.assignedPorts.filter(({ port }) => port === outside),
      ...(sectionName && { spec: { parentRefs: [{ ...parent, sectionName }], rules } }),
    };
  });
}

function refusalOf(
  { resource: { kind }, name, spec }: DesiredObject,
  route: Route | undefined,
): NetworkPending | undefined {
  if (!spec) return stuck('NoListener', `the listener of ${kind} ${name} is gone from its Gateway; put it back`);
  const verdict = route?.status?.parents
    ?.map(({ conditions }) => findCondition(conditions, 'Accepted'))
    .find((one) => one && (one.observedGeneration ?? Infinity) >= (route.metadata?.generation ?? 0));
  if (verdict?.status === 'True') return undefined;
  return verdict?.status === 'False'
    ? stuck('RouteRefused', `the Gateway refuses ${kind} ${name}: ${verdict.message || verdict.reason}`)
    : waiting('RouteNotAccepted', `the Gateway has not accepted ${kind} ${name}`);
}

function hostsOf(gateway: Gateway | undefined, families: readonly IpFamily[] = []): AddressHost[] {
  const all = gateway?.status?.addresses?.map(({ value }) => value) ?? [];
  const chosen = families.flatMap((family) => all.find((address) => familyOf(address) === family) ?? []);
  return (chosen.length > 0 ? chosen : all.slice(0, 1)).map((value) =>
    familyOf(value) ? { ip: value } : { ip: '', endPoint: value },
  );
}

export const gateway = defineProvider({
  type: 'Kubernetes-Gateway',
  factory: 'gateway',
  vendor: 'kubernetes',
  summary: 'A Service for each server, and Gateway API routes to it. The Gateway itself is never changed.',
  settings,
  disabling: 'Service selector',
  owns: [Services, ...Object.values(ROUTES).flat()],
  reads: [Gateways],
  keepsAddress: (values) => values.fixed || isHttp(values),

  check(values) {
    const { ports, gateways } = values;
    const protocols = ports.flatMap(protocolsOf).join();
    return {
      errors: messages(
        protocols.includes('SCTP') && 'has an SCTP port, for which there is no route',
        isHttp(values) && protocols !== 'TCP' && 'has Host or Path, and so needs exactly one port, of TCP',
        isHttp(values) && gateways.length > 1 && 'has Host or Path, and so needs exactly one Gateway',
      ),
    };
  },

  portRequest(context) {
    const { server, settings: values } = context;
    const keys = values.gateways.map((one) => qualified(one, server.namespace));
    if (!context.serves(Gateways)) return notInstalled(Gateways);
    if (!keys.some((key) => gatewayAt(context, key)))
      return stuck('NoGateway', `there is no Gateway ${keys.join(' or ')}; create it`);
    if (isHttp(values)) return undefined;
    return {
      pools: singly(keys),
      slots: values.ports.map(slotOf),
      candidates: ([key = ''], slot) =>
        vacantPorts(gatewayAt(context, key), protocolsOf(values.ports.find((port) => slotOf(port) === slot)!)),
      remedy: 'add listeners to the Gateway, or list another Gateway',
    };
  },

  objects(context) {
    const { server, settings: values, allocation } = context;
    const spec = {
      type: 'ClusterIP',
      selector: switchedSelector(server),
      ports: servicePorts(listenersOf(values.ports)),
      ...familyFields(values.ipFamilies),
    };
    const holds = isHttp(values) ? undefined : allocation.assignedPorts;
    return [
      { resource: Services, name: server.name, hashKey: NetworkKey.configHash, spec, holds },
      ...routesOf(context),
    ];
  },

  addresses(context) {
    const { server, settings: values, allocation, find } = context;
    const [refusal] = routesOf(context).flatMap((route) => refusalOf(route, find(route.resource, route.name)) ?? []);
    if (refusal) return refusal;
    const outside = hostsOf(gatewayAt(context, keyIn(context)), values.ipFamilies);
    if (outside.length === 0) return waiting('NoGatewayAddress', `Gateway ${keyIn(context)} has no address`);
    const inside = podIps(server.pod, values.ipFamilies);
    if (!isHttp(values)) return split({ inside, outside }, listenersOf(values.ports, allocation.ports));

    const { port } = values.ports[0]!;
    const mappings = (values.paths ?? ['/']).map((path) => ({
      name: fillId(path, server.id),
      inside: port,
      outside: port,
    }));
    return grouped(
      { inside, outside: values.host ? [{ ip: '', endPoint: fillId(values.host, server.id) }] : outside },
      mappings,
    );
  },
});
