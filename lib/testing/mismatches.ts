import type { Path } from '../support/field-error';
import { isJsonObject } from '../support/json';
import type { AsymmetricMatcher } from './resource-types';

export interface Mismatch {
  readonly path: Path;
  readonly expected: unknown;
  readonly actual: unknown;
}

export function isAsymmetric(value: unknown): value is AsymmetricMatcher {
  return isJsonObject(value) && typeof value.asymmetricMatch === 'function';
}

/** Where `actual` is not like `expected`. Objects may have further fields; lists must have the same length. */
export function mismatches(expected: unknown, actual: unknown, path: Path = []): Mismatch[] {
  const here = [{ path, expected, actual }];
  if (isAsymmetric(expected)) return expected.asymmetricMatch(actual) ? [] : here;
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) return here;
    return expected.flatMap((item, index) => mismatches(item, actual[index], [...path, index]));
  }
  if (isJsonObject(expected)) {
    if (!isJsonObject(actual)) return here;
    return Object.entries(expected).flatMap(([key, value]) =>
      mismatches(value, Object.hasOwn(actual, key) ? actual[key] : undefined, [...path, key]),
    );
  }
  return expected === actual ? [] : here;
}

/** How many of the expected values differ. A missing object counts once for each value in it. */
export function distance(found: readonly Mismatch[]): number {
  return found.reduce((sum, { expected }) => sum + leaves(expected), 0);
}

function leaves(value: unknown): number {
  if (typeof value !== 'object' || value === null || isAsymmetric(value)) return 1;
  return Math.max(
    1,
    Object.values(value).reduce((sum: number, child) => sum + leaves(child), 0),
  );
}
