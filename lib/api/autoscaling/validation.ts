import { cronErrors, timeZoneErrors } from '../../support/cron';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { MAX_REPLICAS } from '../stateful-set/id-validation';
import type { Autoscaling } from './schema';

export function autoscalingErrors(autoscaling: Autoscaling | undefined): FieldError[] {
  if (!autoscaling) return [];
  const scheduled = (autoscaling.schedules ?? []).flatMap((schedule, index) => {
    const { start, timeZone, idle, min, max } = schedule;
    const changesNothing = [idle, min, max].every((value) => value === undefined);
    return under(
      ['schedules', index],
      [
        ...under(['start'], cronErrors(start, { once: true })),
        ...under(['timeZone'], timeZoneErrors(timeZone)),
        ...errorIf(changesNothing, [], 'changes nothing; give it idle, min or max'),
        ...(min === undefined && max === undefined
          ? []
          : rangeErrors({ min: min ?? autoscaling.min, max: max ?? autoscaling.max })),
      ],
    );
  });
  return [...rangeErrors(autoscaling), ...scheduled];
}

function rangeErrors({ min = 0, max }: Pick<Autoscaling, 'min' | 'max'>): FieldError[] {
  return [
    ...errorIf(min > max, ['min'], `is ${min}, which is more than max, ${max}; raise max`),
    ...errorIf(max > MAX_REPLICAS, ['max'], `must be ${MAX_REPLICAS} or less, got ${max}`),
  ];
}
