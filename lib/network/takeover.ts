// Plans the adoption of the network objects that OpenKruiseGame created, without changing any port.
import type { Node, Pod, Service, ServicePort } from 'kubernetes-types/core/v1';
import type { Address } from '../api/game-server';
import { type GameServerSet, GameServerSets } from '../api/game-server-set';
import { Annotation, Label } from '../api/game-server/keys';
import type { Resource, Stored } from '../api/kubernetes/object';
import { controllerReference } from '../api/kubernetes/ownership';
import { Pods, Services } from '../api/kubernetes/resources';
import { endpointsOf } from '../api/network/endpoints';
import { sameJson } from '../support/equality';
import { formatFieldError } from '../support/field-error';
import { type JsonObject, parsedJson, valueAt } from '../support/json';
import { NO_ALLOCATION, type PortAllocation, portKey, type PortRequest } from './allocator';
import type { ProviderConfig } from './config';
import { NetworkKey } from './keys';
import { isValidNetwork, type ParsedNetwork } from './network-spec';
import { compare, type ExistingObject, type Ownership } from './objects';
import { portsInUse } from './port-claims';
import type { ClusterLookup, DesiredObject, ProviderContext } from './provider';
import { NetworkReader, serverOf } from './server';

export interface NetworkFacts extends ClusterLookup {
  readonly set: Stored<GameServerSet>;
  /** Includes a placeholder for each id that has objects but no pod. */
  readonly pods: readonly Stored<Pod>[];
  readonly nodes: ReadonlyMap<string, Node>;
  readonly config: ProviderConfig;
}

export interface NetworkTakeover {
  /** The labels and annotations that mark each object as the network controller's, and record its ports. */
  readonly records: { readonly resource: Resource; readonly object: ExistingObject; readonly metadata: object }[];
  /** Problems that would disconnect players. */
  readonly obstacles: string[];
  readonly differences: string[];
}

type ServerContext = ProviderContext<ParsedNetwork['values']>;

export function planNetworkTakeover(facts: NetworkFacts): NetworkTakeover {
  const { set, pods, config, find, serves } = facts;
  const { name, namespace = '' } = set.metadata;
  const reader = new NetworkReader(config.providers);
  const takeover: NetworkTakeover = { records: [], obstacles: [], differences: [] };
  const owner = controllerReference(GameServerSets, set);
  const ownershipOf = (server: string | undefined, pod?: Stored<Pod>): Ownership => ({
    namespace,
    owner: undefined,
    allowedOwners: pod ? [owner, controllerReference(Pods, pod)] : [owner],
    labels: { [Label.ownerSet]: name, ...(server && { [NetworkKey.server]: server }) },
  });

  const ofSet = reader.ofSpec(set.spec.network);
  if (ofSet && !isValidNetwork(ofSet)) return { ...takeover, obstacles: ofSet.errors.map(formatFieldError) };
  const highestId = pods.reduce((highest, pod) => Math.max(highest, serverOf(pod).id), 0);
  const setContext = { set: { name, namespace, highestId }, find, serves };
  for (const wanted of ofSet?.provider.sharedObjects?.({ ...setContext, settings: ofSet.values }) ?? []) {
    takeObject(wanted, facts, ownershipOf(wanted.precreatedFor), takeover);
  }

  for (const pod of pods) {
    const server = serverOf(pod);
    const network = reader.ofPod(pod);
    const refuse = (why: string): number => takeover.obstacles.push(`${server.name}: ${why}`);
    if (network && !isValidNetwork(network)) refuse(network.errors.map(formatFieldError).join('; '));
    if (!isValidNetwork(network)) continue;
    const { provider, values: settings } = network;
    const context = { server, settings, config, node: facts.nodes.get(pod.spec?.nodeName ?? ''), find, serves };
    const portRequest = provider.portRequest?.(context);
    const allocation =
      portRequest && !('reason' in portRequest) ? allocationInUse(portRequest, network, context) : NO_ALLOCATION;
    if (!allocation) refuse('its Service listens on other load balancers or ports than its network settings name');
    if (!allocation || allocation === 'none') continue;
    const allocated = { ...context, allocation };
    for (const wanted of provider.objects?.(allocated) ?? []) {
      takeObject(wanted, facts, ownershipOf(server.name, pod), takeover);
    }

    const before = publishedBy(pod);
    if (before.length === 0 || server.disabled) continue;
    const result = provider.addresses(allocated);
    if ('reason' in result) {
      const remedy = result.reason === 'NoHostPorts' && "its host ports are outside the platform's portRanges.hostPort";
      if (result.stuck) refuse(remedy || result.message);
      continue;
    }
    const [was, is] = [textsOf(before), textsOf(result.external)];
    if (sameJson(was, is)) continue;
    const ports = (texts: string[]): string[] => [...new Set(texts.map((text) => text.split(':').at(-1)!))].sort();
    const change = `its address would be given as ${is.join(', ')}, not ${was.join(', ')}`;
    if (ports(was).every((port) => ports(is).includes(port))) takeover.differences.push(`${server.name}: ${change}`);
    else refuse(change);
  }
  return takeover;
}

/** Reads the allocation from the server's Services. `none` if it has no Service, and undefined if they fit no pool. */
function allocationInUse(
  portRequest: PortRequest,
  { provider }: ParsedNetwork,
  context: ServerContext,
): PortAllocation | 'none' | undefined {
  const allocationOf = (pool: number, ports: readonly number[]): PortAllocation => ({
    pool,
    ports,
    assignedPorts: portRequest.pools[pool]!.flatMap((balancer) =>
      portRequest.slots.map((slot, index) => ({ balancer, port: ports[index] ?? 0, slot })),
    ),
  });
  // A Service's name does not depend on its ports, so placeholder ports are enough to find it.
  const servicesIn = (pool: number): Service[] =>
    (
      provider.objects?.({
        ...context,
        allocation: allocationOf(
          pool,
          portRequest.slots.map((_, index) => index + 1),
        ),
      }) ?? []
    ).flatMap(({ resource, name }) => (resource === Services && context.find(Services, name)) || []);
  const pools = [...portRequest.pools.keys()];
  if (pools.every((pool) => servicesIn(pool).length === 0)) return 'none';
  return pools
    .map((pool) => {
      const listening = servicesIn(pool).flatMap(({ spec }) => spec?.ports ?? []);
      const portFor = (slot: string): number =>
        listening.find(({ targetPort, protocol }) => slot.replace('TCPUDP', 'TCP') === `${targetPort}/${protocol}`)
          ?.port ?? 0;
      return allocationOf(pool, portRequest.slots.map(portFor));
    })
    .find(({ pool, assignedPorts }) => {
      const inUse = servicesIn(pool).flatMap(portsInUse);
      return assignedPorts.every((assigned) => inUse.includes(portKey(assigned)));
    });
}

function takeObject(
  wanted: DesiredObject,
  { find }: ClusterLookup,
  ownership: Ownership,
  takeover: NetworkTakeover,
): void {
  const { resource, name, holds } = wanted;
  const what = `${resource.kind} ${name}`;
  const object: ExistingObject | undefined = find(resource, name);
  if (!object) return void takeover.differences.push(`${what} does not exist, and will be made`);
  const annotations = {
    [NetworkKey.fields]: object.metadata.annotations?.[NetworkKey.fields] ?? '',
    ...(holds && { [NetworkKey.holds]: JSON.stringify(holds) }),
  };
  takeover.records.push({ resource, object, metadata: { labels: ownership.labels, annotations } });

  const metadata = { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } };
  const { write, pending } = compare(wanted, { ...object, metadata }, ownership);
  if (pending?.stuck) return void takeover.obstacles.push(pending.message);
  if (write?.verb !== 'patch') return;
  const spec = (valueAt(write.patch, ['spec']) ?? {}) as JsonObject;
  const numbersOf = (ports: unknown): string[] =>
    (ports as ServicePort[]).map(({ port, protocol, targetPort }) => `${port}/${protocol} ${targetPort}`).sort();
  const movesPorts =
    resource === Services &&
    (spec.type || (spec.ports && !sameJson(numbersOf(spec.ports), numbersOf(valueAt(object, ['spec', 'ports'])))));
  if (movesPorts) return void takeover.obstacles.push(`${what} would get another type or other ports`);
  const fields = [
    ...Object.keys(spec).map((field) => `spec.${field}`),
    ...Object.entries(wanted.annotations ?? {}).flatMap(([key, value]) =>
      metadata.annotations[key as keyof typeof annotations] === value ? [] : `the annotation ${key}`,
    ),
  ];
  if (fields.length > 0) takeover.differences.push(`${what} will be rewritten in ${fields.join(', ')}`);
}

function publishedBy({ metadata }: Pod): Address[] {
  const status = parsedJson(metadata?.annotations?.[Annotation.networkStatus]);
  const addresses = valueAt(status, ['currentNetworkState']) === 'Ready' && valueAt(status, ['externalAddresses']);
  return Array.isArray(addresses) ? addresses : [];
}

function textsOf(addresses: readonly Address[]): string[] {
  return endpointsOf(addresses)
    .map(({ host, port = '', protocol = 'TCP' }) => `${host}:${port}/${protocol}`)
    .sort();
}
