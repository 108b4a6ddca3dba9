import type { Pod } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { type GameServerSet, GameServerSets } from '../api/game-server-set';
import { Label } from '../api/game-server/keys';
import type { Resource, Stored } from '../api/kubernetes/object';
import { controllerOf, controllerReference } from '../api/kubernetes/ownership';
import { Services } from '../api/kubernetes/resources';
import { PROTECTION_FINALIZER } from '../api/protection';
import type { PodDefaults } from '../api/platform/pod-defaults';
import { hasOutdatedImage, isPastUpdate, needsNotReadyAddresses } from './in-place';
import { NetworkKey, TEARDOWN_FINALIZER } from './keys';
import { isValidNetwork, notReadyContainers, type ParsedNetwork } from './network-spec';
import { compare, type ExistingObject, type ObjectWrite } from './objects';
import { type ClusterLookup, type NetworkPending, notInstalled } from './provider';
import { type NetworkReader, serverOf } from './server';

export interface ObservedSetNetwork extends ClusterLookup {
  readonly podDefaults?: PodDefaults;
  readonly set: Stored<GameServerSet>;
  /** The second owner of the objects that the set owns. */
  readonly workloadOwner?: OwnerReference | undefined;
  readonly pods: readonly Pod[];
  readonly reader: NetworkReader;
  /** The objects in the set's namespace that have the set's name in this label. */
  labelled(resource: Resource, label: string): readonly ExistingObject[];
}

export interface SetNetworkPlan {
  readonly writes: readonly ObjectWrite[];
  /** Why the set's shared objects cannot be created. Its servers report this. */
  readonly problem?: NetworkPending;
}

/** The next step for the objects that a set's servers share. Most types have none. */
export function planSet(observed: ObservedSetNetwork): SetNetworkPlan {
  const { set, pods, reader, find, serves } = observed;
  const { name, namespace = '', deletionTimestamp } = set.metadata;
  const read = reader.ofSpec(set.spec.network);
  const network = isValidNetwork(read) ? read : undefined;
  const stages = network?.provider.teardown?.(network.values) ?? [];

  if (deletionTimestamp) {
    if (set.metadata.finalizers?.includes(PROTECTION_FINALIZER)) return { writes: [] };
    for (const { resource, label } of stages) {
      const left = observed.labelled(resource, label).filter(isOurs);
      const due = left.filter(({ metadata }) => !metadata.deletionTimestamp);
      if (left.length > 0) return { writes: due.map((object) => ({ verb: 'delete', resource, object })) };
    }
    return { writes: finalizerWrites(set, false) };
  }
  if (read && !network) return { writes: [] };
  // Add the finalizer before creating any object that it must clean up.
  const finalizing = finalizerWrites(set, stages.length > 0);
  if (finalizing.length > 0 || !network?.provider.sharedObjects) return { writes: finalizing };

  const highestId = pods.reduce((highest, pod) => Math.max(highest, serverOf(pod).id), 0);
  const wanted = network.provider.sharedObjects({
    set: { name, namespace, highestId },
    settings: network.values,
    find,
    serves,
  });
  const missing = wanted.find(({ resource }) => !serves(resource));
  if (missing) return { writes: [], problem: notInstalled(missing.resource) };

  const owner = controllerReference(GameServerSets, set);
  const compared = wanted.flatMap((one) => {
    const existing = find(one.resource, one.name);
    if (existing && one.precreatedFor) return [];
    const labels = { [Label.ownerSet]: name, ...(one.precreatedFor && { [NetworkKey.server]: one.precreatedFor }) };
    return compare(one, existing, {
      namespace,
      owner: undefined,
      ...(!one.ownerless && { owner, workloadOwner: observed.workloadOwner }),
      allowedOwners: [owner],
      labels,
    });
  });
  const problem = compared.find(({ pending }) => pending?.stuck)?.pending;
  const writes = compared.flatMap(({ write }) => write ?? []);
  return { writes: writes.length > 0 ? writes : notReadyAddressWrites(observed, network), problem };

  function isOurs(object: ExistingObject): boolean {
    const controller = controllerOf(object);
    const byUs = object.metadata.annotations?.[NetworkKey.fields] !== undefined;
    return byUs && (controller === undefined || controller.uid === set.metadata.uid);
  }
}

function finalizerWrites(set: Stored<GameServerSet>, wanted: boolean): ObjectWrite[] {
  const { finalizers = [] } = set.metadata;
  if (finalizers.includes(TEARDOWN_FINALIZER) === wanted) return [];
  const next = wanted ? [...finalizers, TEARDOWN_FINALIZER] : finalizers.filter((f) => f !== TEARDOWN_FINALIZER);
  return [{ verb: 'patch', resource: GameServerSets, object: set, patch: { metadata: { finalizers: next } } }];
}

/** A shared Service publishes not-ready addresses until all of its pods have finished their update. */
function notReadyAddressWrites(
  { set, pods, find, podDefaults }: ObservedSetNetwork,
  { provider, values }: ParsedNetwork,
): ObjectWrite[] {
  const containers = notReadyContainers(values);
  if (containers.length === 0) return [];
  const needed = pods.some((pod) => needsNotReadyAddresses(pod, set, containers, podDefaults));
  const over = pods.every((pod) => isPastUpdate(pod) && !hasOutdatedImage(pod, set, containers, podDefaults));
  return (provider.sharedServices?.(values) ?? []).flatMap((name): ObjectWrite[] => {
    const object = find(Services, name);
    const on = object?.spec?.publishNotReadyAddresses === true;
    if (!object || on === (needed || (on && !over))) return [];
    return [{ verb: 'patch', resource: Services, object, patch: { spec: { publishNotReadyAddresses: !on } } }];
  });
}
