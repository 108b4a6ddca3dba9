// Whether anyone may be on a server, or on the way to it.
import type { Pod } from 'kubernetes-types/core/v1';
import { liveAllocationOn } from '../../../api/allocation';
import { Label } from '../../../api/game-server/keys';
import type { GameServer } from '../../../api/game-server/schema';
import { hasMatchEnded } from '../../../api/allocation/match';
import { gameStatusOf } from '../../../api/kubernetes/pods';
import { countRequestOn, playersOfGame, playersOn } from '../../../api/probes/annotations';
import type { Coverage } from '../../../api/protection';
import type { PlayerQuery, Players } from '../../../api/probes/players';
import { counted } from '../../../support/wording';

/** A daemon answers within a query's timeout. */
const COUNT_PATIENCE_MS = 5000;
/** For how long after it was asked for a count may be acted on. */
const COUNT_LIFE_MS = 10_000;

/** It has players, or had some when it last answered. The pod hears of them a moment before the server does. */
export function hasPlayers(server: GameServer | undefined, pod: Pod | undefined): boolean {
  const some = (players: Players | undefined): boolean => (players?.count ?? players?.lastCount ?? 0) > 0;
  return some(server?.status?.shardkit?.players) || some(pod && playersOn(pod));
}

/** Why a server counts as occupied, in words that follow "it". Empty if it does not. */
export function occupancyOf(
  server: GameServer | undefined,
  pod: Pod | undefined,
  coverage: Coverage,
  nowMs: number,
): string[] {
  const { scope, players } = coverage;
  const { opsState = 'None' } = server?.spec ?? {};
  if (opsState === 'Kill' || (pod && hasMatchEnded(pod))) return [];
  const record = server && liveAllocationOn(server);
  const allocated = opsState === 'Allocated' ? 'is Allocated' : `is allocated, and ${opsState}`;
  if (scope === 'Allocations') return record && !record.scripted ? [allocated] : [];
  // Maintaining is how an operator takes back a server that a script has marked.
  const isTakenBack = record?.scripted && opsState === 'Maintaining';
  // A persistent world stays Allocated through a crash, but nobody is on it.
  const isDown = record?.scripted && pod && gameStatusOf(pod, players)?.state?.running === undefined;
  const isAllocated = (opsState === 'Allocated' || record) && !isTakenBack && !isDown;
  const isMaintained = scope === 'InUseOrMaintaining' && opsState === 'Maintaining';
  const state = isAllocated ? [allocated] : isMaintained ? ['is Maintaining'] : [];
  if (!pod || !players) return hasPlayers(server, pod) ? [...state, 'has players'] : state;
  return [...state, ...playersIn(server, pod, players, nowMs)];
}

export function isOccupied(...question: Parameters<typeof occupancyOf>): boolean {
  return occupancyOf(...question).length > 0;
}

function playersIn(server: GameServer | undefined, pod: Pod, query: PlayerQuery, nowMs: number): string[] {
  const { count, lastCount } = playersOfGame(pod, query) ?? {};
  if (count) return [`has ${counted(count, 'player')}`];
  if (lastCount) return [`had ${counted(lastCount, 'player')} when it last answered`];
  // The server's copy says so when the daemon is down, which the pod cannot.
  const isUnknown = count === undefined || server?.status?.shardkit?.players?.lastCount !== undefined;
  const isOverdue = nowMs >= countOverdueAtMs(pod);
  return (isUnknown || isOverdue) && mayHavePlayers(pod, query) ? ['may have players, since its count is unknown'] : [];
}

/** A game that has neither been ready nor answered has none, and one at a hook has been counted and told to stop. */
function mayHavePlayers(pod: Pod, query: PlayerQuery): boolean {
  const game = gameStatusOf(pod, query);
  const isLeaving = ['PreparingUpdate', 'PreparingDelete'].includes(pod.metadata?.labels?.[Label.lifecycleState] ?? '');
  return !!game?.state?.running && !isLeaving && (game.ready || !!playersOfGame(pod, query));
}

/** When a count that has been asked for, and has not come, makes the last one unknown. */
export function countOverdueAtMs(pod: Pod): number {
  const request = countRequestOn(pod);
  return request && !request.answered ? request.atMs + COUNT_PATIENCE_MS : Infinity;
}

/** Players may have joined since the last count, so a pod whose turn has come is counted again. */
export function freshCountOf(pod: Pod, { players }: Coverage, nowMs: number): 'ask' | 'wait' | 'enough' {
  if (!players || !mayHavePlayers(pod, players)) return 'enough';
  const request = countRequestOn(pod);
  if (request && !request.answered) return 'wait';
  return request && nowMs < request.atMs + COUNT_LIFE_MS ? 'enough' : 'ask';
}
