import { isFields } from '../../support/json';
import { nearMiss } from '../../support/near-miss';

/** A wrong prop, found by code that does not know its construct. The construct adds its path. */
export class PropError extends Error {
  constructor(prop: string, problem: string) {
    super(`${prop} ${problem}`);
  }
}

export function shown(value: unknown): string {
  if (typeof value === 'function') return 'a function';
  try {
    return JSON.stringify(value) ?? String(value);
  } catch {
    // A construct refers to itself.
    return String(value);
  }
}

/** Plain JavaScript and spread objects get past the compiler, and a mistyped prop would be dropped in silence. */
export function refuseUnknown(value: unknown, known: readonly string[], where = ''): void {
  if (value === undefined) return;
  if (!isFields(value)) {
    throw new PropError(where || 'props', `must be an object, got ${shown(value)}`);
  }
  for (const [key, given] of Object.entries(value)) {
    if (given === undefined || known.includes(key)) continue;
    const close = nearMiss(key, known);
    const remedy = close ? `did you mean ${close}?` : `use one of ${known.toSorted().join(', ')}`;
    throw new PropError(/(^|: )$/.test(where) ? where + key : `${where}.${key}`, `is not a known prop; ${remedy}`);
  }
}

export function listOf<T>(value: readonly T[] | undefined, prop: string): readonly T[] {
  if (value === undefined || Array.isArray(value)) return value ?? [];
  throw new PropError(prop, `must be a list, got ${shown(value)}; put it in [ ]`);
}

/** Which one of several keys an object has. */
export function choiceOf<Key extends string>(value: object, keys: readonly Key[], prop: string): Key {
  const [key, ...more] = keys.filter((name) => (value as Record<string, unknown>)[name] !== undefined);
  if (key === undefined || more.length > 0) throw new PropError(prop, `needs exactly one of ${keys.join(', ')}`);
  return key;
}

/** The error, starting with the path of the construct that it is about. */
export function located(path: string, error: unknown): unknown {
  if (!(error instanceof Error) || error.message.startsWith(`${path}: `)) return error;
  return new Error(`${path}: ${error.message}`, { cause: error });
}
