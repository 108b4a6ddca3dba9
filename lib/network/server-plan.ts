import type { Node, Pod, ServiceSpec } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { Pods, Services } from '../api/kubernetes/resources';
import { formatFieldError } from '../support/field-error';
import { Label } from '../api/game-server/keys';
import { type GameServerSet, GameServerSets } from '../api/game-server-set/schema';
import type { MetadataPatch } from '../api/kubernetes/metadata-patch';
import { controllerOf, controllerReference } from '../api/kubernetes/ownership';
import type { Resource, Stored } from '../api/kubernetes/object';
import { allocate, type Grant, type Holding, NO_GRANT, type Occupancy, portKey, sameHolding } from './allocator';
import { describeRange, type ProviderConfig } from './config';
import { isBlockedByPorts } from './host-ports/blockage';
import { awaitsRelease, isPastUpdate, needsLeniency } from './in-place';
import { NetworkKey } from './keys';
import { isSound, lenientContainers, outlivesPod, type ReadNetwork } from './network-spec';
import { compare, type Existing, holdingsOf, obstacleIn, type Stewardship, type Write } from './objects';
import {
  type Addresses,
  type GrantedScene,
  type Lookup,
  notInstalled,
  type Pending,
  stuck,
  waiting,
  type Wanted,
} from './provider';
import { type NetworkReader, serverOf } from './server';

export interface Owned {
  readonly resource: Resource;
  readonly object: Existing;
}

/** The observed state for one server name, whether or not it has a pod. */
export interface Observed extends Lookup {
  readonly pod: Stored<Pod> | undefined;
  /** The set that owns the pod. Undefined if only a later set of the same name exists. */
  readonly set: Stored<GameServerSet> | undefined;
  /** The second owner of the objects that the set owns. */
  readonly keeper?: OwnerReference | undefined;
  readonly node: Node | undefined;
  /** Objects that are labelled as this server's. */
  readonly owned: readonly Owned[];
  readonly claimed: readonly Holding[];
  readonly occupancy: Occupancy;
  readonly config: ProviderConfig;
  readonly reader: NetworkReader;
}

/** Ports are claimed before any write, and released only when no object listens on them. */
export interface ServerPlan {
  readonly claim: readonly Holding[];
  readonly writes: readonly Write[];
  readonly release: readonly Holding[];
  /** Absent for a pod without a network. */
  readonly outcome?: Addresses | Pending;
  readonly marks?: MetadataPatch;
}

const NOTHING: ServerPlan = { claim: [], writes: [], release: [] };

/** Plans the next step for a server and reports its network's state. Repeated planning converges on an empty plan. */
export function planServer(observed: Observed): ServerPlan {
  const { pod, set, owned, claimed, reader, config } = observed;
  const listening = owned.flatMap(({ object }) => holdingsOf(object));
  const unused = (kept: readonly Holding[]): Holding[] =>
    claimed.filter((claim) => ![...listening, ...kept].some((holding) => sameHolding(holding, claim)));
  if (!pod) return { ...NOTHING, release: unused([]) };

  const network = reader.ofPod(pod);
  if (!network) return { ...NOTHING, writes: leftovers(observed, pod, []), release: unused([]) };
  if (!isSound(network)) {
    // Leave the objects unchanged, so that invalid settings do not disconnect players.
    const outcome = stuck('InvalidNetwork', network.errors.map(formatFieldError).join('; '));
    return {
      ...NOTHING,
      outcome,
      marks: blocker(pod, true, pod.metadata.labels?.[Label.inPlaceBlocker] !== undefined),
    };
  }
  const { provider, values: settings } = network;
  const { node, find, serves } = observed;
  const scene = { server: serverOf(pod), settings, config, node, find, serves };
  const held = (outcome: Pending): ServerPlan => ({ ...NOTHING, outcome, marks: blockerOf(observed, pod, [], true) });

  const demand = provider.demand?.(scene);
  if (demand && 'reason' in demand) return held(demand);
  const grant: Grant | undefined = demand ? allocate(demand, { listening, claimed }, observed.occupancy) : NO_GRANT;
  if (!grant) {
    const where = demand?.pools.map((pool) => pool.join('+')).join(', ');
    const message = `${where}: no room for the ${demand?.slots.length} port(s) of a server; ${demand?.remedy}`;
    return { ...held(stuck('PortsExhausted', message)), release: unused([]) };
  }
  const leaving = Boolean(pod.metadata.deletionTimestamp ?? set?.metadata.deletionTimestamp);
  const claim = grant.holdings.filter((holding) => !claimed.some((mine) => sameHolding(mine, holding)));
  if (claim.length > 0) {
    // Release port claims that no longer fit first, or two servers could deadlock on each other's ports.
    const release = unused(grant.holdings);
    const outcome = waiting('ClaimingPorts', 'its ports are being claimed');
    return { ...held(outcome), release, claim: leaving || release.length > 0 ? [] : claim };
  }
  const granted = { ...scene, grant };
  const step = planObjects(observed, pod, network, granted);
  // Create nothing for a terminating owner: it would only delay a foreground deletion.
  const writes = step.writes.filter(({ verb }) => verb !== 'create' || !leaving);
  const marks = provider.marks?.(granted);
  return {
    claim: [],
    writes,
    release: unused(grant.holdings),
    outcome: provider.failure?.(granted) ?? step.pending ?? outcomeOf(network, granted),
    marks: { annotations: marks?.annotations, labels: { ...marks?.labels, ...step.marks?.labels } },
  };
}

function planObjects(
  observed: Observed,
  pod: Stored<Pod>,
  network: ReadNetwork,
  scene: GrantedScene<ReadNetwork['values']>,
): { writes: Write[]; pending?: Pending; marks?: MetadataPatch } {
  const { provider, values } = network;
  const shared = provider.sharedServices?.(values) ?? [];
  const described = provider.objects?.(scene);
  if (!described) return { writes: [], marks: blockerOf(observed, pod, shared) };

  const stewardship = stewardshipOf(observed, pod, outlivesPod(network));
  const wanted = described.map((object) => withLeniency(object, observed, pod));
  const services = wanted.filter(({ resource }) => resource === Services).map(({ name }) => name);
  const obstacle =
    missingKind(observed, wanted) ??
    (stewardship.owner ? undefined : waiting('NoSet', 'its set is gone')) ??
    // The previous pod's objects may have other names, and still listen on the ports that this pod has taken over.
    observed.owned
      .map(({ resource, object }) => obstacleIn(resource, object, stewardship))
      .find((found) => found?.reason === 'AwaitingRemoval');
  if (obstacle) return { writes: [], pending: obstacle, marks: blockerOf(observed, pod, [], true) };

  const compared = wanted.map((one) => compare(one, observed.find(one.resource, one.name), stewardship));
  const reasons = compared.flatMap(({ pending }) => pending ?? []);
  const taken = reasons.find((reason) => reason.stuck);
  // If one name is taken, create nothing: an Ingress would send players to someone else's Service.
  if (taken) return { writes: [], pending: taken, marks: blockerOf(observed, pod, [], true) };
  // When ISP lines are renamed or reordered, a port moves between the server's Services. Delete the old Service first.
  const inTheWay = observed.owned.filter((owned) => wanted.some((one) => takesPortOf(one, owned)));
  if (inTheWay.length > 0) {
    const pending = waiting('AwaitingRemoval', `${inTheWay[0]?.object.metadata.name} has yet to give up its ports`);
    return {
      writes: leftovers({ ...observed, owned: inTheWay }, pod, []),
      pending,
      marks: blockerOf(observed, pod, [], true),
    };
  }
  return {
    writes: [...leftovers(observed, pod, wanted), ...compared.flatMap(({ write }) => write ?? [])],
    pending: reasons[0],
    marks: blockerOf(observed, pod, [...services, ...shared]),
  };
}

function takesPortOf({ resource, name, holds = [] }: Wanted, other: Owned): boolean {
  if (resource.kind !== other.resource.kind || name === other.object.metadata.name) return false;
  return holdingsOf(other.object).some((held) => holds.some((holding) => portKey(holding) === portKey(held)));
}

function outcomeOf({ provider }: ReadNetwork, scene: GrantedScene<ReadNetwork['values']>): Addresses | Pending {
  const { pod, disabled } = scene.server;
  if (isBlockedByPorts(pod)) {
    const range = describeRange('hostPort', scene.config.portRanges.hostPort);
    return stuck(
      'HostPortsExhausted',
      `no node with room for the pod has its host ports free; widen ${range} or add nodes`,
    );
  }
  if (disabled && provider.disabling) return waiting('Disabled', 'networkDisabled is set');
  return pod.status?.podIP ? provider.addresses(scene) : waiting('NoPodIP', 'the pod has no IP yet');
}

function missingKind({ serves }: Observed, wanted: readonly Wanted[]): Pending | undefined {
  const missing = wanted.find(({ resource }) => !serves(resource))?.resource;
  return missing && notInstalled(missing);
}

function stewardshipOf({ set, keeper }: Observed, pod: Stored<Pod>, bySet: boolean): Stewardship {
  const { name, namespace = '', labels = {} } = pod.metadata;
  const podOwner = controllerReference(Pods, pod);
  const setOwner = set && controllerReference(GameServerSets, set);
  const setName = labels[Label.ownerSet] ?? '';
  return {
    namespace,
    // Do not add a terminating set as owner: the garbage collector would remove the reference again.
    owner: !bySet ? podOwner : set?.metadata.deletionTimestamp ? undefined : setOwner,
    keeper: bySet ? keeper : undefined,
    kin: [podOwner, setOwner ?? { kind: GameServerSets.kind, name: setName, uid: '' }],
    labels: { [NetworkKey.server]: name, [Label.ownerSet]: setName },
  };
}

/** The writes that delete the server's objects that are no longer desired. */
function leftovers({ owned, set }: Observed, pod: Stored<Pod>, wanted: readonly Wanted[]): Write[] {
  const owners = [pod.metadata.uid, set?.metadata.uid];
  return owned
    .filter(({ object }) => !object.metadata.deletionTimestamp && owners.includes(controllerOf(object)?.uid ?? ''))
    .filter(
      ({ resource: { kind }, object }) =>
        !wanted.some((w) => w.resource.kind === kind && w.name === object.metadata.name),
    )
    .map(({ resource, object }) => ({ verb: 'delete', resource, object }));
}

/** Read from the set and not the pod, because the matching hook is in the workload and applies to all pods at once. */
function lenientContainersOf({ set, reader }: Observed): readonly string[] {
  const network = reader.ofSpec(set?.spec.network);
  return isSound(network) ? lenientContainers(network.values) : [];
}

function withLeniency(wanted: Wanted, observed: Observed, pod: Stored<Pod>): Wanted {
  const { set, find } = observed;
  const containers = lenientContainersOf(observed);
  if (wanted.resource !== Services || !wanted.spec || !set || containers.length === 0) return wanted;
  const begun = find(Services, wanted.name)?.spec?.publishNotReadyAddresses === true;
  if (!needsLeniency(pod, set, containers) && !(begun && !isPastUpdate(pod))) return wanted;
  return { ...wanted, spec: { ...wanted.spec, publishNotReadyAddresses: true } satisfies ServiceSpec };
}

/** `regardless` unblocks the update of a server whose network is stuck, because the update may fix it. */
function blockerOf(
  observed: Observed,
  pod: Stored<Pod>,
  services: readonly string[],
  regardless = false,
): MetadataPatch {
  const { set, find } = observed;
  const containers = lenientContainersOf(observed);
  if (!set) return {};
  const prepared =
    regardless ||
    !needsLeniency(pod, set, containers) ||
    services.every((name) => {
      const service = find(Services, name);
      return !service || service.spec?.publishNotReadyAddresses;
    });
  return blocker(pod, prepared, containers.length > 0);
}

function blocker(pod: Pod, prepared: boolean, hooked: boolean): MetadataPatch {
  if (hooked) return { labels: { [Label.inPlaceBlocker]: String(!(awaitsRelease(pod) && prepared)) } };
  return pod.metadata?.labels?.[Label.inPlaceBlocker] === undefined ? {} : { labels: { [Label.inPlaceBlocker]: null } };
}
