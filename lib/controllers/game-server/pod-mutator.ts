import type { Namespace, Pod } from 'kubernetes-types/core/v1';
import { type GameServer, GameServers } from '../../api/game-server';
import { Label } from '../../api/game-server/keys';
import { keyOf, type Ref, type Stored } from '../../api/kubernetes/object';
import { controllerOf } from '../../api/kubernetes/ownership';
import { Namespaces, Pods } from '../../api/kubernetes/resources';
import type { ClusterProfile } from '../../api/platform/clusters';
import { namespaceIdsOf, withNamespaceIds } from '../../api/platform/openshift';
import type { PodMutator } from '../../api/pod-template/mutator';
import type { Manager } from '../../runtime/manager';
import { gamePodOf } from './policy/game-pod';
import { namespaceLevelOf, withSharedLevel } from './policy/selinux';

/** A GameServer that its pod owns passes nothing on to the next pod, so it is not cached. That covers most servers. */
function keptServer({ metadata, spec }: Stored<GameServer>): GameServer | undefined {
  return controllerOf({ metadata })?.kind === 'Pod' ? undefined : { metadata, spec };
}

const NEAR_GAMES = {
  weight: 100,
  podAffinityTerm: {
    topologyKey: 'kubernetes.io/hostname',
    labelSelector: { matchExpressions: [{ key: Label.ownerSet, operator: 'Exists' }] },
  },
};

/** Not in the template, where a change of placement would recreate every pod. */
function withPacking({ spec = { containers: [] }, ...pod }: Pod): Pod {
  const podAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [NEAR_GAMES] };
  return { ...pod, spec: { ...spec, affinity: { podAffinity, ...spec.affinity } } };
}

/** Gives each new game pod its server's labels and overrides, the downward API volume, and an SELinux level. On OpenShift every pod also gets a user that its namespace allows. */
export function gamePodMutator(manager: Manager, { assignsUsers }: ClusterProfile): PodMutator {
  const servers = manager.watch(GameServers, { labelSelector: `!${Label.goesWithPod}`, transform: keptServer });
  const namespaces = manager.watch(Namespaces, {
    transform: (namespace: Namespace) => ({
      level: namespaceLevelOf(namespace),
      ids: assignsUsers && namespaceIdsOf(namespace),
    }),
  });
  return {
    mutate(pod, { shardkit }) {
      const mutated = gamePodOf(
        shardkit?.packed ? withPacking(pod) : pod,
        servers.get(keyOf(pod.metadata as Ref)),
        manager.clock.now(),
        shardkit?.coverage?.players?.containerName,
      );
      const { level, ids } = namespaces.get(keyOf({ name: pod.metadata?.namespace ?? '' })) ?? {};
      return withNamespaceIds(withSharedLevel(mutated, level), ids);
    },
  };
}

/** Slows bulk writes while opsStates are changing, which this process sees from the pods' labels. */
export function prioritiseOpsStateChanges(manager: Manager): void {
  manager.watch(Pods, { labelSelector: Label.workload }).onChange((now, before) => {
    if (!now || now.metadata.uid !== before?.metadata.uid) return;
    if (now.metadata.labels?.[Label.opsState] !== before.metadata.labels?.[Label.opsState])
      manager.limiter.throttleBulkWork();
  });
}
