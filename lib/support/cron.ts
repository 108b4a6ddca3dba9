import { Cron } from 'croner';
import { errorIf, type FieldError } from './field-error';

const LOCAL_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$/;

/** The first time after `afterMs` that a five-field cron pattern names, or a single local time such as `2030-01-31T18:00`. */
export function nextTimeMs(pattern: string, timeZone: string | undefined, afterMs: number): number | undefined {
  const cron = new Cron(LOCAL_TIME.test(pattern) && pattern.length === 16 ? `${pattern}:00` : pattern, {
    timezone: timeZone ?? 'UTC',
  });
  return cron.nextRun(new Date(afterMs))?.getTime();
}

export function timeZoneErrors(timeZone: string | undefined): FieldError[] {
  try {
    if (timeZone !== undefined) new Intl.DateTimeFormat('en', { timeZone });
    return [];
  } catch {
    return [{ path: [], message: `must be a time zone such as Europe/Berlin, got ${JSON.stringify(timeZone)}` }];
  }
}

export function cronErrors(pattern: string, { once = false } = {}): FieldError[] {
  const isRecurring = /^(@[a-z]+|([^\s:]+\s+){4}[^\s:]+)$/.test(pattern.trim());
  const example = `five cron fields such as "0 18 * * FRI"${once ? ', or a local time such as "2030-01-31T18:00"' : ''}`;
  const wrong = (why: string): string => `must be ${example}, got ${JSON.stringify(pattern)}${why}`;
  if (!isRecurring && !(once && LOCAL_TIME.test(pattern))) return [{ path: [], message: wrong('') }];
  try {
    return errorIf(nextTimeMs(pattern, 'UTC', 0) === undefined, [], wrong(', which never comes'));
  } catch (error) {
    return [{ path: [], message: wrong(` (${(error as Error).message.replace(/^Cron\w+: /, '')})`) }];
  }
}
