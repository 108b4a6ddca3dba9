import type { Node, Pod } from 'kubernetes-types/core/v1';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { keyOf, type KubeObject, type Resource, type Stored } from '../../api/kubernetes/object';
import { controllerOf, isControlledBy, setKeyOf } from '../../api/kubernetes/ownership';
import { nodeNameOf } from '../../api/kubernetes/pods';
import { Nodes } from '../../api/kubernetes/resources';
import { StatefulSets } from '../../api/stateful-set';
import type { PodDefaults } from '../../api/platform/pod-defaults';
import type { ProviderConfig } from '../../network/config';
import { NetworkKey } from '../../network/keys';
import type { ExistingObject } from '../../network/objects';
import type { ClusterLookup } from '../../network/provider';
import { kindsOf } from '../../network/rbac';
import { NetworkReader } from '../../network/server';
import type { OwnedObject } from '../../network/server-plan';
import type { Index } from '../../runtime/cache/key-index';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';

export interface WatchedKind {
  readonly resource: Resource;
  readonly cache: Cache<ExistingObject>;
  /** Only for kinds that the controller writes: indexes objects by the key of the server in their label. */
  readonly byServer?: Index<ExistingObject>;
}

const BUILT_IN_GROUPS = ['', 'networking.k8s.io'];

export function serverKeyOf({ metadata }: ExistingObject): string | undefined {
  const name = metadata.labels?.[NetworkKey.server];
  return name && keyOf({ namespace: metadata.namespace, name });
}

/** A key that is unique across kinds. */
export function objectKey({ group, kind }: Resource, key: string): string {
  return `${group}/${kind}/${key}`;
}

/** Keeps only a node's addresses, so that a heartbeat does not count as a change. */
export function keepNodeAddresses({ metadata: { name, annotations }, status }: Stored<Node>): Node {
  const stated = annotations?.[NetworkKey.publicAddress];
  return {
    metadata: { name, ...(stated !== undefined && { annotations: { [NetworkKey.publicAddress]: stated } }) },
    status: { addresses: status?.addresses },
  };
}

/** The caches that the network controllers read. */
export class ClusterView {
  readonly reader: NetworkReader;
  readonly sets: Cache<Stored<GameServerSet>>;
  readonly workloads: Cache<Stored<KubeObject>>;
  readonly nodes: Cache<Node>;
  readonly podsOfSet: Index<Stored<Pod>>;
  readonly podsOnNode: Index<Stored<Pod>>;
  readonly watched: readonly WatchedKind[];

  constructor(
    manager: Manager,
    readonly pods: Cache<Stored<Pod>>,
    readonly config: ProviderConfig,
    readonly podDefaults: PodDefaults,
  ) {
    this.reader = new NetworkReader(config.providers);
    this.sets = manager.watch(GameServerSets);
    this.workloads = manager.watch<KubeObject>(StatefulSets);
    this.nodes = manager.watch(Nodes, { transform: keepNodeAddresses });
    this.podsOfSet = pods.index(setKeyOf);
    this.podsOnNode = pods.index(nodeNameOf);

    const { owned, read } = kindsOf(config);
    this.watched = [...owned, ...read].map((resource) => {
      const optional = !BUILT_IN_GROUPS.includes(resource.group);
      const ours = owned.includes(resource);
      // A read-only kind is watched in all namespaces, because a Gateway is often in another one.
      const cache = manager.watch(resource, { optional, allNamespaces: !ours });
      return { resource, cache, ...(ours && { byServer: cache.index(serverKeyOf) }) };
    });
  }

  /** `onRead` is called with the key of every object that is looked up, whether or not it exists. */
  lookupIn(home: string | undefined, onRead?: (objectKey: string) => void): ClusterLookup {
    return {
      serves: (resource) => this.cacheOf(resource)?.available ?? false,
      find: <T extends KubeObject>(resource: Resource<T>, name: string, namespace = home) => {
        const key = keyOf({ namespace, name });
        onRead?.(objectKey(resource, key));
        return this.cacheOf(resource)?.get(key) as Stored<T> | undefined;
      },
    };
  }

  cacheOf(resource: Resource): Cache<ExistingObject> | undefined {
    return this.watched.find((watched) => watched.resource === resource)?.cache;
  }

  /** The objects labelled for a server. If a kind is served at several versions, only the first version is used. */
  ownedBy(serverKey: string): OwnedObject[] {
    const seen = new Set<string>();
    return this.watched.flatMap(({ resource, cache, byServer }) => {
      if (!byServer || !cache.available || seen.has(resource.kind)) return [];
      seen.add(resource.kind);
      return byServer.get(serverKey).map((object) => ({ resource, object }));
    });
  }

  /**
   * The set that owns the pod. Owners are compared by UID, because the pods of a deleted set can outlive the creation
   * of a new set with the same name. A pod or workload without an owner is about to be adopted, and keeps its address
   * until then.
   */
  setOf(pod: Stored<Pod>): Stored<GameServerSet> | undefined {
    const set = this.sets.get(setKeyOf(pod) ?? '');
    const owner = controllerOf(pod);
    if (!set || !owner) return set;
    const workload = this.workloads.get(keyOf({ namespace: pod.metadata.namespace, name: owner.name }));
    if (workload?.metadata.uid !== owner.uid) return undefined;
    return !controllerOf(workload) || isControlledBy(workload, set) ? set : undefined;
  }
}
