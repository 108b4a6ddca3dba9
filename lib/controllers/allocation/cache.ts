import type { Node, Pod } from 'kubernetes-types/core/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { allocationOn, type AllocationRequest, REQUEST_LABEL } from '../../api/allocation';
import { type GameServer, GameServers } from '../../api/game-server';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { Label } from '../../api/game-server/keys';
import { findCondition } from '../../api/kubernetes/conditions';
import { idOf } from '../../api/kubernetes/names';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { gameStatusOf } from '../../api/kubernetes/pods';
import { Nodes, Pods } from '../../api/kubernetes/resources';
import { matchesSelector } from '../../api/kubernetes/selector';
import { isOwnedByNamespace, protectionOf } from '../../api/protection';
import { type StatefulSet, StatefulSets } from '../../api/stateful-set';
import type { Index } from '../../runtime/cache/key-index';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';
import { IdSet } from '../../support/id-set';
import { startedIdsOf } from '../game-server-set/policy/scaling';
import { hasPlayers, isOccupied } from '../protection/policy/occupancy';
import { isNodeDraining } from '../protection/policy/protection';
import { canHost, isAllocatable, isOnTrial } from './policy/idle';
import { inOrderOfPreference } from './policy/preference';

export type Server = Stored<GameServer>;

/** A server that could be handed out, as far as the caches know. */
export interface AllocationCandidate {
  readonly server: Server;
  readonly pod: Stored<Pod>;
  readonly set: Stored<GameServerSet>;
}

/** A cache transform that keeps only the nodes that are cordoned or about to be removed. */
export function keepDrainingNode(node: Stored<Node>): true | undefined {
  return isNodeDraining(node) || undefined;
}

/** The allocator's cached view of sets, servers, pods and nodes. */
export class AllocatorCache {
  readonly sets: Cache<Stored<GameServerSet>>;
  readonly servers: Cache<Server>;
  readonly pods: Cache<Stored<Pod>>;
  private readonly workloads: Cache<Stored<StatefulSet>>;
  private readonly drainingNodes: Pick<Cache<true>, 'get'>;
  /** Indexed both by set key and by namespace. */
  private readonly allocatable: Index<Server>;
  private readonly occupiedByNode: Index<Server>;
  private readonly byRequest: Index<Server>;

  constructor(manager: Manager, seesNodes: boolean) {
    this.sets = manager.watch(GameServerSets);
    this.workloads = manager.watch(StatefulSets);
    this.servers = manager.watch(GameServers);
    this.pods = manager.watch(Pods, { labelSelector: Label.ownerSet });
    // Optional, since a user of the command line may have no right to see nodes.
    this.drainingNodes = seesNodes ? manager.watch(Nodes, { transform: keepDrainingNode, optional: true }) : new Map();
    this.allocatable = this.servers.index((server) =>
      isAllocatable(server) ? [setKeyOf(server) ?? '', server.metadata.namespace ?? ''] : [],
    );
    this.occupiedByNode = this.servers.index((server) =>
      isOccupied(server, undefined, { scope: 'InUseOrMaintaining' }, 0)
        ? server.metadata.labels?.[Label.nodeName]
        : undefined,
    );
    this.byRequest = this.servers.index(({ metadata: { namespace, labels } }) => {
      const name = labels?.[REQUEST_LABEL];
      return name && keyOf({ namespace, name });
    });
  }

  withRequestLabel(namespace: string, value: string): Server[] {
    return this.byRequest.get(keyOf({ namespace, name: value }));
  }

  hasAllocationOf(server: Server): boolean {
    const cached = this.servers.get(keyOf(server.metadata));
    return !!cached && allocationOn(cached)?.id === allocationOn(server)?.id;
  }

  /** The keys of the allocatable servers that match, best first. */
  rankedKeys(namespace: string, { set, placement = 'Pack' }: AllocationRequest, selector: LabelSelector): string[] {
    const rankable = this.allocatable
      .get(set === undefined ? namespace : keyOf({ namespace, name: set }))
      .flatMap((server) => {
        const key = keyOf(server.metadata);
        const candidate = this.candidateOf(key, selector);
        if (!candidate) return [];
        const node = candidate.pod.spec?.nodeName ?? '';
        const workload = this.workloads.get(keyOf(candidate.set.metadata));
        const outdated = candidate.pod.metadata.labels?.[Label.revision] !== workload?.status?.updateRevision;
        return [
          {
            name: key,
            node,
            outdated,
            onTrial: isOnTrial(candidate.pod, workload),
            draining: this.drainingNodes.get(node) ?? false,
          },
        ];
      });
    return inOrderOfPreference(rankable, placement, (node) => this.occupiedByNode.count(node)).map(({ name }) => name);
  }

  candidateOf(key: string, selector: LabelSelector): AllocationCandidate | undefined {
    const [server, pod] = [this.servers.get(key), this.pods.get(key)];
    const set = server && this.sets.get(setKeyOf(server) ?? '');
    if (!server || !set || !isAllocatable(server) || !matchesSelector(selector, server.metadata.labels))
      return undefined;
    // Under protection, a new match on a draining node would block the drain, and an eviction may be under way.
    if (protectionOf(set.spec) && this.drainingNodes.get(pod?.spec?.nodeName ?? '')) return undefined;
    // A revision in a crash loop is Ready between two crashes.
    const workload = this.workloads.get(keyOf(set.metadata));
    const isCrashing = findCondition(workload?.status?.conditions, 'Stalled')?.reason === 'CrashLoop';
    if (isCrashing && pod && isOnTrial(pod, workload) && gameStatusOf(pod, set.spec.shardkit?.players)?.restartCount)
      return undefined;
    return pod && canHost(pod, server) && !hasPlayers(undefined, pod) && this.isKept(server)
      ? { server, pod, set }
      : undefined;
  }

  isAnchored({ metadata }: AllocationCandidate['set']): boolean {
    return isOwnedByNamespace(this.workloads.get(keyOf(metadata)) ?? {});
  }

  /** Whether the server's set still wants its id, so that no scale-down is removing it. */
  isKept(server: Server): boolean {
    const key = setKeyOf(server) ?? '';
    const [set, workload] = [this.sets.get(key), this.workloads.get(key)];
    if (!set || !workload || set.metadata.deletionTimestamp) return false;
    return startedIdsOf(workload.spec).has(idOf(set.metadata.name, server.metadata.name) ?? -1);
  }

  /**
   * Whether the set is choosing servers to remove. Its controller may be using a list from before the last allocation.
   */
  isScalingDown(server: Server): boolean {
    const key = setKeyOf(server) ?? '';
    const [set, workload] = [this.sets.get(key), this.workloads.get(key)];
    if (!set || !workload || set.status?.observedGeneration === set.metadata.generation) return false;
    const { replicas = Infinity, reserveGameServerIds, shardkit } = set.spec;
    const barred = [...(reserveGameServerIds ?? []), ...(shardkit?.heldIds ?? [])];
    return (
      replicas < (workload.spec.replicas ?? 0) || startedIdsOf(workload.spec).intersection(IdSet.of(barred)).size > 0
    );
  }

  /** The autoscaled sets whose new servers would match this request, in the order of its selectors. */
  autoscaledSetsFor(namespace: string, { set, selectors = [{}] }: AllocationRequest): Stored<GameServerSet>[] {
    const named =
      set === undefined ? this.sets.values() : [this.sets.get(keyOf({ namespace, name: set })) ?? []].flat();
    const sets = named.filter(({ metadata, spec }) => metadata.namespace === namespace && spec.shardkit?.autoscaling);
    return selectors.flatMap((selector) =>
      sets.filter(({ metadata, spec }) =>
        matchesSelector(selector, { ...spec.gameServerTemplate?.metadata?.labels, [Label.ownerSet]: metadata.name }),
      ),
    );
  }
}
