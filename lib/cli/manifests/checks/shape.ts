import { type Kind, specSchemaOf } from '../../../api/schema/kind';
import type { JsonSchema } from '../../../api/schema/structural';
import type { Path } from '../../../support/field-error';
import { POD_SCHEMA } from './pod-schema';

export type Scalar = 'string' | 'boolean' | 'int32' | 'int64' | 'intOrString' | 'quantity' | 'any';

export interface ObjectShape {
  readonly is: 'object';
  readonly fields: Map<string, Shape>;
  readonly required: readonly string[];
  /** The API server stores a field that is not listed, where it would otherwise refuse it. */
  readonly keepsUnknown: boolean;
}

/** The allowed fields and their types. Ranges, patterns and other rules are checked by lib/api. */
export type Shape =
  | ObjectShape
  | { readonly is: 'list' | 'map'; readonly of: Shape }
  | { readonly is: 'choice'; readonly values: readonly string[] }
  | { readonly is: Scalar };

const ANY: Shape = { is: 'any' };
const STRING: Shape = { is: 'string' };

function kubernetesShape(type: string): Shape {
  if (/^(\[]|{})/.test(type)) return { is: type[0] === '[' ? 'list' : 'map', of: kubernetesShape(type.slice(2)) };
  if (type[0] === '=') return { is: 'choice', values: type.slice(1).split('|') };
  const fields = POD_SCHEMA[type]?.split(' ').map((field) => {
    const [, name = '', mark, fieldType = ''] = /^(\w+)(!?):(.*)$/.exec(field) ?? [];
    return { name, isRequired: mark === '!', shape: kubernetesShape(fieldType) };
  });
  if (!fields) return { is: type as Scalar };
  return {
    is: 'object',
    fields: new Map(fields.map(({ name, shape }) => [name, shape])),
    required: fields.filter(({ isRequired }) => isRequired).map(({ name }) => name),
    keepsUnknown: true,
  };
}

/** Fields that our CRDs store without a schema: a pattern for the end of the path, and the Kubernetes type to check. */
const VERBATIM: readonly (readonly [RegExp, string])[] = [
  [/[tT]emplate\.metadata$/, 'ObjectMeta'],
  [/[tT]emplate\.spec$/, 'PodSpec'],
  [/\.volumeClaimTemplates\.0$/, 'PersistentVolumeClaim'],
];

function crdShape(schema: JsonSchema, path: Path): Shape {
  const { type, items, properties, additionalProperties } = schema;
  const keepsUnknown = schema['x-kubernetes-preserve-unknown-fields'] === true;
  if (items) return { is: 'list', of: crdShape(items, [...path, 0]) };
  if (typeof additionalProperties === 'object') return { is: 'map', of: crdShape(additionalProperties, [...path, 0]) };
  if (keepsUnknown && !properties) {
    return kubernetesShape(VERBATIM.find(([end]) => end.test(path.join('.')))?.[1] ?? 'any');
  }
  if (type !== 'object')
    return type === 'integer' ? { is: 'int64' } : type === 'string' || type === 'boolean' ? { is: type } : ANY;
  const fields = Object.entries(properties ?? {}).map(
    ([name, field]) => [name, crdShape(field, [...path, name])] as const,
  );
  return { is: 'object', fields: new Map(fields), required: [], keepsUnknown };
}

const shapes = new Map<Kind, ObjectShape>();

/** The shape of a whole object of one of our kinds, down into its pod and claim templates. */
export function shapeOf(kind: Kind): ObjectShape {
  const cached = shapes.get(kind);
  if (cached) return cached;
  const metadata = { ...kubernetesShape('ObjectMeta'), keepsUnknown: false };
  const fields = {
    apiVersion: STRING,
    kind: STRING,
    metadata,
    spec: crdShape(specSchemaOf(kind), ['spec']),
    status: ANY,
  };
  const shape: ObjectShape = {
    is: 'object',
    fields: new Map(Object.entries(fields)),
    required: [],
    keepsUnknown: false,
  };
  shapes.set(kind, shape);
  return shape;
}
