import type { Node, PersistentVolume, PersistentVolumeClaim, Pod } from 'kubernetes-types/core/v1';
import { type GameServer, GameServers } from '../../api/game-server';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { Label } from '../../api/game-server/keys';
import type { Condition } from '../../api/kubernetes/conditions';
import { keyOf, type Ref, type Stored } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { nodeNameOf } from '../../api/kubernetes/pods';
import { Claims, Nodes, Pods, Volumes } from '../../api/kubernetes/resources';
import { type StatefulSet, StatefulSets } from '../../api/stateful-set';
import { changed, type ControllerBuilder } from '../../runtime/builder';
import type { Index } from '../../runtime/cache/key-index';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';
import { isNodeDraining } from '../protection/policy/protection';
import { nodeNormal, podNormal, volumesNormal } from './policy/health';

type Slim<T> = T & { metadata: Ref };

// Caching only the fields that conditions need saves memory, and hides node heartbeats.
function slimNode(node: Stored<Node>): Slim<Node> {
  const {
    metadata: { name },
    status,
  } = node;
  const conditions = status?.conditions?.map(({ type, status, reason, message }) => ({
    type,
    status,
    reason,
    message,
  }));
  return { metadata: { name }, spec: { unschedulable: isNodeDraining(node) }, status: { conditions } };
}

function slimClaim({
  metadata: { name, namespace },
  spec,
}: Stored<PersistentVolumeClaim>): Slim<PersistentVolumeClaim> {
  return { metadata: { name, namespace }, spec: { volumeName: spec?.volumeName } };
}

function slimVolume({ metadata: { name }, status }: Stored<PersistentVolume>): Slim<PersistentVolume> {
  return { metadata: { name }, status: { reason: status?.reason, message: status?.message } };
}

function keysOf(objects: readonly { metadata: Ref }[]): string[] {
  return objects.map(({ metadata }) => keyOf(metadata));
}

function claimsOf({ metadata, spec }: Pod): Ref[] {
  const names = spec?.volumes?.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []) ?? [];
  return names.map((name) => ({ namespace: metadata?.namespace, name }));
}

/** The caches that the controller reads: servers, pods, sets, and the pods' nodes and volumes. */
export class ServerCaches {
  readonly sets: Cache<Stored<GameServerSet>>;
  readonly workloads: Cache<Stored<StatefulSet>>;
  readonly pods: Cache<Stored<Pod>>;
  readonly servers: Cache<Stored<GameServer>>;
  private readonly nodes: Cache<Slim<Node>>;
  private readonly claims: Cache<Slim<PersistentVolumeClaim>>;
  private readonly volumes: Cache<Slim<PersistentVolume>>;
  private readonly podsBySet: Index<Stored<Pod>>;
  private readonly serversBySet: Index<Stored<GameServer>>;
  private readonly started: Index<Stored<GameServer>>;

  constructor(manager: Manager) {
    this.sets = manager.watch(GameServerSets);
    this.workloads = manager.watch(StatefulSets);
    this.pods = manager.watch(Pods, { labelSelector: Label.ownerSet });
    this.servers = manager.watch(GameServers);
    this.nodes = manager.watch(Nodes, { transform: slimNode });
    this.claims = manager.watch(Claims, { transform: slimClaim });
    this.volumes = manager.watch(Volumes, { transform: slimVolume });
    this.podsBySet = this.pods.index(setKeyOf);
    this.serversBySet = this.servers.index(setKeyOf);
    this.started = this.servers.index(({ status }) => (status?.podStatus ? 'all' : undefined));
  }

  /** The number of pods, in all sets, whose status has not been published yet. */
  get starting(): number {
    return Math.max(0, this.pods.size - this.started.count('all'));
  }

  /** The keys of a set's pods and GameServers. */
  serverKeysOf(setKey: string): string[] {
    return keysOf([...this.podsBySet.get(setKey), ...this.serversBySet.get(setKey)]);
  }

  isOnNodeBeingEmptied(pod: Pod): boolean {
    return this.nodes.get(pod.spec?.nodeName ?? '')?.spec?.unschedulable ?? false;
  }

  healthOf(pod: Pod, healthyWhenTrue: readonly string[]): Condition[] {
    const node = pod.spec?.nodeName;
    const storage = claimsOf(pod).map((ref) => {
      const claim = this.claims.get(keyOf(ref));
      return { name: ref.name, claim, volume: this.volumes.get(claim?.spec?.volumeName ?? '') };
    });
    const onNode = node ? [nodeNormal(node, this.nodes.get(node), healthyWhenTrue)] : [];
    return [podNormal(pod), ...onNode, volumesNormal(storage)];
  }

  /** Has the controller reconcile the pods whose node, claim or volume changes. */
  watchNodesAndVolumes(controller: ControllerBuilder): void {
    const onNode = this.pods.index(nodeNameOf);
    const mounting = this.pods.index((pod) => claimsOf(pod).map(keyOf));
    const boundTo = this.claims.index(({ spec }) => spec?.volumeName);
    const podsMounting = (claimKey: string): string[] => keysOf(mounting.get(claimKey));
    controller
      .watches(this.nodes, (_, name) => keysOf(onNode.get(name)), { when: changed() })
      .watches(this.claims, (_, key) => podsMounting(key), { when: changed() })
      .watches(this.volumes, (_, name) => keysOf(boundTo.get(name)).flatMap(podsMounting), { when: changed() });
  }
}
