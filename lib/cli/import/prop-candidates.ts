import type { Path } from '../../support/field-error';
import { isJsonObject, type JsonObject, valueAt } from '../../support/json';

/**
 * A prop that may reproduce some fields of a spec. It need not be right: it is kept only if the construct then
 * synthesises exactly those fields. When it is right, its value must have the prop's type, so that the program
 * compiles.
 */
export interface PropCandidate {
  readonly prop: Path;
  readonly value: unknown;
  readonly takes: readonly Path[];
  /** A second prop that writes part of the same fields, so the two are kept or dropped together. */
  readonly also?: Pick<PropCandidate, 'prop' | 'value'>;
}

export function candidateFor(prop: Path, value: unknown, ...takes: Path[]): PropCandidate[] {
  return value === undefined ? [] : [{ prop, value, takes }];
}

/**
 * A candidate for each field that is set. Table entries are `prop: 'dotted.field'` or `prop: ['dotted.field',
 * convert]`.
 */
export function candidatesFrom(
  spec: unknown,
  table: Readonly<Record<string, string | readonly [string, (value: never) => unknown]>>,
  { prop = [], field = [] }: { prop?: Path; field?: Path } = {},
): PropCandidate[] {
  return Object.entries(table).flatMap(([name, line]) => {
    const [dotted, convert] = typeof line === 'string' ? [line] : line;
    const path = [...field, ...dotted.split('.')];
    const value = valueAt(spec, path);
    return value === undefined
      ? []
      : candidateFor([...prop, ...name.split('.')], convert ? convert(value as never) : value, path);
  });
}

export function propsOf(candidates: readonly PropCandidate[]): JsonObject {
  const props: JsonObject = {};
  for (const { prop, value } of candidates.flatMap((one) => [one, ...(one.also ? [one.also] : [])])) {
    let parent = props;
    for (const [index, step] of prop.entries()) {
      const next = prop[index + 1];
      if (next === undefined) parent[step] = value;
      else parent[step] ??= typeof next === 'number' ? [] : {};
      parent = parent[step] as JsonObject;
    }
  }
  return props;
}

/** The value without the given fields, in the form that `podOverrides` and `specOverrides` take. */
export function without(value: unknown, taken: readonly Path[]): unknown {
  if (taken.length === 0) return value;
  if (taken.some((path) => path.length === 0)) return undefined;
  const rest = (step: string | number, item: unknown): unknown =>
    without(
      item,
      taken.flatMap((path) => (path[0] === step ? [path.slice(1)] : [])),
    );
  // The only lists that paths lead into are lists of containers, which merge by name.
  if (Array.isArray(value)) {
    const items = value.flatMap((item: JsonObject, index) => {
      const left = rest(index, item);
      return isJsonObject(left) ? [{ name: item.name, ...left }] : [];
    });
    return items.length > 0 ? items : undefined;
  }
  const fields = Object.entries(value as JsonObject).map(([key, item]) => [key, rest(key, item)]);
  const left = fields.filter(([, item]) => item !== undefined);
  return left.length > 0 ? Object.fromEntries(left) : undefined;
}
