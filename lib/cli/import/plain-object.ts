import type { KubeObject } from '../../api/kubernetes/object';
import type { Path } from '../../support/field-error';
import { isJsonObject, type JsonObject } from '../../support/json';
import { CallExpression } from './code';
import type { Statement } from './statement';
import type { ConstructLocation } from './workload';

/** cdk8s throws for a map with one of these keys, or drops the key. */
const UNSAFE_KEYS = ['constructor', '__proto__'];

/** An `ApiObject`, with a patch for each thing that cdk8s would not write as it is given. */
export function plainObjectOf(object: KubeObject, { id, namespace }: ConstructLocation): Statement {
  const patches: CallExpression[] = [];
  const patch = (path: Path, value: unknown): void => {
    const pointer = path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
    patches.push(
      new CallExpression(`JsonPatch.${typeof path.at(-1) === 'number' ? 'replace' : 'add'}`, [pointer, value]),
    );
  };
  const writable = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value))
      return value.map((item, index) => (item === null ? null : (writable(item, [...path, index]) ?? {})));
    const needsPatch =
      value === null ||
      (isJsonObject(value) && path.length > 0 && UNSAFE_KEYS.some((key) => Object.hasOwn(value, key)));
    if (needsPatch) return void patch(path, value);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, writable(item, [...path, key])]));
  };
  const { apiVersion, kind, metadata, ...rest } = writable(object, []) as JsonObject & KubeObject;
  // cdk8s makes up a name for an object that has none.
  if (metadata?.name === undefined)
    patches.push(new CallExpression('JsonPatch.remove', [metadata ? '/metadata/name' : '/metadata']));
  const own = metadata && { ...metadata, namespace: namespace ? undefined : metadata.namespace };
  return { construct: 'ApiObject', id, props: { apiVersion, kind, metadata: own, ...rest }, patches };
}
