import { Namespaces, Pods } from '../../api/core';
import { Label } from '../../api/keys';
import { type GameServer, GameServers } from '../../api/kinds/game-server';
import type { ShapingStep } from '../../api/pod-shaping';
import { controllerOf, setKeyOf } from '../../api/ownership';
import { drainNoticeOn, type Objection } from '../../api/protection';
import { keyOf, type Ref, type Stored } from '../../api/resource';
import { gamePodOf } from '../../policy/game/game-pod';
import { mustBeSpared } from '../../policy/game/protection';
import { speaksFor } from '../../policy/game/reclaim';
import { namespaceLevelOf, withSharedLevel } from '../../policy/game/selinux';
import type { Manager } from '../../runtime/manager';

/** A server that goes with its pod has nothing to say about the next one, so most servers cost no memory here. */
function keptServer({ metadata, spec }: Stored<GameServer>): GameServer | undefined {
  return controllerOf({ metadata })?.kind === 'Pod' ? undefined : { metadata, spec };
}

/** Gives each new game pod its server's labels and overrides, the volume that describes it, and an SELinux level. */
export function gamePodShaping(manager: Manager): ShapingStep {
  const servers = manager.watch(GameServers, { labelSelector: `!${Label.goesWithPod}`, transform: keptServer });
  const levels = manager.watch(Namespaces, { transform: namespaceLevelOf });
  return {
    shape(pod) {
      const shaped = gamePodOf(pod, servers.get(keyOf(pod.metadata as Ref)), manager.clock.now());
      return withSharedLevel(shaped, levels.get(keyOf({ name: pod.metadata?.namespace ?? '' })));
    },
  };
}

/** Asks the API server itself whether a game pod's server is occupied. */
export function occupiedServers({ kube, clock }: Manager): Objection {
  return async (pod) => {
    if (!setKeyOf(pod)) return false;
    const server = await kube.get(GameServers, pod.metadata);
    // A pod that starts while the game manager is down can have players before it has a server.
    return mustBeSpared(server && speaksFor(server, pod) ? server : undefined, pod, drainNoticeOn(pod), clock.now());
  };
}

/** Has bulk work give way while servers' opsStates are being changed, which shows on their pods. */
export function giveWayToOpsStates(manager: Manager): void {
  manager.watch(Pods, { labelSelector: Label.workload }).onChange((now, before) => {
    if (!now || now.metadata.uid !== before?.metadata.uid) return;
    if (now.metadata.labels?.[Label.opsState] !== before.metadata.labels?.[Label.opsState]) manager.pace.giveWay();
  });
}
