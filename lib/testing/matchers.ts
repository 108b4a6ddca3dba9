import { Construct, type IConstruct } from 'constructs';
import type {} from 'expect';
import { types } from 'node:util';
import { formatPath } from '../support/field-error';
import { distance, isAsymmetric, mismatches } from './mismatches';
import type { KindName, Like, Manifest, ResourceOf } from './resource-types';
import { synth } from './synth';

/** What `expect.extend(matchers)` adds. Each takes an app, a chart, a construct or the result of `synth`. */
export interface ResourceMatchers<R = void> {
  /** Passes if some object of this kind has the given fields. A field given as `undefined` must be absent. */
  toHaveResource<K extends KindName>(kind: K, like?: Like<ResourceOf<K>>): R;
  /** Passes if exactly `count` objects of this kind have the given fields. */
  toHaveResourceCount<K extends KindName>(kind: K, count: number, like?: Like<ResourceOf<K>>): R;
}

/* eslint-disable @typescript-eslint/no-namespace, @typescript-eslint/no-empty-object-type -- how jest's types are extended */
declare global {
  namespace jest {
    interface Matchers<R> extends ResourceMatchers<R> {}
  }
}
declare module 'expect' {
  interface Matchers<R> extends ResourceMatchers<R> {}
}
/* eslint-enable */

interface MatcherResult {
  readonly pass: boolean;
  message(): string;
}

const MAX_LINES = 12;
const MAX_VALUE_LENGTH = 200;

/** Pass to `expect.extend`. */
export const matchers = {
  toHaveResource(received: unknown, kind: string, like: unknown = {}): MatcherResult {
    const objects = objectsOf(received);
    const found = matching(objects, kind, like);
    const pass = found.length > 0;
    const message = (): string =>
      pass
        ? `Expected no ${describeExpected(kind, like)}, but found:\n${list(found.map(titleOf))}`
        : `Expected a ${describeExpected(kind, like)}.\n\n${describeClosest(objects, kind, like)}`;
    return { pass, message };
  },

  toHaveResourceCount(received: unknown, kind: string, count: number, like: unknown = {}): MatcherResult {
    if (!Number.isInteger(count) || count < 0) {
      throw new Error(`toHaveResourceCount: count must be a whole number, 0 or more, got ${formatValue(count)}`);
    }
    const objects = objectsOf(received);
    const found = matching(objects, kind, like);
    const pass = found.length === count;
    const message = (): string => {
      const others = objects.filter((object) => !found.includes(object));
      const hasNearMiss = found.length < count && (found.length === 0 || others.some((other) => other.kind === kind));
      return [
        `Expected ${pass ? 'other than ' : ''}${count} of ${describeExpected(kind, like)}, but found ${found.length}.`,
        ...(found.length > 0 ? [list(found.map(titleOf))] : []),
        ...(hasNearMiss ? [`\n${describeClosest(others, kind, like)}`] : []),
      ].join('\n');
    };
    return { pass, message };
  },
};

/** The one object of this kind that has the given fields. Throws if there is none, or more than one. */
export function findResource<K extends KindName>(
  source: IConstruct | readonly Manifest[],
  kind: K,
  like?: Like<ResourceOf<K>>,
): ResourceOf<K> {
  const objects = objectsOf(source);
  const fields = like ?? {};
  const found = matching(objects, kind, fields);
  if (found.length === 1) return found[0] as ResourceOf<K>;
  const detail = found.length === 0 ? describeClosest(objects, kind, fields) : list(found.map(titleOf));
  throw new Error(`Expected one ${describeExpected(kind, fields)}, but found ${found.length}.\n\n${detail}`);
}

/** Throws for any other value. Returning no objects would make a `.not` assertion pass by mistake. */
function objectsOf(received: unknown): readonly Manifest[] {
  if (Construct.isConstruct(received)) return synth(received);
  if (Array.isArray(received) && received.every((item) => typeof item?.kind === 'string')) return received;
  throw new Error(
    `expected an app, a chart, a construct or a list of Kubernetes objects, got ${formatValue(received)}`,
  );
}

function matching(objects: readonly Manifest[], kind: string, like: unknown): Manifest[] {
  return objects.filter((object) => object.kind === kind && mismatches(like, object).length === 0);
}

function describeClosest(objects: readonly Manifest[], kind: string, like: unknown): string {
  const candidates = objects
    .filter((object) => object.kind === kind)
    .map((object) => ({ object, differences: mismatches(like, object) }))
    .sort((a, b) => distance(a.differences) - distance(b.differences));
  const [best] = candidates;
  if (!best) {
    const kinds = [...new Set(objects.map((object) => object.kind))].sort();
    return `There is no ${kind}. ${kinds.length > 0 ? `Kinds found: ${kinds.join(', ')}.` : 'There are no objects.'}`;
  }
  const lines = best.differences.map(
    ({ path, expected, actual }) =>
      `${formatPath(path) || 'the object'}: expected ${formatValue(expected)}, found ${formatValue(actual)}`,
  );
  return `Closest of ${candidates.length} is ${titleOf(best.object)}:\n${list(lines)}`;
}

function describeExpected(kind: string, like: unknown): string {
  return formatValue(like) === '{}' ? kind : `${kind} like ${formatValue(like)}`;
}

function titleOf({ kind, metadata }: Manifest): string {
  return `${kind} ${[metadata?.namespace, metadata?.name].filter(Boolean).join('/')}`;
}

function list(lines: readonly string[]): string {
  const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
  return [...lines.slice(0, MAX_LINES), ...more].map((line) => `  ${line}`).join('\n');
}

function formatValue(value: unknown): string {
  const text = stringify(value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}

function stringify(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (types.isRegExp(value) || Construct.isConstruct(value)) return String(value);
  if (isAsymmetric(value)) {
    return value.toAsymmetricMatcher?.() ?? `${String(value)} ${stringify((value as { sample?: unknown }).sample)}`;
  }
  if (Array.isArray(value)) return `[${value.map(stringify).join(', ')}]`;
  if (typeof value === 'object' && value !== null) {
    const fields = Object.entries(value).map(([key, field]) => `${key}: ${stringify(field)}`);
    return `{${fields.join(', ')}}`;
  }
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}
