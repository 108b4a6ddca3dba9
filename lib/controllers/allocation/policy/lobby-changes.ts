// How a request selects and changes counters and lists.
import type { AllocationRequest, Join } from '../../../api/allocation';
import { type Counter, type List, type Lobby, named } from '../../../api/lobby';
import type { CounterRequest, ListRequest } from '../../../api/lobby/schema';

type Additions = NonNullable<Join['added']>;

const isWithin = (value: number, min = 0, max = Infinity): boolean => value >= min && value <= max;

/** The lobby with the request's changes. Undefined if the request does not select it, or a change does not fit. */
export function lobbyAfter(lobby: Lobby, request: AllocationRequest): Lobby | undefined {
  const [counters, lists] = [{ ...lobby.counters }, { ...lobby.lists }];
  for (const [name, wanted] of Object.entries(request.counters ?? {})) {
    const counter = counterAfter(named(counters, name), wanted);
    if (!counter) return undefined;
    counters[name] = counter;
  }
  for (const [name, wanted] of Object.entries(request.lists ?? {})) {
    const list = listAfter(named(lists, name), wanted);
    if (!list) return undefined;
    lists[name] = list;
  }
  return { counters, lists };
}

function counterAfter(counter: Counter | undefined, wanted: CounterRequest): Counter | undefined {
  if (!counter) return undefined;
  const { capacity = counter.capacity, add = 0 } = wanted;
  const fits =
    isWithin(counter.count, wanted.minCount, wanted.maxCount) &&
    isWithin(counter.capacity - counter.count, wanted.minAvailable, wanted.maxAvailable) &&
    isWithin(counter.count + add, 0, capacity);
  return fits ? { count: counter.count + add, capacity } : undefined;
}

function listAfter(list: List | undefined, wanted: ListRequest): List | undefined {
  if (!list) return undefined;
  const { capacity = list.capacity, add = [], remove = [], contains } = wanted;
  const values = [...new Set([...list.values, ...add])].filter((value) => !remove.includes(value));
  const fits =
    (contains === undefined || list.values.includes(contains)) &&
    isWithin(list.capacity - list.values.length, wanted.minAvailable, wanted.maxAvailable) &&
    values.length <= capacity;
  return fits ? { values, capacity } : undefined;
}

/** What the request has added, if anything. */
export function additionsOf(before: Lobby, after: Lobby, request: AllocationRequest): Additions | undefined {
  const counters = Object.entries(request.counters ?? {}).flatMap(([name, { add = 0 }]) =>
    add > 0 ? [[name, add] as const] : [],
  );
  const lists = Object.keys(request.lists ?? {}).flatMap((name) => {
    const values = after.lists[name]?.values.filter((value) => !before.lists[name]?.values.includes(value)) ?? [];
    return values.length > 0 ? [[name, values] as const] : [];
  });
  if (counters.length + lists.length === 0) return undefined;
  return { counters: Object.fromEntries(counters), lists: Object.fromEntries(lists) };
}

export function lobbyWithout({ counters, lists }: Lobby, added: Additions): Lobby {
  const mapped = <T>(entries: Record<string, T>, change: (entry: T, name: string) => T): Record<string, T> =>
    Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, change(entry, name)]));
  return {
    counters: mapped(counters, ({ count, capacity }, name) => ({
      count: Math.max(0, count - (named(added.counters, name) ?? 0)),
      capacity,
    })),
    lists: mapped(lists, ({ values, capacity }, name) => ({
      values: values.filter((value) => !named(added.lists, name)?.includes(value)),
      capacity,
    })),
  };
}
