import { type FieldError, errorIf, startsWith, under } from '../../../support/field-error';
import { type Fields, valueAt } from '../../../support/json';
import type { Kind } from '../../../api/schema/kind';
import type { GameServerSet } from '../../../api/game-server-set/schema';
import { isAnnotationKey, isDnsSubdomain } from '../../../api/kubernetes/names';
import { nearMiss } from '../../../support/near-miss';
import type { KubeObject } from '../../../api/kubernetes/object';
import { openKruiseFindingsOf } from '../../../api/pod-template/openkruise-keys';
import { podFindingsOf } from '../../../api/pod-template/lint';
import { labelErrors } from '../../../api/pod-template/validation';
import { errorsOf } from '../../../api/schema/validate';
import { metadataErrors } from '../../../constructs/workload/field-errors';
import { networkFindings } from '../../../network/network-spec';
import { adviceOn } from './advice';
import { fit, type Misfit } from './fit';
import { shapeOf } from './shape';

export interface Findings {
  readonly errors: Misfit[];
  readonly warnings: FieldError[];
}

const ANNOTATION_BYTES = 256 * 1024;

/** Every fault of one object, each field's first only. */
export function findingsOf(kind: Kind, given: KubeObject): Findings {
  const { misfits: errors, fitted } = fit(shapeOf(kind), given as Fields);
  const object = { ...fitted, kind: kind.kind } as KubeObject;
  const warnings: FieldError[] = [];
  const isNew = ({ path }: FieldError): boolean => !errors.some((error) => startsWith(path, error.path));
  const run = (rule: () => Partial<Findings>): void => {
    try {
      const found = rule();
      errors.push(...(found.errors ?? []).filter(isNew).map(withNearMiss));
      warnings.push(...(found.warnings ?? []).filter(isNew));
    } catch (error) {
      // The rules count on the required fields. One that misses a field that is already reported waits for the fix.
      if (errors.length === 0 || !(error instanceof TypeError)) throw error;
    }
  };
  run(() => ({ errors: [...errorsOf(kind, object), ...metadataErrors(object)] }));
  // After a first fault, faultsOf leaves out rules that can well run on a fitted object.
  if (errors.length > 0) {
    run(() => ({ errors: kind.check?.(object) }));
    run(() => ({ errors: podLabelErrors(object) }));
  }
  run(() => ({ errors: under(['metadata'], identityErrors(object)) }));
  run(() => {
    const { errors, warnings } = podFindingsOf(object, { typed: true });
    return { errors, warnings };
  });
  run(() => {
    const { errors, warnings } = openKruiseFindingsOf(object);
    return { errors, warnings };
  });
  run(() => (kind.kind === 'GameServerSet' ? networkOf(object as GameServerSet) : {}));
  run(() => ({ warnings: adviceOn(object) }));
  return { errors, warnings };
}

function withNearMiss(error: FieldError): FieldError {
  const [, choices, got] = /^must be one of (.*), got "(.*)"$/.exec(error.message) ?? [];
  const meant = got && nearMiss(got, choices!.split(', '));
  return meant ? { ...error, message: `${error.message}; did you mean "${meant}"?` } : error;
}

function podLabelErrors(object: KubeObject): FieldError[] {
  const path = ['spec', object.kind === 'GameServerSet' ? 'gameServerTemplate' : 'template', 'metadata', 'labels'];
  return under(path, labelErrors(valueAt(object, path) as Record<string, string> | undefined));
}

function networkOf({ spec }: GameServerSet): Findings {
  const { errors, warnings } = networkFindings(spec.network, spec.gameServerTemplate);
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
