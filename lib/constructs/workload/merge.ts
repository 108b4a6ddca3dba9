import type { Fields } from '../../support/json';

/** A Kubernetes type with every field optional and room for fields newer than this package. `null` removes a field. */
export type Open<T> = T extends readonly (infer Item)[]
  ? readonly (Item | Open<Item>)[]
  : T extends object
    ? { readonly [Key in keyof T]?: T[Key] | Open<T[Key]> | null } & { readonly [field: string]: unknown }
    : string extends T
      ? string | number
      : T;

/** The lists whose items have an identity, and the field that holds it. */
const CONTAINERS = new Map([
  ['containers', 'name'],
  ['initContainers', 'name'],
]);
const KEYED = new Map([...CONTAINERS, ['volumes', 'name'], ['env', 'name'], ['volumeMounts', 'mountPath']]);

export function isPlain(value: unknown): value is Fields {
  return (
    typeof value === 'object' && value !== null && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null
  );
}

/** Adds to a manifest: containers merge by name, and other lists grow, so that a clash is still there to be reported. */
export function combine<T>(base: T, addition: unknown): T {
  return merged(base, addition, CONTAINERS, (old, added) => [...old, ...added]) as T;
}

/** Overrules a manifest: containers, volumes, variables and mounts merge by identity, and other lists are replaced. */
export function override<T>(base: T, patch: unknown): T {
  return merged(base, patch, KEYED, (_old, added) => added) as T;
}

function merged(
  base: unknown,
  patch: unknown,
  keyed: ReadonlyMap<string, string>,
  lists: (old: unknown[], added: unknown[]) => unknown[],
  field = '',
): unknown {
  if (patch === undefined) return base;
  if (patch === null) return undefined;
  if (isPlain(base) && isPlain(patch)) {
    const result = { ...base };
    for (const [key, value] of Object.entries(patch)) {
      const next = merged(base[key], value, keyed, lists, key);
      if (next === undefined) delete result[key];
      else result[key] = next;
    }
    return result;
  }
  if (!Array.isArray(base) || !Array.isArray(patch)) return patch;
  const key = keyed.get(field);
  if (key === undefined) return lists(base, patch);
  const result = [...(base as Fields[])];
  for (const item of patch as Fields[]) {
    const index = (base as Fields[]).findIndex((old) => old?.[key] === item?.[key]);
    if (index < 0) result.push(item);
    else result[index] = merged(result[index], item, keyed, lists) as Fields;
  }
  return result;
}

/** The object without its undefined fields, or undefined when that leaves none. */
export function compact<T extends object>(object: T): T | undefined {
  let result: Fields | undefined;
  for (const key in object) if (object[key] !== undefined) (result ??= {})[key] = object[key];
  return result as T | undefined;
}

export function nonEmpty<T>(list: readonly T[] | undefined): T[] | undefined {
  return list?.length ? [...list] : undefined;
}

/** Copies lists and plain objects, and keeps the constructs and other instances in them. */
export function copyOfPlain<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyOfPlain) as T;
  if (!isPlain(value)) return value;
  const copy: Fields = {};
  for (const key in value) copy[key] = copyOfPlain(value[key]);
  return copy as T;
}
