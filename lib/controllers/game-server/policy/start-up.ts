import type { Pod } from 'kubernetes-types/core/v1';
import type { GameServer } from '../../../api/game-server/schema';
import type { Stored } from '../../../api/kubernetes/object';
import { stateOf } from './state';

/** Pod times are cut to the second, so this is between 0.5 and 1.5 s. */
const QUIET_MS = 1500;
const QUIET_MS_PER_STARTING_SERVER = 25;
const LONGEST_WAIT_MS = 30_000;

/**
 * Until when to keep silent about a pod that is on its way to Ready and an address. Each state that it passes costs two writes, so one is
 * published only if the pod rests in it. A rest is longer while many servers start, since each step then takes longer.
 */
export function silentUntilMs(
  pod: Stored<Pod>,
  server: GameServer | undefined,
  startingServers: number,
  awaitsAddress: () => boolean = () => false,
): number {
  if ((server?.status?.currentState ?? 'Creating') !== 'Creating') return 0;
  const state = stateOf(pod);
  if (state !== 'Creating' && state !== 'NotReady' && !(state === 'Ready' && awaitsAddress())) return 0;
  const createdMs = Date.parse(pod.metadata.creationTimestamp);
  const stepsMs = (pod.status?.conditions ?? []).map(
    ({ lastTransitionTime }) => Date.parse(lastTransitionTime ?? '') || 0,
  );
  const quietMs = QUIET_MS + QUIET_MS_PER_STARTING_SERVER * startingServers;
  return Math.min(Math.max(createdMs, ...stepsMs) + quietMs, createdMs + LONGEST_WAIT_MS);
}
