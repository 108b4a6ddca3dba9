import { Namespaces, Pods } from '../../api/kubernetes/resources';
import { Label } from '../../api/game-server/keys';
import { type GameServer, GameServers } from '../../api/game-server/schema';
import type { PodMutator } from '../../api/pod-template/mutator';
import { controllerOf, setKeyOf } from '../../api/kubernetes/ownership';
import { COUNT_REQUEST_ANNOTATION } from '../../api/probes/annotations';
import { drainNoticeOn, type Objection } from '../../api/protection';
import { keyOf, type Ref, type Stored } from '../../api/kubernetes/object';
import { gamePodOf } from './policy/game-pod';
import { freshCountOf, isOccupied } from '../protection/policy/occupancy';
import { hasExpired } from '../protection/policy/protection';
import { speaksFor } from './policy/reclaim';
import { namespaceLevelOf, withSharedLevel } from './policy/selinux';
import { hasCode } from '../../runtime/kube/error';
import type { Manager } from '../../runtime/manager';

/** A server that goes with its pod has nothing to say about the next one, so most servers cost no memory here. */
function keptServer({ metadata, spec }: Stored<GameServer>): GameServer | undefined {
  return controllerOf({ metadata })?.kind === 'Pod' ? undefined : { metadata, spec };
}

/** Gives each new game pod its server's labels and overrides, the volume that describes it, and an SELinux level. */
export function gamePodShaping(manager: Manager): PodMutator {
  const servers = manager.watch(GameServers, { labelSelector: `!${Label.goesWithPod}`, transform: keptServer });
  const levels = manager.watch(Namespaces, { transform: namespaceLevelOf });
  return {
    mutate(pod, { shardkit }) {
      const shaped = gamePodOf(
        pod,
        servers.get(keyOf(pod.metadata as Ref)),
        manager.clock.now(),
        shardkit?.coverage?.players?.containerName,
      );
      return withSharedLevel(shaped, levels.get(keyOf({ name: pod.metadata?.namespace ?? '' })));
    },
  };
}

/** Asks the API server itself whether a game pod's server is occupied, and the daemon whether it still is empty. */
export function occupiedServers({ kube, clock }: Manager): Objection {
  return async (pod, coverage = { scope: 'InUseOrMaintaining' }) => {
    // The allocator labels a pod before it answers.
    if (!setKeyOf(pod) || coverage.scope === 'Allocations') return false;
    const found = await kube.get(GameServers, pod.metadata);
    // A pod that starts while the game manager is down can have players before it has a server.
    const server = found && speaksFor(found, pod) ? found : undefined;
    const nowMs = clock.now();
    if (server?.spec.opsState === 'Kill' || hasExpired(drainNoticeOn(pod), nowMs)) return false;
    if (isOccupied(server, pod, coverage, nowMs)) return true;
    const count = freshCountOf(pod, coverage, nowMs);
    if (count === 'ask') {
      const annotations = { [COUNT_REQUEST_ANNOTATION]: new Date(nowMs).toISOString() };
      await kube.patchIfUnchanged(Pods, pod, { metadata: { annotations } }).catch((error: unknown) => {
        if (!hasCode(error, 404, 409)) throw error;
      });
    }
    return count !== 'enough';
  };
}

/** Has bulk work give way while servers' opsStates are being changed, which shows on their pods. */
export function giveWayToOpsStates(manager: Manager): void {
  manager.watch(Pods, { labelSelector: Label.workload }).onChange((now, before) => {
    if (!now || now.metadata.uid !== before?.metadata.uid) return;
    if (now.metadata.labels?.[Label.opsState] !== before.metadata.labels?.[Label.opsState]) manager.limiter.giveWay();
  });
}
