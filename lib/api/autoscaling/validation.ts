import * as z from 'zod';
import { cronErrors, timeZoneErrors } from '../../support/cron';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { MAX_REPLICAS } from '../stateful-set/id-validation';
import type { Autoscaling } from './schema';

export function autoscalingErrors(autoscaling: Autoscaling | undefined): FieldError[] {
  if (!autoscaling) return [];
  const scheduled = (autoscaling.schedules ?? []).flatMap((schedule, index) => {
    const { start, timeZone, idle, freeSeats, min, max } = schedule;
    const changesNothing = [idle, freeSeats, min, max].every((value) => value === undefined);
    return under(
      ['schedules', index],
      [
        ...under(['start'], cronErrors(start, { once: true })),
        ...under(['timeZone'], timeZoneErrors(timeZone)),
        ...(['from', 'until'] as const).flatMap((field) =>
          errorIf(
            schedule[field] !== undefined && !z.iso.datetime({ offset: true }).safeParse(schedule[field]).success,
            [field],
            'must be a time with its offset, such as "2030-01-31T18:00:00Z"',
          ),
        ),
        ...errorIf(changesNothing, [], 'changes nothing; give it idle, min or max'),
        ...(min === undefined && max === undefined
          ? []
          : rangeErrors({ min: min ?? autoscaling.min, max: max ?? autoscaling.max })),
      ],
    );
  });
  const hasNoBuffer = (autoscaling.idle ?? autoscaling.freeSeats) === undefined;
  return [
    ...errorIf(hasNoBuffer, ['idle'], 'is required, unless freeSeats is given'),
    ...rangeErrors(autoscaling),
    ...scheduled,
  ];
}

function rangeErrors({ min = 0, max }: Pick<Autoscaling, 'min' | 'max'>): FieldError[] {
  return [
    ...errorIf(min > max, ['min'], `is ${min}, which is more than max, ${max}; raise max`),
    ...errorIf(max > MAX_REPLICAS, ['max'], `must be ${MAX_REPLICAS} or less, got ${max}`),
  ];
}
