import * as z from 'zod';
import { OpenApiBuilder, type OpenApiOperation } from '../../../runtime/http/open-api';
import { name } from '../../protocol/fields';
import { apiError, ERRORS } from '../schemas/errors';
import * as items from '../schemas/items';
import { type ApiOperation, OPERATIONS } from './table';

const builder = new OpenApiBuilder({
  schemas: { Error: apiError, Cluster: items.cluster, Set: items.set, Server: items.server, Template: items.template },
  pathParameter: name,
  // As input, non-strict objects allow unknown fields, so a generated client keeps working when a response gains one.
  conversion: { io: 'input' },
});

const STREAM_EVENTS = {
  heartbeat: z.object({}).describe('Every 15 seconds.'),
  end: z.object({ error: apiError.optional() }).describe('The last event.'),
};

function describe({ method, path, route }: ApiOperation): OpenApiOperation {
  const { id, summary, role, query, body, result, events, status = 200 } = route;
  const stream = events && {
    'text/event-stream': {
      schema: { type: 'string', description: 'Server-sent events. x-events gives the data of each, by name.' },
      'x-events': Object.fromEntries(
        Object.entries({ ...events, ...STREAM_EVENTS }).map(([name, data]) => [name, builder.schema(data)]),
      ),
    },
  };
  return {
    method,
    path,
    operationId: id,
    summary,
    description: role === 'anyone' ? undefined : `Needs the role ${role}.`,
    tags: path.split('/').slice(3, 4),
    security: role === 'anyone' ? [{}, { token: [] }, { session: [] }] : undefined,
    query: query?.shape,
    parameters: method === 'GET' || role === 'anyone' ? [] : [{ $ref: '#/components/parameters/IdempotencyKey' }],
    requestBody: body && { required: !body.safeParse({}).success, content: builder.json(body) },
    responses: {
      [status]: { description: summary, content: { ...(result && builder.json(result)), ...stream } },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

export function openApi(): object {
  const codes = Object.entries(ERRORS).map(([code, { status, meaning }]) => `- ${status} \`${code}\`: ${meaning}`);
  return {
    openapi: '3.1.0',
    info: { title: 'shardkit hub', version: '1', description: 'Game servers in many clusters.' },
    servers: [{ url: '/' }],
    security: [{ token: [] }, { session: [] }],
    paths: builder.paths(OPERATIONS.map(describe)),
    components: {
      schemas: builder.schemas(),
      responses: { Error: { description: codes.join('\n'), content: builder.json(apiError) } },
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
