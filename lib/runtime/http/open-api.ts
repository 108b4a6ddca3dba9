// @hono/zod-openapi would do this, but it adds 500 KB to the game manager's bundle and 8 MiB to its memory.
import * as z from 'zod';

type JsonObject = Record<string, unknown>;

export interface OpenApiOptions {
  /** Listed under `components.schemas`, and referenced wherever else they occur. */
  readonly schemas: Readonly<Record<string, z.ZodType>>;
  /** The schema of every `{parameter}` in a path. */
  readonly pathParameter: z.ZodType;
  readonly conversion: Pick<z.core.ToJSONSchemaParams, 'io' | 'target'>;
}

export interface OpenApiOperation {
  readonly method: string;
  /** Such as `/api/v1/clusters/{cluster}`. */
  readonly path: string;
  readonly operationId: string;
  readonly summary: string;
  readonly description?: string | undefined;
  readonly tags?: readonly string[];
  readonly security?: readonly JsonObject[] | undefined;
  /** An array is sent as one comma-separated value. */
  readonly query?: Readonly<Record<string, z.ZodType>> | undefined;
  /** Parameters other than those of the path and the query. */
  readonly parameters?: readonly JsonObject[];
  readonly requestBody?: JsonObject | undefined;
  readonly responses: JsonObject;
}

/** Builds an OpenAPI document from the zod schemas that validate the requests. */
export class OpenApiBuilder {
  private readonly names: ReadonlyMap<unknown, string>;

  constructor(private readonly options: OpenApiOptions) {
    this.names = new Map(Object.entries(options.schemas).map(([name, schema]) => [schema, name]));
  }

  /** Named schemas become references, except `inline`. */
  schema(schema: z.ZodType, inline?: z.ZodType): JsonObject {
    const { $schema, ...json } = z.toJSONSchema(schema, {
      ...this.options.conversion,
      override: ({ zodSchema, jsonSchema }) => {
        const name = this.names.get(zodSchema);
        if (!name || name === this.names.get(inline)) return;
        for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
        jsonSchema.$ref = `#/components/schemas/${name}`;
      },
    });
    return json;
  }

  /** The `content` of a JSON request or response. */
  json(schema: z.ZodType): JsonObject {
    return { 'application/json': { schema: this.schema(schema) } };
  }

  /** The document's `components.schemas`. */
  schemas(): JsonObject {
    const named = Object.entries(this.options.schemas);
    return Object.fromEntries(named.map(([name, schema]) => [name, this.schema(schema, schema)]));
  }

  /** The document's `paths`. */
  paths(operations: readonly OpenApiOperation[]): JsonObject {
    const paths: Record<string, JsonObject> = {};
    for (const { method, path, query = {}, parameters = [], requestBody, responses, ...rest } of operations) {
      const all = [...this.pathParameters(path), ...this.queryParameters(query), ...parameters];
      paths[path] = { ...paths[path], [method.toLowerCase()]: { ...rest, parameters: all, requestBody, responses } };
    }
    return paths;
  }

  private pathParameters(path: string): JsonObject[] {
    const schema = this.schema(this.options.pathParameter);
    return [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true, schema }));
  }

  private queryParameters(fields: Readonly<Record<string, z.ZodType>>): JsonObject[] {
    return Object.entries(fields).map(([name, field]) => {
      const { description, ...schema } = this.schema(field);
      return { name, in: 'query', description, schema, explode: schema.type === 'array' ? false : undefined };
    });
  }
}
