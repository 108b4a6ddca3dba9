import * as z from 'zod';
import { actionRequest, allocation, ALLOCATION_ACTIONS, allocationRequest, REFUSALS } from '../../api/allocation';
import { OpenApiBuilder, type OpenApiOperation } from '../../runtime/http/open-api';

const ALLOCATIONS = '/v1/namespaces/{namespace}/allocations';

/** The allocation endpoint's OpenAPI document. */
export function openApi(): object {
  const done = z.strictObject({});
  const error = z.strictObject({ reason: z.enum(Object.keys(REFUSALS)), message: z.string() });
  const builder = new OpenApiBuilder({
    schemas: {
      AllocationRequest: allocationRequest,
      Allocation: allocation,
      ActionRequest: actionRequest,
      Done: done,
      Refusal: error,
    },
    pathParameter: z.string(),
    conversion: { target: 'openapi-3.0' },
  });
  const errors = Object.entries(REFUSALS).map(([reason, { status, meaning }]) => [
    status,
    { description: `${reason}: ${meaning}`, content: builder.json(error) },
  ]);
  const post = (
    body: z.ZodType,
    result: z.ZodType,
  ): Pick<OpenApiOperation, 'method' | 'requestBody' | 'responses'> => ({
    method: 'POST',
    requestBody: { content: builder.json(body) },
    responses: { 200: { description: 'Done.', content: builder.json(result) }, ...Object.fromEntries(errors) },
  });
  return {
    openapi: '3.0.3',
    info: { title: 'shardkit allocation', version: '1' },
    security: [{ serviceAccount: [] }],
    paths: builder.paths([
      {
        path: ALLOCATIONS,
        operationId: 'allocate',
        summary: 'Takes one Ready, idle server, or seats on one that is in use.',
        ...post(allocationRequest, allocation),
      },
      ...Object.entries(ALLOCATION_ACTIONS).map(([action, summary]) => ({
        path: `${ALLOCATIONS}/{server}/${action}`,
        operationId: action,
        summary,
        ...post(actionRequest, done),
      })),
    ]),
    components: {
      securitySchemes: { serviceAccount: { type: 'http', scheme: 'bearer' } },
      schemas: builder.schemas(),
    },
  };
}
