import type { Duration } from 'cdk8s';
import type { GameServerSetSpec } from '../../api/game-server-set';
import type { Part } from '../workload/part';
import { PropError, rejectUnknownProps, requireList } from '../workload/prop-error';
import { secondsOf } from '../workload/units';

/** A number of servers, or a percentage of all servers such as `'25%'`. */
export type IdleBuffer = number | `${number}%`;

/** Overrides the autoscaling settings during a scheduled period. */
export interface AutoscalingSchedule {
  /** Five cron fields such as `'0 18 * * FRI'`, or one local time such as `'2030-01-31T18:00'`. */
  readonly start: string;
  /** How long it lasts from each start. */
  readonly duration: Duration;
  /** The zone of `start`, such as `'Europe/Berlin'`. @default 'UTC' */
  readonly timeZone?: string;
  /** It does not apply before this time, such as `'2030-01-01T00:00:00Z'`. @default - no limit */
  readonly from?: string;
  /** It does not apply from this time on. @default - no limit */
  readonly until?: string;
  /** Seats to keep free during the period. @default - `autoscaling.freeSeats` */
  readonly freeSeats?: IdleBuffer;
  /** Idle servers to keep during the period. @default - `autoscaling.idle` */
  readonly idle?: IdleBuffer;
  /** The fewest servers during the period. @default - `autoscaling.min` */
  readonly min?: number;
  /** The most servers during the period. @default - `autoscaling.max` */
  readonly max?: number;
}

/** A buffer of idle servers or of free seats, kept by the game manager. */
export interface Autoscaling {
  /** Idle servers to keep. With 0 or a percentage, an unused set falls to `min` and wakes on the first request. @default - none: give `freeSeats` */
  readonly idle?: IdleBuffer;
  /** Seats to keep free, on idle servers and on those that parties can join. A percentage is of all seats. @default - none */
  readonly freeSeats?: IdleBuffer;
  /** The fewest servers. @default 0 */
  readonly min?: number;
  /** The most servers. */
  readonly max: number;
  /** How long the set must have had surplus servers before any is removed. @default Duration.minutes(1) */
  readonly settle?: Duration;
  /** Drops the buffer after this long with no match and no request. @default - never */
  readonly sleepAfter?: Duration;
  /** Overrides for scheduled periods. Where several overlap, the one with the most servers wins. @default - none */
  readonly schedules?: readonly AutoscalingSchedule[];
}

export interface AutoscalingOptions {
  /** Has the game manager set `replicas`, which the manifest then leaves out. @default - not autoscaled */
  readonly autoscaling?: Autoscaling;
}

const FIELD = 'shardkit.autoscaling';

export const autoscaling: Part<AutoscalingOptions & { replicas?: number }, GameServerSetSpec, AutoscalingOptions> = {
  fields: {
    autoscaling: FIELD,
    'autoscaling.idle': `${FIELD}.idle`,
    'autoscaling.freeSeats': `${FIELD}.freeSeats`,
    'autoscaling.min': `${FIELD}.min`,
    'autoscaling.max': `${FIELD}.max`,
    'autoscaling.settle': `${FIELD}.settleSeconds`,
    'autoscaling.sleepAfter': `${FIELD}.sleepAfterSeconds`,
    'autoscaling.schedules': `${FIELD}.schedules`,
  },
  spec({ autoscaling, replicas }, { defaults }) {
    if (autoscaling === undefined) return undefined;
    if (replicas !== undefined && defaults) {
      throw new PropError('replicas', 'would undo the autoscaler at every apply; remove it, and use autoscaling.min');
    }
    const { idle, freeSeats, min, max, settle, sleepAfter } = autoscaling;
    const schedules = requireList(autoscaling.schedules, 'autoscaling.schedules').map((schedule, index) => {
      const where = `autoscaling.schedules[${index}]`;
      rejectUnknownProps(
        schedule,
        ['start', 'duration', 'timeZone', 'from', 'until', 'idle', 'freeSeats', 'min', 'max'],
        where,
      );
      const { duration, ...rest } = schedule;
      const durationSeconds = secondsOf(duration, `${where}.duration`);
      if (durationSeconds === undefined)
        throw new PropError(`${where}.duration`, 'is required, such as Duration.hours(4)');
      return { ...rest, durationSeconds };
    });
    const settleSeconds = secondsOf(settle, 'autoscaling.settle');
    const sleepAfterSeconds = secondsOf(sleepAfter, 'autoscaling.sleepAfter');
    const listed = autoscaling.schedules && schedules;
    return {
      shardkit: { autoscaling: { idle, freeSeats, min, max, settleSeconds, sleepAfterSeconds, schedules: listed } },
    };
  },
};
