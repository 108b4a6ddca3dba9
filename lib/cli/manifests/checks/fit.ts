import type { FieldError, Path } from '../../../support/field-error';
import { type Fields, isFields } from '../../../support/json';
import { nearMiss } from '../../../support/near-miss';
import { amountOf } from '../../../support/quantity';
import { gotAt, isPrivate } from '../../../support/wording';
import type { Problem } from '../manifest';
import { homeOf, type Level, suits } from './homes';
import { KUBERNETES_VERSION } from './pod-schema';
import type { ObjectShape, Scalar, Shape } from './shape';

export type Misfit = FieldError & Pick<Problem, 'ignored'>;

export interface Fitting {
  readonly misfits: Misfit[];
  /** A copy with its slips put right and other misfits taken out, for the rules that rely on the types. */
  readonly fitted: Fields;
}

const isInt32 = (value: unknown): boolean => typeof value === 'number' && (value | 0) === value;

const SCALARS: Record<Scalar, readonly [fits: (value: unknown) => boolean, wanted: string]> = {
  any: [() => true, ''],
  string: [(value) => typeof value === 'string', 'a string'],
  boolean: [(value) => typeof value === 'boolean', 'true or false'],
  int32: [isInt32, 'a whole number of 32 bits'],
  int64: [Number.isInteger, 'a whole number'],
  intOrString: [(value) => typeof value === 'string' || isInt32(value), 'a whole number or a string'],
  quantity: [(value) => amountOf(value) !== undefined, 'a quantity such as "500m" for CPU or "2Gi" for bytes'],
};

/** Compares an object with its shape. A field that is null counts as absent, as it does in the API server. */
export function fit(root: ObjectShape, object: Fields): Fitting {
  const misfits: Misfit[] = [];
  const path: (string | number)[] = [];
  const around: { shape: ObjectShape; depth: number }[] = [];
  const report = (message: string, more?: Partial<Misfit>): undefined =>
    void misfits.push({ path: [...path], message, ...more });

  function at(step: Path[number], shape: Shape, value: unknown): unknown {
    path.push(step);
    const fitted = value === null ? report('is empty; give it a value, or remove its "-"') : visit(shape, value);
    path.pop();
    return fitted;
  }

  function visit(shape: Shape, value: unknown): unknown {
    switch (shape.is) {
      case 'list':
        if (!Array.isArray(value)) return report(`must be a list${gotAt(path, value)}; start each item with "- "`);
        // An item keeps its place, so that the paths of later faults stay true.
        return value.map((item, index) => at(index, shape.of, item) ?? (shape.of.is === 'object' ? {} : ''));
      case 'map':
      case 'object':
        if (isFields(value)) return shape.is === 'object' ? fieldsOf(shape, value) : entriesOf(shape.of, value);
        return report(`must be an object${gotAt(path, value)}${Array.isArray(value) ? '; remove the "-"' : ''}`);
      case 'choice': {
        if (value === '' || shape.values.includes(value as string)) return value;
        const meant = typeof value === 'string' ? nearMiss(value, shape.values) : undefined;
        report(
          `must be one of ${shape.values.join(', ')}${gotAt(path, value)}${meant ? `; did you mean "${meant}"?` : ''}`,
        );
        return meant;
      }
      default:
        return SCALARS[shape.is][0](value) ? value : mistyped(shape.is, value);
    }
  }

  function mistyped(type: Scalar, value: unknown): unknown {
    const [fits, wanted] = SCALARS[type];
    const problem = `must be ${type === 'int32' && !Number.isInteger(value) ? 'a whole number' : wanted}${gotAt(path, value)}`;
    if (type === 'string' && !Array.isArray(value)) {
      const why = typeof value === 'boolean' ? ', since YAML reads y, n, yes, no, on and off as true or false' : '';
      report(`${problem}; put it in quotes${why}`);
      return isFields(value) ? undefined : String(value);
    }
    const bare: unknown =
      typeof value === 'string' && /^(true|false|0|-?[1-9]\d*)$/.test(value) ? JSON.parse(value) : null;
    report(fits(bare) ? `${problem}; remove the quotes` : problem);
    return fits(bare) ? bare : undefined;
  }

  function entriesOf(shape: Shape, given: Fields): Fields {
    const entries = Object.entries(given).map(([key, value]) => [
      key,
      value === null ? undefined : at(key, shape, value),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Fields;
  }

  function fieldsOf(shape: ObjectShape, given: Fields): Fields {
    const fitted: Fields = {};
    around.push({ shape, depth: path.length });
    for (const key in given) {
      // In `{ value: a,b }`, YAML reads the rest of the value as a key.
      if (given[key] === null && !shape.fields.has(key) && isPrivate(path)) {
        report('has a stray word; put a value that holds a comma in quotes', { ignored: 'slip' });
        continue;
      }
      const name = shape.fields.has(key) ? key : stranger(shape, key, given);
      if (name === undefined || given[key] === null) continue;
      const value = at(key, shape.fields.get(name)!, given[key]);
      if (value !== undefined) fitted[name] = value;
    }
    around.pop();
    for (const name of shape.required) {
      if ((fitted[name] ?? given[name] ?? null) === null) report('is required', { path: [...path, name] });
    }
    return fitted;
  }

  /** Reports a field that the shape lacks, and returns the one that was meant if that can stand in for it. */
  function stranger({ fields, keepsUnknown }: ObjectShape, key: string, given: Fields): string | undefined {
    const levels = around.map(({ shape, depth }): Level => ({ shape, path: path.slice(0, depth) }));
    const near = nearMiss(key, fields.keys());
    const usable = near !== undefined && !(near in given) && suits(fields.get(near), given[key]);
    const home = usable ? undefined : homeOf(key, given[key], levels);
    const guess = near ?? [...fields.keys()].find((name) => isPartOf(key, name) && suits(fields.get(name), given[key]));
    const message = home
      ? `is not a field here; it belongs in ${home}`
      : guess
        ? `is not a known field; did you mean "${guess}"?`
        : `is not a known field${keepsUnknown ? ` in Kubernetes ${KUBERNETES_VERSION}` : ''}; remove it`;
    const ignored = keepsUnknown ? (home || near ? 'slip' : 'unknown') : undefined;
    report(message, { path: [...path, key], ignored });
    return usable ? near : undefined;
  }

  return { fitted: fieldsOf(root, object), misfits };
}

/** As `storageClass` is of `storageClassName`, and `mounts` of `volumeMounts`. */
function isPartOf(key: string, name: string): boolean {
  return key.length > 3 && (name.startsWith(key) || name.toLowerCase().endsWith(key.toLowerCase()));
}
