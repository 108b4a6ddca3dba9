import type * as z from 'zod';
import { errorIf, type FieldError, formatFieldError, type Path, under } from '../../support/field-error';
import { gotAt, quoted } from '../../support/wording';
import { DNS_LABEL } from '../kubernetes/names';
import type { KubeObject } from '../kubernetes/object';
import type { Kind } from './kind';

/** Every error in an object, which may hold anything. */
export function errorsOf<T extends KubeObject>(kind: Kind<T>, object: KubeObject): FieldError[] {
  const shape = shapeErrors(kind, object);
  return [...nameErrors(kind, object), ...shape, ...(fits(shape) ? (kind.check?.(object as T) ?? []) : [])];
}

/** Errors in an object that the API server has pruned. A field unknown to us is then from a newer CRD, and is valid. */
export function storedErrorsOf<T extends KubeObject>(kind: Kind<T>, object: KubeObject): FieldError[] {
  return errorsOf(kind, object).filter((error) => !error.unknownField);
}

/** Why a write should be refused. Errors that the object already had are let through, so that it stays editable. */
export function admissionErrorsOf<T extends KubeObject>(
  kind: Kind<T>,
  object: KubeObject,
  before?: KubeObject,
): FieldError[] {
  const errors = storedErrorsOf(kind, object);
  if (!before) return errors;
  const comparable = fits(shapeErrors(kind, object)) && fits(shapeErrors(kind, before));
  const changes = comparable ? (kind.checkChange?.(object as T, before as T) ?? []) : [];
  return [...newErrors(errors, storedErrorsOf(kind, before)), ...changes];
}

export function newErrors(errors: readonly FieldError[], earlier: readonly FieldError[]): FieldError[] {
  const known = new Set(earlier.map(formatFieldError));
  return errors.filter((error) => !known.has(formatFieldError(error)));
}

/** Errors in any value against any schema, in our wording. */
export function schemaErrors(schema: z.ZodType, value: unknown): FieldError[] {
  // Passing the wording slows zod down, so it is done only for a value that is known to fail.
  if (schema.safeParse(value).success) return [];
  const issues = schema.safeParse(value, { error: wordingOf, reportInput: true }).error?.issues ?? [];
  return issues.flatMap((issue): FieldError[] => {
    const path = issue.path as Path;
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...path, key], message: 'is not a known field', unknownField: true }));
    }
    if (issue.input === undefined) return [{ path, message: 'is required' }];
    return [{ path, message: issue.message + gotAt(path, issue.input) }];
  });
}

function shapeErrors(kind: Kind, object: KubeObject): FieldError[] {
  return under(['spec'], schemaErrors(kind.spec, (object as { spec?: unknown }).spec));
}

function fits(shape: readonly FieldError[]): boolean {
  return shape.every((error) => error.unknownField);
}

function nameErrors({ maxNameLength }: Kind, { metadata }: KubeObject): FieldError[] {
  const name = metadata?.name;
  if (maxNameLength === undefined || typeof name !== 'string') return [];
  const path = ['metadata', 'name'];
  return [
    ...errorIf(
      name.length > maxNameLength,
      path,
      `has ${name.length} characters, which leaves no room for its pods' names and labels; use at most ${maxNameLength}`,
    ),
    ...errorIf(
      !DNS_LABEL.test(name),
      path,
      `must be lower-case letters, digits and "-", and start and end with a letter or digit, got ${quoted(name)}`,
    ),
  ];
}

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

function wordingOf(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array')
        return `must have a length of ${issue.minimum} or more`;
      return `must be ${issue.minimum} or more`;
    case 'too_big':
      if (issue.origin === 'string' || issue.origin === 'array')
        return `must have a length of ${issue.maximum} or less`;
      return `must be ${issue.maximum} or less`;
    default:
      return undefined;
  }
}
