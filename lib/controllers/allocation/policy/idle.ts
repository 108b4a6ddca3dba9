import type { Pod } from 'kubernetes-types/core/v1';
import type { Address, GameServer } from '../../../api/game-server';
import { Label } from '../../../api/game-server/keys';
import { gameContainerIn } from '../../../api/kubernetes/pods';
import { isDraining } from '../../../api/protection';
import type { StatefulSet } from '../../../api/stateful-set';
import { IdSet } from '../../../support/id-set';
import { isCurrentServer } from '../../game-server/policy/reclaim';
import { stateOf } from '../../game-server/policy/state';
import { hasPlayers } from '../../protection/policy/occupancy';

/** Whether a server has no players, no allocation and no drain, and is in service. It may still be starting. */
export function isIdle(server: GameServer): boolean {
  const { opsState = 'None', networkDisabled } = server.spec;
  return opsState === 'None' && !networkDisabled && !server.status?.shardkit?.drain && !hasPlayers(server, undefined);
}

/** Whether a server can be allocated, judging by the GameServer alone. `canHost` checks its pod. */
export function isAllocatable(server: GameServer): boolean {
  const { metadata, status } = server;
  return (
    isIdle(server) && status?.currentState === 'Ready' && !metadata?.deletionTimestamp && addressesOf(server).length > 0
  );
}

/** Whether a pod can take a match. A pod shows that it is about to be removed a moment before its GameServer does. */
export function canHost(pod: Pod | undefined, server: GameServer): pod is Pod {
  if (!pod || !isCurrentServer(server, pod) || stateOf(pod) !== 'Ready' || isDraining(pod)) return false;
  const labels = pod.metadata?.labels ?? {};
  return (labels[Label.lifecycleState] ?? 'Normal') === 'Normal' && !(Label.specifiedDelete in labels);
}

/** Whether a rollout has updated this pod, and is still waiting to see that it stays up. */
export function isOnTrial({ metadata }: Pod, workload: StatefulSet | undefined): boolean {
  const { updateRevision, shardkit } = workload?.status ?? {};
  const { [Label.revision]: revision, [Label.podIndex]: id } = metadata?.labels ?? {};
  return (
    !!shardkit?.pendingOrdinals && revision === updateRevision && IdSet.of(shardkit.pendingOrdinals).has(Number(id))
  );
}

export function addressesOf({ status }: GameServer, pod?: Pod): Address[] {
  const network = status?.networkStatus;
  if (network) return network.currentNetworkState === 'Ready' ? (network.externalAddresses ?? []) : [];
  const ports = gameContainerIn(pod)?.ports?.map(({ name, containerPort: port, protocol }) => ({
    name: name ?? String(port),
    port,
    protocol,
  }));
  return status?.podStatus?.podIP ? [{ ip: status.podStatus.podIP, ports }] : [];
}
