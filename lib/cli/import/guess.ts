import type { Path } from '../../support/field-error';
import { type Fields, isFields, valueAt } from '../../support/json';

/**
 * A prop that may stand for some fields of a spec. A guess need not be right: it is kept only if the construct then
 * writes exactly those fields. It must only be of the prop's type whenever it is.
 */
export interface Guess {
  readonly prop: Path;
  readonly value: unknown;
  readonly takes: readonly Path[];
  /** A second prop that writes part of the same fields, so the two are kept or dropped together. */
  readonly also?: Pick<Guess, 'prop' | 'value'>;
}

export function guess(prop: Path, value: unknown, ...takes: Path[]): Guess[] {
  return value === undefined ? [] : [{ prop, value, takes }];
}

/** A guess for each field that is there, from lines of `prop: 'dotted.field'` or `prop: ['dotted.field', convert]`. */
export function guessesFrom(
  spec: unknown,
  table: Readonly<Record<string, string | readonly [string, (value: never) => unknown]>>,
  { prop = [], field = [] }: { prop?: Path; field?: Path } = {},
): Guess[] {
  return Object.entries(table).flatMap(([name, line]) => {
    const [dotted, convert] = typeof line === 'string' ? [line] : line;
    const path = [...field, ...dotted.split('.')];
    const value = valueAt(spec, path);
    return value === undefined
      ? []
      : guess([...prop, ...name.split('.')], convert ? convert(value as never) : value, path);
  });
}

export function propsOf(guesses: readonly Guess[]): Fields {
  const props: Fields = {};
  for (const { prop, value } of guesses.flatMap((one) => [one, ...(one.also ? [one.also] : [])])) {
    const parent = prop
      .slice(0, -1)
      .reduce((at, step, index) => (at[step] ??= typeof prop[index + 1] === 'number' ? [] : {}) as Fields, props);
    parent[prop.at(-1)!] = value;
  }
  return props;
}

/** What is left of a value without some fields, in the form that `podOverrides` and `specOverrides` merge. */
export function without(value: unknown, taken: readonly Path[]): unknown {
  if (taken.length === 0) return value;
  if (taken.some((path) => path.length === 0)) return undefined;
  const rest = (step: string | number, item: unknown): unknown =>
    without(
      item,
      taken.flatMap((path) => (path[0] === step ? [path.slice(1)] : [])),
    );
  // Only lists of containers are taken apart, and those merge by name.
  if (Array.isArray(value)) {
    const items = value.flatMap((item: Fields, index) => {
      const left = rest(index, item);
      return isFields(left) ? [{ name: item.name, ...left }] : [];
    });
    return items.length > 0 ? items : undefined;
  }
  const fields = Object.entries(value as Fields).map(([key, item]) => [key, rest(key, item)]);
  const left = fields.filter(([, item]) => item !== undefined);
  return left.length > 0 ? Object.fromEntries(left) : undefined;
}
