import * as z from 'zod';
import { count, INT32_MAX, optional, text, time } from '../schema/fields';

export const DEFAULT_SETTLE_SECONDS = 60;

const BUFFER = 'must be a whole number of 0 or more, or a percentage from "1%" to "99%"';
const idle = z.union([z.int().min(0, BUFFER).max(INT32_MAX), z.string().regex(/^[1-9][0-9]?%$/, BUFFER)], BUFFER);

const schedule = z.strictObject({
  start: text
    .max(200)
    .describe('Five cron fields such as "0 18 * * FRI", or one local time such as "2030-01-31T18:00".'),
  timeZone: optional(text.max(100), 'Such as Europe/Berlin. Default: UTC.'),
  durationSeconds: count.min(1).describe('How long it lasts from each start.'),
  from: optional(time, 'It does not apply before this time.'),
  until: optional(time, 'It does not apply from this time on.'),
  idle: optional(idle, 'The buffer meanwhile.'),
  freeSeats: optional(idle, 'The free seats meanwhile.'),
  min: optional(count, 'The fewest servers meanwhile.'),
  max: optional(count, 'The most servers meanwhile.'),
});
export type Schedule = z.infer<typeof schedule>;

export const autoscaling = z.strictObject({
  idle: optional(idle, 'Idle servers to keep: a number, or a percentage of all servers. Give this, freeSeats or both.'),
  freeSeats: optional(idle, 'Seats to keep free, on idle servers and open lobbies: a number, or a percentage of all.'),
  min: optional(count, 'The fewest servers. Default 0.'),
  max: count.describe('The most servers.'),
  settleSeconds: optional(count, 'How long servers must have been too many before any is removed. Default 60.'),
  sleepAfterSeconds: optional(
    count.min(1),
    'Drops the buffer after this long with no match and no request. Default: never.',
  ),
  schedules: optional(
    z.array(schedule).max(50),
    'Other numbers for planned times. Where several apply, the most servers win.',
  ),
});
export type Autoscaling = z.infer<typeof autoscaling>;
