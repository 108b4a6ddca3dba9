import type { Pod } from 'kubernetes-types/core/v1';
import { isActive } from '../../../api/kubernetes/pods';
import { playersOfGame, unknownPlayers } from '../../../api/probes/annotations';
import type { PlayerQuery, Players } from '../../../api/probes/players';

/** Returns a server's player count. It is unknown unless the pod is active and a daemon is ready to keep it current. */
export function playersOf(pod: Pod | undefined, query: PlayerQuery, daemonIsReady: boolean): Players | undefined {
  const players = pod && playersOfGame(pod, query);
  return !players || (daemonIsReady && isActive(pod)) ? players : unknownPlayers(players);
}
