import type { Pod } from 'kubernetes-types/core/v1';
import { IdSet } from '../../../support/id-set';
import { Label } from '../../../api/game-server/keys';
import type { Address, GameServer } from '../../../api/game-server/schema';
import type { StatefulSet } from '../../../api/stateful-set/schema';
import { gameContainerIn } from '../../../api/kubernetes/pods';
import { isWaitedFor } from '../../../api/protection';
import { hasPlayers } from '../../protection/policy/occupancy';
import { speaksFor } from '../../game-server/policy/reclaim';
import { stateOf } from '../../game-server/policy/state';

/** Nobody is on it, has asked for it or has taken it out of service. It may still be starting. */
export function isIdle(server: GameServer): boolean {
  const { opsState = 'None', networkDisabled } = server.spec;
  return opsState === 'None' && !networkDisabled && !server.status?.shardkit?.drain && !hasPlayers(server, undefined);
}

/** All that the server alone can tell of whether it may be handed out. */
export function isOnOffer(server: GameServer): boolean {
  const { metadata, status } = server;
  return (
    isIdle(server) && status?.currentState === 'Ready' && !metadata?.deletionTimestamp && addressesOf(server).length > 0
  );
}

/** Whether a pod can take a match. It knows a moment before its server does that it is about to go. */
export function canHost(pod: Pod | undefined, server: GameServer): pod is Pod {
  if (!pod || !speaksFor(server, pod) || stateOf(pod) !== 'Ready' || isWaitedFor(pod)) return false;
  const labels = pod.metadata?.labels ?? {};
  return (labels[Label.lifecycleState] ?? 'Normal') === 'Normal' && !(Label.specifiedDelete in labels);
}

/** Whether a rollout has updated this pod, and has yet to see it stay up. */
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
