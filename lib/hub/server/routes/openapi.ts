import * as z from 'zod';
import { name } from '../../protocol/fields';
import { apiError, ERRORS } from '../schemas/errors';
import * as items from '../schemas/items';
import { type Operation, OPERATIONS } from './table';

type Json = Record<string, unknown>;

const NAMED = new Map<unknown, string>([
  [apiError, 'Error'],
  [items.cluster, 'Cluster'],
  [items.set, 'Set'],
  [items.server, 'Server'],
  [items.template, 'Template'],
]);

const STREAM_EVENTS = {
  heartbeat: z.object({}).describe('Every 15 seconds.'),
  end: z.object({ error: apiError.optional() }).describe('The last event.'),
};

/** As input, an object that is not strict is left open, so that a client keeps working when an answer gains a field. */
function schemaOf(schema: z.ZodType, inline?: unknown): Json {
  const { $schema, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ zodSchema, jsonSchema }) => {
      const named = zodSchema === inline ? undefined : NAMED.get(zodSchema);
      if (!named) return;
      for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
      jsonSchema.$ref = `#/components/schemas/${named}`;
    },
  });
  return json;
}

const asJson = (schema: z.ZodType): Json => ({ 'application/json': { schema: schemaOf(schema) } });

function operationOf({ method, path, parameters, route }: Operation): Json {
  const { id, summary, role, query, body, result, events, status = 200 } = route;
  const inQuery = Object.entries(query?.shape ?? {}).map(([name, field]) => {
    const { description, ...schema } = schemaOf(field);
    return { name, in: 'query', description, schema, explode: schema.type === 'array' ? false : undefined };
  });
  const stream = events && {
    'text/event-stream': {
      schema: { type: 'string', description: 'Server-sent events. x-events gives the data of each, by name.' },
      'x-events': Object.fromEntries(
        Object.entries({ ...events, ...STREAM_EVENTS }).map(([name, data]) => [name, schemaOf(data)]),
      ),
    },
  };
  return {
    operationId: id,
    summary,
    description: role === 'anyone' ? undefined : `Needs the role ${role}.`,
    tags: [path.split('/')[3]],
    security: role === 'anyone' ? [{}, { token: [] }, { session: [] }] : undefined,
    parameters: [
      ...parameters.map((parameter) => ({ name: parameter, in: 'path', required: true, schema: schemaOf(name) })),
      ...inQuery,
      ...(method === 'GET' || role === 'anyone' ? [] : [{ $ref: '#/components/parameters/IdempotencyKey' }]),
    ],
    requestBody: body && { required: !body.safeParse({}).success, content: asJson(body) },
    responses: {
      [status]: { description: summary, content: { ...(result && asJson(result)), ...stream } },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

export function openApi(): Json {
  const paths: Record<string, Json> = {};
  for (const operation of OPERATIONS)
    (paths[operation.path] ??= {})[operation.method.toLowerCase()] = operationOf(operation);
  const codes = Object.entries(ERRORS).map(([code, { status, meaning }]) => `- ${status} \`${code}\`: ${meaning}`);
  return {
    openapi: '3.1.0',
    info: { title: 'shardkit hub', version: '1', description: 'Game servers in many clusters.' },
    servers: [{ url: '/' }],
    security: [{ token: [] }, { session: [] }],
    paths,
    components: {
      schemas: Object.fromEntries([...NAMED].map(([schema, name]) => [name, schemaOf(schema as z.ZodType, schema)])),
      responses: { Error: { description: codes.join('\n'), content: asJson(apiError) } },
      parameters: {
        IdempotencyKey: {
          name: 'Idempotency-Key',
          in: 'header',
          description: 'A repeat with the same key gets the first answer, and is not carried out again.',
          schema: { type: 'string', minLength: 1, maxLength: 255 },
        },
      },
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer' },
        session: {
          type: 'apiKey',
          in: 'cookie',
          name: '__Host-shardkit-session',
          description: 'All but GET also needs the header X-CSRF-Token, from GET /api/v1/session.',
        },
      },
    },
  };
}
