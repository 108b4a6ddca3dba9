import type { GameServerSet } from '../../../api/game-server-set';
import { isAnnotationKey, isDnsSubdomain } from '../../../api/kubernetes/names';
import type { KubeObject } from '../../../api/kubernetes/object';
import { lintWorkload } from '../../../api/pod-template/lint';
import { lintOpenKruiseKeys } from '../../../api/pod-template/openkruise-keys';
import { labelErrors } from '../../../api/pod-template/validation';
import type { Kind } from '../../../api/schema/kind';
import { errorsOf } from '../../../api/schema/validate';
import { metadataErrors } from '../../../constructs/workload/field-errors';
import { networkProblemsOf } from '../../../network/network-spec';
import { closestMatch } from '../../../support/closest-match';
import { errorIf, type FieldError, startsWith, under } from '../../../support/field-error';
import { type JsonObject, valueAt } from '../../../support/json';
import { shapeOf } from './shape';
import { checkShape, type ShapeError } from './shape-errors';
import { warningsOf } from './warnings';

export interface ObjectProblems {
  readonly errors: ShapeError[];
  readonly warnings: FieldError[];
}

const ANNOTATION_BYTES = 256 * 1024;

/** The errors and warnings of one object. Each field gets only its first error. */
export function objectProblemsOf(kind: Kind, given: KubeObject): ObjectProblems {
  const { shapeErrors: errors, repaired } = checkShape(shapeOf(kind), given as JsonObject);
  const object = { ...repaired, kind: kind.kind } as KubeObject;
  const warnings: FieldError[] = [];
  const isNew = ({ path }: FieldError): boolean => !errors.some((error) => startsWith(path, error.path));
  const run = (rule: () => Partial<ObjectProblems>): void => {
    try {
      const found = rule();
      errors.push(...(found.errors ?? []).filter(isNew).map(withNearMiss));
      warnings.push(...(found.warnings ?? []).filter(isNew));
    } catch (error) {
      // The rules assume that required fields exist. If an error is already reported, skip a rule that fails on one.
      if (errors.length === 0 || !(error instanceof TypeError)) throw error;
    }
  };
  run(() => ({ errors: [...errorsOf(kind, object), ...metadataErrors(object)] }));
  // `errorsOf` skips these rules once it has found an error, but they can run on the repaired object.
  if (errors.length > 0) {
    run(() => ({ errors: kind.check?.(object) }));
    run(() => ({ errors: podLabelErrors(object) }));
  }
  run(() => ({ errors: under(['metadata'], identityErrors(object)) }));
  run(() => {
    const { errors, warnings } = lintWorkload(object, { typed: true });
    return { errors, warnings };
  });
  run(() => {
    const { errors, warnings } = lintOpenKruiseKeys(object);
    return { errors, warnings };
  });
  run(() => (kind.kind === 'GameServerSet' ? networkOf(object as GameServerSet) : {}));
  run(() => ({ warnings: warningsOf(object) }));
  return { errors, warnings };
}

function withNearMiss(error: FieldError): FieldError {
  const [, choices = '', got] = /^must be one of (.*), got "(.*)"$/.exec(error.message) ?? [];
  const suggestion = got && closestMatch(got, choices.split(', '));
  return suggestion ? { ...error, message: `${error.message}; did you mean "${suggestion}"?` } : error;
}

function podLabelErrors(object: KubeObject): FieldError[] {
  const path = ['spec', object.kind === 'GameServerSet' ? 'gameServerTemplate' : 'template', 'metadata', 'labels'];
  return under(path, labelErrors(valueAt(object, path) as Record<string, string> | undefined));
}

function networkOf({ spec }: GameServerSet): ObjectProblems {
  const { errors, warnings } = networkProblemsOf(spec.network, spec.gameServerTemplate);
  return { errors: under(['spec', 'network'], errors), warnings: under(['spec', 'network'], warnings) };
}

function identityErrors({ metadata = {} }: KubeObject): FieldError[] {
  const { name, generateName, annotations = {} } = metadata;
  return [
    ...errorIf(!name && !generateName, ['name'], 'is required'),
    ...errorIf(name && !isDnsSubdomain(name), ['name'], 'must be at most 253 lower-case letters, digits, "-" and "."'),
    ...Object.keys(annotations).flatMap((key) =>
      errorIf(!isAnnotationKey(key), ['annotations', key], 'is not a valid key, such as "example.com/name"'),
    ),
    ...errorIf(
      Buffer.byteLength(Object.entries(annotations).flat().join('')) > ANNOTATION_BYTES,
      ['annotations'],
      'are larger than the 256 KiB that Kubernetes takes',
    ),
  ];
}
