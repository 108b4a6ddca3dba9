// The rules of the calls that change labels, annotations, counters and lists. The sidecar runs them to answer the game,
// and the manager runs them again on the stored server. Games match on the start of the messages, which are Agones'.
import { isLabelKey, isLabelValue } from '../kubernetes/names';
import { type Counter, type List, MAX_LIST_CAPACITY, MAX_VALUE_LENGTH, named, PLAYERS } from '../lobby';
import { type DataCall, type GameData, SDK_PREFIX } from './protocol';

/** Leaves room for the allocator's annotations within the API server's 256 KiB. */
const MAX_METADATA_BYTES = 96 * 1024;

/** A call that cannot be applied. Agones reports only bad metadata as an invalid argument. */
export class CallError extends Error {
  constructor(
    message: string,
    readonly isInvalidArgument = false,
  ) {
    super(message);
  }
}

export function counterIn({ counters }: GameData, name: string): Counter {
  return named(counters, name) ?? refuse(`counter not found: the set declares no counter ${JSON.stringify(name)}`);
}

export function listIn({ lists }: GameData, name: string): List {
  return named(lists, name) ?? refuse(`list not found: the set declares no list ${JSON.stringify(name)}`);
}

/** The data after the call. Throws a `CallError`. */
export function applyDataCall(data: GameData, call: DataCall): GameData {
  const withList = (name: string, list: List): GameData => ({ ...data, lists: { ...data.lists, [name]: list } });
  switch (call.call) {
    case 'SetLabel':
      if (!isLabelValue(call.value))
        throw new CallError('a label value must be at most 63 letters, digits, "-", "_" and "."', true);
      return { ...data, labels: withEntry(data.labels, call) };
    case 'SetAnnotation':
      return { ...data, annotations: withEntry(data.annotations, call) };
    case 'UpdateCounter':
      return { ...data, counters: { ...data.counters, [call.name]: updatedCounter(counterIn(data, call.name), call) } };
    case 'UpdateList': {
      const list = named(data.lists, call.name) ?? refuse(`not found: the set declares no list "${call.name}"`);
      const capacity = listCapacity(call.capacity ?? list.capacity);
      const values = [...new Set(call.values?.map(listValue) ?? list.values)].slice(0, capacity);
      return withList(call.name, { capacity, values });
    }
    case 'AddListValue': {
      const { capacity, values } = listIn(data, call.name);
      if (values.length >= capacity) refuse(`out of range: list "${call.name}" is at its capacity of ${capacity}`);
      if (values.includes(call.value)) refuse(`already exists: list "${call.name}" has that value`);
      return withList(call.name, { capacity, values: [...values, listValue(call.value)] });
    }
    case 'RemoveListValue': {
      const { capacity, values } = listIn(data, call.name);
      if (!values.includes(call.value)) refuse(`not found: list "${call.name}" lacks that value`);
      return withList(call.name, { capacity, values: values.filter((value) => value !== call.value) });
    }
    case 'SetPlayerCapacity':
      return withList(PLAYERS, { capacity: listCapacity(call.capacity), values: data.lists[PLAYERS]?.values ?? [] });
  }
}

function refuse(message: string): never {
  throw new CallError(message);
}

function withEntry(
  entries: Record<string, string>,
  { key, value }: { key: string; value: string },
): Record<string, string> {
  if (!isLabelKey(SDK_PREFIX + key))
    throw new CallError('a key must be at most 59 letters, digits, "-", "_" and ".", and end in no symbol', true);
  const result = { ...entries, [SDK_PREFIX + key]: value };
  const own = Object.entries(result).filter(([name]) => name.startsWith(SDK_PREFIX));
  if (Buffer.byteLength(own.flat().join('')) > MAX_METADATA_BYTES)
    throw new CallError(`a game's labels, and its annotations, may take ${MAX_METADATA_BYTES / 1024} KiB`, true);
  return result;
}

function updatedCounter(before: Counter, call: Extract<DataCall, { call: 'UpdateCounter' }>): Counter {
  const { name, capacity = before.capacity, countDiff } = call;
  if (call.capacity === undefined && call.count === undefined && countDiff === 0)
    refuse('invalid argument: set capacity, count or countDiff');
  if (capacity < 0) refuse(`out of range: the capacity of counter "${name}" cannot be ${capacity}`);
  const base = call.count ?? Math.min(before.count, capacity);
  const wrong = [base, base + countDiff].find((count) => count < 0 || count > capacity);
  if (wrong !== undefined) refuse(`out of range: counter "${name}" takes 0 to ${capacity}, not ${wrong}`);
  return { count: base + countDiff, capacity };
}

function listCapacity(capacity: number): number {
  if (capacity >= 0 && capacity <= MAX_LIST_CAPACITY) return capacity;
  refuse(`out of range: a list's capacity is 0 to ${MAX_LIST_CAPACITY}, not ${capacity}`);
}

function listValue(value: string): string {
  if (value.length <= MAX_VALUE_LENGTH) return value;
  refuse(`out of range: a list's value has at most ${MAX_VALUE_LENGTH} characters`);
}
