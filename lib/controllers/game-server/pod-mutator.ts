import { type GameServer, GameServers } from '../../api/game-server';
import { Label } from '../../api/game-server/keys';
import { keyOf, type Ref, type Stored } from '../../api/kubernetes/object';
import { controllerOf } from '../../api/kubernetes/ownership';
import { Namespaces, Pods } from '../../api/kubernetes/resources';
import type { PodMutator } from '../../api/pod-template/mutator';
import type { Manager } from '../../runtime/manager';
import { gamePodOf } from './policy/game-pod';
import { namespaceLevelOf, withSharedLevel } from './policy/selinux';

/** A GameServer that its pod owns passes nothing on to the next pod, so it is not cached. That covers most servers. */
function keptServer({ metadata, spec }: Stored<GameServer>): GameServer | undefined {
  return controllerOf({ metadata })?.kind === 'Pod' ? undefined : { metadata, spec };
}

/** Gives each new game pod its server's labels and overrides, the downward API volume, and an SELinux level. */
export function gamePodMutator(manager: Manager): PodMutator {
  const servers = manager.watch(GameServers, { labelSelector: `!${Label.goesWithPod}`, transform: keptServer });
  const levels = manager.watch(Namespaces, { transform: namespaceLevelOf });
  return {
    mutate(pod, { shardkit }) {
      const mutated = gamePodOf(
        pod,
        servers.get(keyOf(pod.metadata as Ref)),
        manager.clock.now(),
        shardkit?.coverage?.players?.containerName,
      );
      return withSharedLevel(mutated, levels.get(keyOf({ name: pod.metadata?.namespace ?? '' })));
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
