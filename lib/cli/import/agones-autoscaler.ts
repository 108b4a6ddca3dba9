import type { Autoscaling, Schedule } from '../../api/autoscaling/schema';
import { type Lobby, named } from '../../api/lobby';
import { INT32_MAX } from '../../api/schema/fields';
import { cronErrors, nextTimeMs, timeZoneErrors } from '../../support/cron';
import { parseDurationMs } from '../../support/duration';
import { sameJson } from '../../support/equality';
import { errorIf, type FieldError, type Path, under } from '../../support/field-error';
import type { ScalingPolicy } from './agones-schema';

type Sizing = Pick<Autoscaling, 'idle' | 'freeSeats' | 'min' | 'max'>;
type Seats = { counter: string } | { list: string };

export interface ConvertedPolicy {
  readonly autoscaling?: Autoscaling | undefined;
  readonly seats?: Seats | undefined;
  readonly errors: FieldError[];
  readonly losses: FieldError[];
}

/** Converts a FleetAutoscaler's policy. `replicas` is the Fleet's, which Agones leaves alone while no policy is active. */
export function convertPolicy(root: ScalingPolicy, lobby: Lobby, replicas: number): ConvertedPolicy {
  const [errors, losses]: [FieldError[], FieldError[]] = [[], []];
  const schedules: Schedule[] = [];
  let base: Sizing | undefined;
  let seats: Seats | undefined;
  const lose = (path: Path, message: string): undefined => void losses.push({ path, message });
  const need = <K extends keyof ScalingPolicy>(policy: ScalingPolicy, block: K, path: Path): ScalingPolicy[K] => {
    errors.push(...errorIf(!policy[block], [...path, block], `is required for the type ${policy.type}`));
    return policy[block];
  };

  function sizingOf(policy: ScalingPolicy, path: Path): Sizing | undefined {
    if (policy.type === 'Buffer') {
      const buffer = need(policy, 'buffer', path);
      return buffer && { idle: buffer.bufferSize, min: buffer.minReplicas || undefined, max: buffer.maxReplicas };
    }
    if (policy.type !== 'Counter' && policy.type !== 'List')
      return lose(
        [...path, 'type'],
        `is ${policy.type}, which has no equivalent here; see the autoscaling prop, or use KEDA`,
      );
    const kind = policy.type === 'Counter' ? 'counter' : 'list';
    const block = need(policy, kind, path);
    if (!block) return undefined;
    const { key, bufferSize, minCapacity = 0, maxCapacity } = block;
    const capacity = named<{ capacity: number }>(lobby[`${kind}s`], key)?.capacity;
    if (!capacity)
      return void errors.push({
        path: [...path, kind, 'key'],
        message: `must name a ${kind} of the Fleet that has a capacity`,
      });
    const source = kind === 'counter' ? { counter: key } : { list: key };
    if (seats && !sameJson(seats, source))
      return lose([...path, kind, 'key'], 'is left out, since a set keeps a buffer of one counter or list');
    seats = source;
    const max = Math.max(1, Math.floor(maxCapacity / capacity));
    return { freeSeats: bufferSize, min: Math.min(max, Math.max(1, Math.ceil(minCapacity / capacity))), max };
  }

  function add(policy: ScalingPolicy, path: Path): void {
    if (base) return lose(path, 'is left out, since an earlier policy of the chain always applies');
    if (policy.type === 'Chain')
      return need(policy, 'chain', path)?.forEach((one, index) => add(one, [...path, 'chain', index]));
    if (policy.type !== 'Schedule') {
      base = sizingOf(policy, path);
      return;
    }
    const schedule = need(policy, 'schedule', path);
    const sizing = schedule && sizingOf(schedule.policy, [...path, 'schedule', 'policy']);
    if (!sizing) return;
    const timing = timingOf(schedule);
    if (Array.isArray(timing)) return void errors.push(...under([...path, 'schedule'], timing));
    if (schedules.length === 1)
      lose(path, 'may overlap with an earlier schedule; the one with the most servers then wins, not the first');
    schedules.push({ ...timing, ...sizing, min: sizing.min ?? 0 });
  }

  add(root, ['spec', 'policy']);
  if (!base && schedules.length > 0) {
    base = { idle: 0, min: replicas, max: Math.max(replicas, ...schedules.map(({ max = 0 }) => max)) };
    lose(
      ['spec', 'policy'],
      `leaves the Fleet alone between its schedules; the set then runs at least ${replicas} servers, and one for each caller`,
    );
  }
  // A schedule's policy replaces the other one whole.
  const replacing = schedules.map((one) => ({
    ...(base?.idle && { idle: 0 }),
    ...(base?.freeSeats && { freeSeats: 0 }),
    ...one,
  }));
  return {
    autoscaling: base && { ...base, schedules: replacing.length > 0 ? replacing : undefined },
    seats,
    errors,
    losses,
  };
}

/** For a schedule that has no start. */
const LONG_AGO = '2025-01-01T00:00:00Z';

type Timing = Pick<Schedule, 'start' | 'timeZone' | 'durationSeconds' | 'from' | 'until'>;

function timingOf({ between = {}, activePeriod = {} }: NonNullable<ScalingPolicy['schedule']>): Timing | FieldError[] {
  const [from, until, cron, timeZone] = [between.start, between.end, activePeriod.startCron, activePeriod.timezone].map(
    (value) => value || undefined,
  );
  const durationMs = activePeriod.duration ? parseDurationMs(activePeriod.duration) : Infinity;
  const errors = [
    ...Object.entries({ start: from, end: until }).flatMap(([field, time]) =>
      errorIf(
        (time && !/^\d{4}-.*T.*(Z|[+-]\d\d:\d\d)$/.test(time)) || Number.isNaN(Date.parse(time ?? LONG_AGO)),
        ['between', field],
        'must be a time such as 2030-01-31T18:00:00Z',
      ),
    ),
    ...errorIf(!durationMs, ['activePeriod', 'duration'], 'must be a duration such as 2h30m'),
    ...errorIf(
      Number.isFinite(durationMs) && !cron && !from,
      ['activePeriod', 'startCron'],
      'is required with a duration, unless between.start says when that begins',
    ),
    ...under(['activePeriod', 'startCron'], cron ? cronErrors(cron) : []),
    ...under(['activePeriod', 'timezone'], timeZoneErrors(timeZone)),
  ];
  if (errors.length > 0 || !durationMs) return errors;
  const durationSeconds = Math.min(Math.ceil(durationMs / 1000), INT32_MAX);
  if (cron && durationMs < Infinity) return { start: cron, timeZone, durationSeconds, from, until };
  const fromMs = Date.parse(from ?? LONG_AGO);
  const startMs = (cron && nextTimeMs(cron, timeZone, fromMs - 1000)) || fromMs;
  return { start: new Date(startMs).toISOString().slice(0, 19), durationSeconds, until };
}
