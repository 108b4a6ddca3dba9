import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import type * as z from 'zod';
import type { FieldError } from '../../support/field-error';
import type { KubeObject, Resource } from '../kubernetes/object';
import { applyDefaults, type JsonSchema, structuralSchemaOf } from './structural';

export interface Column {
  readonly name: string;
  readonly type: 'string' | 'integer' | 'date';
  readonly jsonPath: string;
  /** 1 shows the column only under `-o wide`. */
  readonly priority?: number;
}

export const AGE: Column = { name: 'AGE', type: 'date', jsonPath: '.metadata.creationTimestamp' };

/** An object of one of our kinds. */
export interface Custom<Spec, Status> extends KubeObject {
  metadata?: ObjectMeta;
  spec: Spec;
  status?: Status;
}

/** One of our kinds: all that its type, its CRD and its validation are made from. */
export interface Kind<T extends KubeObject = KubeObject> extends Resource<T> {
  readonly description: string;
  /** Versions served beside the stored one, with the same schema. */
  readonly olderVersions?: readonly string[];
  readonly shortNames?: readonly string[];
  readonly spec: z.ZodType;
  readonly status: z.ZodType;
  readonly columns: readonly Column[];
  readonly scalable?: boolean;
  /** What the API server shows until a controller has written. Flux and Helm take an object with no status for ready. */
  readonly firstStatus?: object;
  /** Set when the name goes into host names and labels, and so must be a DNS label of at most this length. */
  readonly maxNameLength?: number;
  /** Rules that a schema cannot state. They see only objects that fit the schema. */
  check?(object: T): FieldError[];
  /** Rules about an edit. */
  checkChange?(object: T, before: T): FieldError[];
}

const specSchemas = new WeakMap<Kind, JsonSchema>();

export function specSchemaOf(kind: Kind): JsonSchema {
  const schema = specSchemas.get(kind) ?? structuralSchemaOf(kind.spec);
  specSchemas.set(kind, schema);
  return schema;
}

/** The spec as the API server would store it. */
export function withDefaults<Spec>(kind: Kind<Custom<Spec, unknown>>, spec: Spec): Spec {
  return applyDefaults(specSchemaOf(kind), spec) as Spec;
}
