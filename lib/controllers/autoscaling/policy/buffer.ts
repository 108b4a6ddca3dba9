import type { Autoscaling, Schedule } from '../../../api/autoscaling/schema';
import type { GameServer } from '../../../api/game-server';
import type { GameServerSetSpec } from '../../../api/game-server-set';
import { nextTimeMs } from '../../../support/cron';
import { isIdle } from '../../allocation/policy/idle';
import { freeSeatsOf, isOpenLobby, seatCapacityOf } from '../../allocation/policy/lobby';
import { hasPlayers } from '../../protection/policy/occupancy';

export interface SetLoad {
  /** Servers that are part of the set and cannot take a match. */
  readonly busy: number;
  /** Ids that are stopped or on a draining node. They count as replicas but cannot take a match. */
  readonly held: number;
  /** Callers that found no idle server. */
  readonly demand: number;
  readonly asleep: boolean;
  readonly seats?: SeatLoad | undefined;
}

export interface SeatLoad {
  /** On the busy servers that parties can join. */
  readonly free: number;
  /** On all busy servers. Those of a server that no party can join count as taken. */
  readonly taken: number;
  /** Infinity until some server has reported its capacity. */
  readonly perServer: number;
}

export function seatLoadOf(
  spec: GameServerSetSpec,
  busy: readonly GameServer[],
  idle: readonly GameServer[],
): SeatLoad {
  const capacities = [undefined, idle[0], busy[0]].map((server) => seatCapacityOf(spec, server));
  const perServer = capacities.find(Boolean) ?? Infinity;
  let [free, all] = [0, 0];
  for (const server of busy) {
    all += seatCapacityOf(spec, server) ?? 0;
    if (isOpenLobby(server)) free += Math.max(0, freeSeatsOf(spec, server) ?? 0);
  }
  return { free, taken: all - free, perServer };
}

/** How much to keep free beside what is in use. */
function bufferOf(buffer: number | string, inUse: number): number {
  return typeof buffer === 'number' ? buffer : Math.ceil((inUse * 100) / (100 - Number.parseInt(buffer))) - inUse;
}

/** Whether the server is marked WaitToBeDeleted and has no players left. */
export function isFinished(server: GameServer): boolean {
  return server.spec.opsState === 'WaitToBeDeleted' && !hasPlayers(server, undefined);
}

/** Whether the server is in use. One that is being removed is not, and one that is still starting counts as idle. */
export function isBusy(server: GameServer): boolean {
  const leaving =
    server.spec.opsState === 'Kill' ||
    !!server.spec.shardkit?.sdk?.ended ||
    ['Deleting', 'PreDelete'].includes(server.status?.currentState ?? '');
  return !leaving && !isFinished(server) && !isIdle(server);
}

/** How many servers the set should have now, and the maximum that applies now. */
export function wantedSize(autoscaling: Autoscaling, load: SetLoad, nowMs: number): { replicas: number; max: number } {
  const active = (autoscaling.schedules ?? []).filter(
    (schedule) =>
      (startOf(schedule, nowMs) ?? Infinity) <= nowMs &&
      !(nowMs < Date.parse(schedule.from ?? '') || nowMs >= Date.parse(schedule.until ?? '')),
  );
  const sizes = (active.length > 0 ? active : [undefined]).map((schedule) => {
    const { min = 0, max } = { min: schedule?.min ?? autoscaling.min, max: schedule?.max ?? autoscaling.max };
    // An active schedule overrides sleep, since a planned event is quiet before it begins.
    const [idle = 0, freeSeats = 0] = (['idle', 'freeSeats'] as const).map(
      (buffer) => schedule?.[buffer] ?? (load.asleep && !schedule ? 0 : autoscaling[buffer]),
    );
    const inUse = load.busy + load.demand;
    const { free = 0, taken = 0, perServer = Infinity } = load.seats ?? {};
    const lacking = bufferOf(freeSeats, taken) - free;
    const needed = inUse + Math.max(bufferOf(idle, inUse), lacking > 0 ? Math.ceil(lacking / perServer) || 1 : 0);
    return { replicas: Math.min(max, Math.max(min, needed + load.held)), max };
  });
  return {
    replicas: Math.max(...sizes.map(({ replicas }) => replicas)),
    max: Math.max(...sizes.map(({ max }) => max)),
  };
}

/** When a schedule next begins or ends. */
export function nextScheduleChangeMs({ schedules = [] }: Autoscaling, nowMs: number): number {
  const changesMs = schedules.flatMap((schedule) => {
    const startMs = startOf(schedule, nowMs) ?? Infinity;
    const limitsMs = [schedule.from, schedule.until].map((time) => Date.parse(time ?? '')).filter((ms) => ms > nowMs);
    return [startMs > nowMs ? startMs : startMs + schedule.durationSeconds * 1000, ...limitsMs];
  });
  return Math.min(...changesMs);
}

/** The start of the schedule's current window, or else of its next one. */
function startOf({ start, timeZone, durationSeconds }: Schedule, nowMs: number): number | undefined {
  return nextTimeMs(start, timeZone, nowMs - durationSeconds * 1000);
}

/** The size of a newly created set. */
export function initialSize(spec: GameServerSetSpec, autoscaling: Autoscaling): number {
  const load = { busy: 0, held: 0, demand: 0, asleep: false, seats: seatLoadOf(spec, [], []) };
  return wantedSize({ ...autoscaling, schedules: [] }, load, 0).replicas;
}

/**
 * Remembers the largest size that a set wanted recently. The set shrinks no further, so a short lull removes nothing.
 */
export class StabilizationWindow {
  /** Sizes in descending order, each with the time at which it was last wanted. */
  private peaks: { size: number; untilMs: number }[] = [];

  /** There is no history at first, so the current size counts as wanted until now. */
  constructor(private latest: number) {}

  /**
   * Records the size that is wanted from now on. Returns the lowest size allowed, and the time at which that next
   * falls.
   */
  floor(wanted: number, settleMs: number, nowMs: number): { size: number; fallsAtMs: number } {
    const { latest } = this;
    this.latest = wanted;
    this.peaks = [...this.peaks.filter(({ size }) => size > latest), { size: latest, untilMs: nowMs }];
    this.peaks = this.peaks.filter(({ size, untilMs }) => size > wanted && untilMs + settleMs > nowMs);
    const [highest] = this.peaks;
    return highest
      ? { size: highest.size, fallsAtMs: highest.untilMs + settleMs }
      : { size: wanted, fallsAtMs: Infinity };
  }
}
