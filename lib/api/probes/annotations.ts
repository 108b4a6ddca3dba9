import type { Pod } from 'kubernetes-types/core/v1';
import { parsedAs } from '../../support/json';
import { Label } from '../game-server/keys';
import { gameStatusOf } from '../kubernetes/pods';
import { type PlayerQuery, players, type Players } from './players';

// What the daemon leaves on a pod for the game manager.

/** On a pod: its players, as the JSON of a server's `status.shardkit.players`. */
export const PLAYERS_ANNOTATION = 'shardkit.dev/players';

export function playersOn({ metadata }: Pod): Players | undefined {
  return parsedAs(players, metadata?.annotations?.[PLAYERS_ANNOTATION]);
}

/** The pod's players, unless they were counted in a game container that no longer runs. Both times are from the node's clock. */
export function playersOfGame(pod: Pod, query: PlayerQuery): Players | undefined {
  const [found, running] = [playersOn(pod), gameStatusOf(pod, query)?.state?.running];
  return !running || Date.parse(found?.lastAnswerTime ?? '') < Date.parse(running.startedAt ?? '') ? undefined : found;
}

/** On a pod, from the workload manager: the time at which it wanted the players counted again. */
export const COUNT_REQUEST_ANNOTATION = 'shardkit.dev/count-request';
/** On a pod, from the daemon: the last such request after which a count began and succeeded. */
export const COUNT_ANSWER_ANNOTATION = 'shardkit.dev/count-answer';

export function countRequestOn({ metadata }: Pod): { id: string; atMs: number; answered: boolean } | undefined {
  const { [COUNT_REQUEST_ANNOTATION]: id, [COUNT_ANSWER_ANNOTATION]: answer } = metadata?.annotations ?? {};
  return id && Date.parse(id) ? { id, atMs: Date.parse(id), answered: answer === id } : undefined;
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
