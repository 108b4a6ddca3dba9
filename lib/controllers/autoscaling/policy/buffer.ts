import { nextTimeMs } from '../../../support/cron';
import type { GameServer } from '../../../api/game-server/schema';
import type { Autoscaling, Schedule } from '../../../api/autoscaling/schema';
import { isIdle } from '../../allocation/policy/idle';
import { hasPlayers } from '../../protection/policy/occupancy';

export interface Load {
  /** Servers that are part of the set and cannot take a match. */
  readonly busy: number;
  /** Ids that are stopped or on a node that is leaving, and so count as replicas without being of use. */
  readonly held: number;
  /** Callers that found no idle server. */
  readonly demand: number;
  readonly asleep: boolean;
}

/** Its match is over, or it was asked to go and has emptied. */
export function isFinished(server: GameServer): boolean {
  return server.spec.opsState === 'WaitToBeDeleted' && !hasPlayers(server, undefined);
}

/** Servers on their way out count for nothing, and those that are still starting count as idle. */
export function isBusy(server: GameServer): boolean {
  const leaving =
    server.spec.opsState === 'Kill' || ['Deleting', 'PreDelete'].includes(server.status?.currentState ?? '');
  return !leaving && !isFinished(server) && !isIdle(server);
}

/** How many servers the set should have, and how many it may. */
export function wantedSize(autoscaling: Autoscaling, load: Load, nowMs: number): { replicas: number; max: number } {
  const active = (autoscaling.schedules ?? []).filter((schedule) => (startOf(schedule, nowMs) ?? Infinity) <= nowMs);
  const sizes = (active.length > 0 ? active : [undefined]).map((schedule) => {
    const { min = 0, max } = { min: schedule?.min ?? autoscaling.min, max: schedule?.max ?? autoscaling.max };
    // A planned event is expected to be quiet before it begins.
    const idle = schedule?.idle ?? (load.asleep && !schedule ? 0 : autoscaling.idle);
    const inUse = load.busy + load.demand;
    const needed = typeof idle === 'number' ? inUse + idle : Math.ceil((inUse * 100) / (100 - Number.parseInt(idle)));
    return { replicas: Math.min(max, Math.max(min, needed + load.held)), max };
  });
  return {
    replicas: Math.max(...sizes.map(({ replicas }) => replicas)),
    max: Math.max(...sizes.map(({ max }) => max)),
  };
}

/** When a schedule next begins or ends. */
export function nextTurnMs({ schedules = [] }: Autoscaling, nowMs: number): number {
  const turns = schedules.map((schedule) => {
    const startMs = startOf(schedule, nowMs) ?? Infinity;
    return startMs > nowMs ? startMs : startMs + schedule.durationSeconds * 1000;
  });
  return Math.min(...turns);
}

/** The earliest start whose time is not over. */
function startOf({ start, timeZone, durationSeconds }: Schedule, nowMs: number): number | undefined {
  return nextTimeMs(start, timeZone, nowMs - durationSeconds * 1000);
}

/** The size of a set that has just been made. */
export function initialSize(autoscaling: Autoscaling): number {
  return wantedSize({ ...autoscaling, schedules: [] }, { busy: 0, held: 0, demand: 0, asleep: false }, 0).replicas;
}
