import { formatPath, type Path } from '../../../support/field-error';
import { isJsonObject } from '../../../support/json';
import type { ObjectShape, Shape } from './shape';

/** The object that is being checked, or one of its ancestors. */
export interface EnclosingObject {
  readonly shape: ObjectShape;
  readonly path: Path;
}

/** How far to search. Further away, a field of the same name is more likely a coincidence than a misplaced field. */
const MAX_STEPS = 4;

/** The path of the nearest object that has a field of this name and type. `levels` ends with the current object. */
export function findProperPlace(name: string, value: unknown, levels: readonly EnclosingObject[]): string | undefined {
  for (let steps = 1; steps <= MAX_STEPS; steps++) {
    const inReach = levels.slice(-1 - steps);
    for (const [index, { shape, path }] of inReach.entries()) {
      const up = inReach.length - 1 - index;
      // Search at most two levels down: deeper than that, almost any common name can be found.
      const found = steps - up <= 2 ? find(shape, name, value, steps - up) : undefined;
      if (found) return `${formatPath(path)}${found.join('')}`.replace(/^\./, '') || 'the top level';
    }
  }
  return undefined;
}

function find({ fields }: ObjectShape, name: string, value: unknown, depth: number): string[] | undefined {
  if (depth === 0) return matchesType(fields.get(name), value) ? [] : undefined;
  for (const [field, shape] of fields) {
    const inner = shape.is === 'list' ? shape.of : shape;
    const rest = inner.is === 'object' && field !== 'ephemeralContainers' && find(inner, name, value, depth - 1);
    if (rest) return [`.${field}${shape.is === 'list' ? '[]' : ''}`, ...rest];
  }
  return undefined;
}

export function matchesType(shape: Shape | undefined, value: unknown): boolean {
  if (!shape || value === null) return shape !== undefined;
  if (shape.is === 'list') return Array.isArray(value);
  if (shape.is === 'map') return isJsonObject(value);
  if (shape.is !== 'object') return typeof value !== 'object';
  const keys = isJsonObject(value) ? Object.keys(value) : undefined;
  return keys !== undefined && (keys.length === 0 || keys.some((key) => shape.fields.has(key)));
}
