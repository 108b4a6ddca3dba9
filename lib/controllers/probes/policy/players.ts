import type { Pod } from 'kubernetes-types/core/v1';
import { isActive } from '../../../api/kubernetes/pods';
import { playersOfGame, unknownPlayers } from '../../../api/probes/annotations';
import type { PlayerQuery, Players } from '../../../api/probes/players';

/** A server's players. The count on a pod is only as good as the daemon that would have changed it. */
export function playersOf(pod: Pod | undefined, query: PlayerQuery, daemonIsReady: boolean): Players | undefined {
  const players = pod && playersOfGame(pod, query);
  return !players || (daemonIsReady && isActive(pod)) ? players : unknownPlayers(players);
}
