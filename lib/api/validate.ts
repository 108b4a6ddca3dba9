import type * as z from 'zod';
import { type Fault, faultIf, formatFault, type Path, under } from './fault';
import type { Kind } from './kind';
import { DNS_LABEL } from './names';
import type { KubeObject } from './resource';
import { gotAt, shown } from './wording';

/** Every fault of an object, which may hold anything. */
export function faultsOf<T extends KubeObject>(kind: Kind<T>, object: KubeObject): Fault[] {
  const shape = shapeFaults(kind, object);
  return [...nameFaults(kind, object), ...shape, ...(fits(shape) ? (kind.check?.(object as T) ?? []) : [])];
}

/** Faults of an object that the API server has pruned. A field unknown to us is then from a newer CRD, and no fault. */
export function storedFaultsOf<T extends KubeObject>(kind: Kind<T>, object: KubeObject): Fault[] {
  return faultsOf(kind, object).filter((fault) => !fault.unknownField);
}

/** Why a write should be refused. Faults that the object already had are let through, so that it stays editable. */
export function refusalsOf<T extends KubeObject>(kind: Kind<T>, object: KubeObject, before?: KubeObject): Fault[] {
  const faults = storedFaultsOf(kind, object);
  if (!before) return faults;
  const comparable = fits(shapeFaults(kind, object)) && fits(shapeFaults(kind, before));
  const changes = comparable ? (kind.checkChange?.(object as T, before as T) ?? []) : [];
  return [...newFaults(faults, storedFaultsOf(kind, before)), ...changes];
}

export function newFaults(faults: readonly Fault[], earlier: readonly Fault[]): Fault[] {
  const known = new Set(earlier.map(formatFault));
  return faults.filter((fault) => !known.has(formatFault(fault)));
}

/** Faults of any value against any schema, in our wording. */
export function schemaFaults(schema: z.ZodType, value: unknown): Fault[] {
  // Passing the wording slows zod down, so it is done only for a value that is known to fail.
  if (schema.safeParse(value).success) return [];
  const issues = schema.safeParse(value, { error: wordingOf, reportInput: true }).error?.issues ?? [];
  return issues.flatMap((issue): Fault[] => {
    const path = issue.path as Path;
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...path, key], message: 'is not a known field', unknownField: true }));
    }
    if (issue.input === undefined) return [{ path, message: 'is required' }];
    return [{ path, message: issue.message + gotAt(path, issue.input) }];
  });
}

function shapeFaults(kind: Kind, object: KubeObject): Fault[] {
  return under(['spec'], schemaFaults(kind.spec, (object as { spec?: unknown }).spec));
}

function fits(shape: readonly Fault[]): boolean {
  return shape.every((fault) => fault.unknownField);
}

function nameFaults({ maxNameLength }: Kind, { metadata }: KubeObject): Fault[] {
  const name = metadata?.name;
  if (maxNameLength === undefined || typeof name !== 'string') return [];
  const path = ['metadata', 'name'];
  return [
    ...faultIf(
      name.length > maxNameLength,
      path,
      `has ${name.length} characters, which leaves no room for its pods' names and labels; use at most ${maxNameLength}`,
    ),
    ...faultIf(
      !DNS_LABEL.test(name),
      path,
      `must be lower-case letters, digits and "-", and start and end with a letter or digit, got ${shown(name)}`,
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
