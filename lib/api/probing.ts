import type { Pod } from 'kubernetes-types/core/v1';
import { parsedAs } from './json';
import { Label } from './keys';
import { players, type Players } from './schema/players';

// What the daemon leaves on a pod for the game manager.

/** On a pod: its players, as the JSON of a server's `status.shardkit.players`. */
export const PLAYERS_ANNOTATION = 'shardkit.dev/players';

export function playersOn({ metadata }: Pod): Players | undefined {
  return parsedAs(players, metadata?.annotations?.[PLAYERS_ANNOTATION]);
}

/** What is left of a count that can no longer be trusted. */
export function unknownPlayers({ count, lastCount, ...rest }: Players): Players {
  return { ...rest, lastCount: count ?? lastCount };
}

/**
 * The reason of a verdict's condition. It names the opsState that the pod showed when the probe began, which orders
 * the verdict against changes of opsState without comparing the clocks of two machines.
 */
export function verdictReason(opsState: string | undefined): string {
  return opsState ? `ProbedWhile${opsState}` : 'Probed';
}

export function verdictReasonOn({ metadata }: Pod): string {
  return verdictReason(metadata?.labels?.[Label.opsState]);
}
