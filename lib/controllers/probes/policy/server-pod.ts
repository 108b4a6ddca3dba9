import type { Pod } from 'kubernetes-types/core/v1';
import type { GameServer } from '../../../api/game-server';
import { Annotation } from '../../../api/game-server/keys';
import type { Stored } from '../../../api/kubernetes/object';
import { controllerOf } from '../../../api/kubernetes/ownership';

/** False for a server that is left over from an earlier pod of the same name, and is about to be replaced. */
export function isServerOf(server: GameServer, pod: Stored<Pod>): boolean {
  const owner = controllerOf(server);
  const lastPod = server.metadata?.annotations?.[Annotation.lastPod];
  const ownerFits = owner?.kind !== 'Pod' || owner.uid === pod.metadata.uid;
  return ownerFits && (lastPod === undefined || lastPod === pod.metadata.uid) && !server.metadata?.deletionTimestamp;
}
