import * as z from 'zod';
import { errorIf, type FieldError } from '../../support/field-error';
import { count, int64, optional, text } from '../schema/fields';
import { MAX_LIST_CAPACITY, MAX_VALUE_LENGTH } from './index';

const amount = int64.min(0);
const listCapacity = count.max(MAX_LIST_CAPACITY);
const values = z.array(text.max(MAX_VALUE_LENGTH)).max(MAX_LIST_CAPACITY);

/** Fields of a set's `spec.shardkit`, and of a server's once they differ. */
export const lobbyFields = {
  counters: optional(
    z.record(
      text,
      z.strictObject({
        count: optional(amount, 'Default 0.'),
        capacity: optional(amount, 'The highest count. Default 1000.'),
      }),
    ),
    'Numbers that the game and the allocator share, by name. A server starts with those of its set.',
  ),
  lists: optional(
    z.record(
      text,
      z.strictObject({
        values: optional(values, 'Default: none.'),
        capacity: optional(listCapacity, 'The most values. Default 1000, which is also the limit.'),
      }),
    ),
    'The same for lists of distinct strings.',
  ),
};

export const seatSource = z.strictObject({
  counter: optional(text, 'A name among counters.'),
  list: optional(text, 'A name among lists.'),
});

const bounds = {
  minAvailable: optional(amount, 'The least free capacity that the server must have.'),
  maxAvailable: optional(amount, 'The most.'),
};

export const counterRequest = z.strictObject({
  ...bounds,
  minCount: optional(amount, 'The lowest count that the server must have.'),
  maxCount: optional(amount, 'The highest.'),
  capacity: optional(amount, 'Sets the capacity.'),
  add: optional(int64, 'Changes the count. A server on which the result is out of range is passed over.'),
});
export type CounterRequest = z.infer<typeof counterRequest>;

export const listRequest = z.strictObject({
  ...bounds,
  contains: optional(text, 'A value that the list must have.'),
  capacity: optional(listCapacity, 'Sets the capacity.'),
  add: optional(values, 'Values to append. A server on which they do not fit is passed over.'),
  remove: optional(values, 'Values to remove.'),
});
export type ListRequest = z.infer<typeof listRequest>;

export function boundsErrors(request: Omit<CounterRequest, 'add'>): FieldError[] {
  return (['Available', 'Count'] as const).flatMap((bound) =>
    errorIf(
      (request[`min${bound}`] ?? 0) > (request[`max${bound}`] ?? Infinity),
      [`max${bound}`],
      `is below min${bound}`,
    ),
  );
}

const NAME = /^[A-Za-z0-9][\w.-]{0,62}$/;

type LobbySettings = z.infer<z.ZodObject<typeof lobbyFields>> & { seats?: z.infer<typeof seatSource> | undefined };

export function lobbyErrors({ counters = {}, lists = {}, seats }: LobbySettings = {}): FieldError[] {
  const badName = 'must be named by at most 63 letters, digits, "-", "_" and "."';
  const over = (has: number, capacity = MAX_LIST_CAPACITY): string | false =>
    has > capacity && `holds ${has}, which is more than its capacity, ${capacity}; raise the capacity`;
  const problems = [
    ...Object.entries(counters).map(([name, one]) => ['counters', name, over(one.count ?? 0, one.capacity)] as const),
    ...Object.entries(lists).map(([name, { values = [], capacity }]) => {
      const repeats = new Set(values).size < values.length && 'has a value twice; remove one';
      return ['lists', name, repeats || over(values.length, capacity)] as const;
    }),
  ];
  const undeclared = (field: 'counter' | 'list', declared: object): FieldError[] =>
    errorIf(
      seats?.[field] !== undefined && !Object.hasOwn(declared, seats[field]),
      ['seats', field],
      `is not among ${field}s; declare it there`,
    );
  return [
    ...problems.flatMap(([field, name, problem]) => [
      ...errorIf(!NAME.test(name), [field, name], badName),
      ...errorIf(problem, [field, name], String(problem)),
    ]),
    ...errorIf(seats && !seats.counter === !seats.list, ['seats'], 'must name either a counter or a list'),
    ...undeclared('counter', counters),
    ...undeclared('list', lists),
  ];
}
