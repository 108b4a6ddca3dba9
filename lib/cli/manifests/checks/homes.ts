import { formatPath, type Path } from '../../../support/field-error';
import { isFields } from '../../../support/json';
import type { ObjectShape, Shape } from './shape';

/** An object that lies around the one being checked. */
export interface Level {
  readonly shape: ObjectShape;
  readonly path: Path;
}

/** Steps up and down, beyond which a field of the same name is more likely chance than a slip. */
const MAX_STEPS = 4;

/** The nearest object in which a field of this name and sort may stand. `levels` ends with the one that it is in. */
export function homeOf(name: string, value: unknown, levels: readonly Level[]): string | undefined {
  for (let steps = 1; steps <= MAX_STEPS; steps++) {
    for (let up = Math.min(steps, levels.length - 1); up >= 0; up--) {
      const { shape, path } = levels.at(-1 - up)!;
      // Far below, almost any common name can be found.
      const home = steps - up <= 2 ? find(shape, name, value, steps - up) : undefined;
      if (home) return `${formatPath(path)}${home.join('')}`.replace(/^\./, '') || 'the top level';
    }
  }
  return undefined;
}

function find({ fields }: ObjectShape, name: string, value: unknown, depth: number): string[] | undefined {
  if (depth === 0) return suits(fields.get(name), value) ? [] : undefined;
  for (const [field, shape] of fields) {
    const inner = shape.is === 'list' ? shape.of : shape;
    const rest = inner.is === 'object' && field !== 'ephemeralContainers' && find(inner, name, value, depth - 1);
    if (rest) return [`.${field}${shape.is === 'list' ? '[]' : ''}`, ...rest];
  }
  return undefined;
}

export function suits(shape: Shape | undefined, value: unknown): boolean {
  if (!shape || value === null) return shape !== undefined;
  if (shape.is === 'list') return Array.isArray(value);
  if (shape.is === 'map') return isFields(value);
  if (shape.is !== 'object') return typeof value !== 'object';
  const keys = isFields(value) ? Object.keys(value) : undefined;
  return keys !== undefined && (keys.length === 0 || keys.some((key) => shape.fields.has(key)));
}
