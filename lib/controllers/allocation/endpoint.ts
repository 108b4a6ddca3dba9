import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Allocator } from './allocator';
import {
  actionRequest,
  ALLOCATION_ACTIONS,
  type AllocationAction,
  AllocationError,
  type AllocationRequest,
  LARGEST_REQUEST_BYTES,
  REFUSALS,
} from '../../api/allocation';
import { formatFieldError } from '../../support/field-error';
import { isDnsLabel } from '../../api/kubernetes/names';
import { schemaErrors } from '../../api/schema/validate';
import { type Logger, messageOf } from '../../runtime/log';
import type { Access } from './access';
import { openApi } from './open-api';

export interface EndpointContext {
  readonly allocator: Allocator;
  readonly access: Access;
  readonly log: Logger;
  /** Resolves once this replica may allocate; undefined while it does not lead. */
  readonly leading: () => Promise<void> | undefined;
  readonly forward: (request: IncomingMessage, body: Buffer, response: ServerResponse) => Promise<void>;
  readonly observe: (result: string, seconds: number) => void;
}

const PATH = /^\/v1\/namespaces\/([^/]+)\/allocations(?:\/([^/]+)-(\d+)\/(\w+))?$/;

export function endpoint(context: EndpointContext): RequestListener {
  return (request, response) => {
    handle(request, response, context).catch((error: unknown) => {
      const refusal = error instanceof AllocationError ? error : new AllocationError('Unavailable', messageOf(error));
      if (refusal !== error) context.log.warn('Cannot answer an allocation request', { error });
      // The rest of a body that was not read would be taken for the next request.
      if (!request.complete) response.shouldKeepAlive = false;
      if (response.headersSent) response.destroy();
      else reply(response, REFUSALS[refusal.reason].status, { reason: refusal.reason, message: refusal.message });
    });
  };
}

async function handle(request: IncomingMessage, response: ServerResponse, context: EndpointContext): Promise<void> {
  const { access, allocator } = context;
  const path = request.url?.split('?')[0] ?? '';
  if (request.method === 'GET' && path === '/openapi.json') return reply(response, 200, openApi());
  const [, namespace = '', ofSet, id, action] = PATH.exec(path) ?? [];
  const isKnown = action === undefined || (Object.hasOwn(ALLOCATION_ACTIONS, action) && isDnsLabel(ofSet!));
  if (request.method !== 'POST' || !isDnsLabel(namespace) || !isKnown) {
    throw new AllocationError('NotFound', 'no such route; GET /openapi.json lists them');
  }

  // Before anything is awaited, or a caller that hangs up meanwhile is given a server that nobody will release.
  const caller = { aborted: false };
  response.once('close', () => (caller.aborted = true));
  const bytes = await read(request);
  const leading = context.leading();
  if (!leading) return context.forward(request, bytes, response);
  const user = await access.authenticate(request.headers.authorization);
  const body = parsed(bytes);
  const set = ofSet ?? (typeof body.set === 'string' ? body.set.slice(0, 253) : undefined);
  await access.authorise(user, namespace, set);
  await leading;

  if (action !== undefined) {
    const errors = schemaErrors(actionRequest, body);
    if (errors.length > 0) throw new AllocationError('Invalid', errors.map(formatFieldError).join('; '));
    await allocator.act(
      action as AllocationAction,
      { namespace, name: `${ofSet}-${id}` },
      body.id as string | undefined,
    );
    return reply(response, 200, {});
  }
  const startedAt = performance.now();
  const observe = (result: string): void => context.observe(result, (performance.now() - startedAt) / 1000);
  try {
    reply(response, 200, await allocator.allocate(namespace, body as AllocationRequest, caller));
    observe('Allocated');
  } catch (error) {
    observe(error instanceof AllocationError ? error.reason : 'Unavailable');
    throw error;
  }
}

function read(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on('data', (chunk: Buffer) => {
      if ((length += chunk.length) <= LARGEST_REQUEST_BYTES) chunks.push(chunk);
      else reject(new AllocationError('TooLarge', REFUSALS.TooLarge.meaning));
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new AllocationError('Invalid', 'the request was cut short')));
  });
}

function parsed(bytes: Buffer): Record<string, unknown> {
  try {
    const body: unknown = JSON.parse(bytes.toString().trim() || '{}');
    if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body as Record<string, unknown>;
  } catch {
    // Refused below.
  }
  throw new AllocationError('Invalid', 'the body must be a JSON object, such as {"set": "arena"}');
}

function reply(response: ServerResponse, status: number, body: object): void {
  const text = JSON.stringify(body);
  response
    .writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) })
    .end(text);
}
