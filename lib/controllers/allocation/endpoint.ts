import type { Context } from 'hono';
import type { RequestListener } from 'node:http';
import {
  actionRequest,
  ALLOCATION_ACTIONS,
  type AllocationAction,
  AllocationError,
  type AllocationRequest,
  LARGEST_REQUEST_BYTES,
  REFUSALS,
} from '../../api/allocation';
import { isDnsLabel, parseServerName } from '../../api/kubernetes/names';
import { schemaErrors } from '../../api/schema/validate';
import {
  bearerTokenOf,
  type BodyLimit,
  createApp,
  type HttpEnv,
  readBody,
  requestListener,
} from '../../runtime/http/app';
import { type Logger, messageOf } from '../../runtime/log';
import { formatFieldError } from '../../support/field-error';
import { isJsonObject, parsedJson } from '../../support/json';
import type { Allocator } from './allocator';
import type { AllocationAuthorizer } from './authorizer';
import type { Forwarder } from './forwarding';
import { openApi } from './open-api';

export interface EndpointContext {
  readonly allocator: Allocator;
  readonly access: AllocationAuthorizer;
  readonly log: Logger;
  /** Resolves once this replica may allocate. Undefined while it is not the leader. */
  readonly leading: () => Promise<void> | undefined;
  readonly forward: Forwarder;
  readonly observe: (result: string, seconds: number) => void;
}

type Body = Record<string, unknown>;

const BODY_LIMIT: BodyLimit = {
  maxBytes: LARGEST_REQUEST_BYTES,
  tooLarge: () => new AllocationError('TooLarge', REFUSALS.TooLarge.meaning),
  incomplete: () => new AllocationError('Invalid', 'the request was cut short'),
};

/** The allocation HTTP API. */
export function endpoint(context: EndpointContext): RequestListener {
  const { allocator, access, log } = context;

  /** Forwards the request on a standby. On the leader, checks the caller's rights to the set and then runs `handle`. */
  async function onLeader(
    c: Context<HttpEnv>,
    { namespace, set }: { namespace: string; set?: string },
    handle: (body: Body) => Promise<object>,
  ): Promise<Response> {
    const bytes = await readBody(c, BODY_LIMIT);
    const leading = context.leading();
    if (!leading) return context.forward(c, bytes);
    const user = await access.authenticate(bearerTokenOf(c.env.incoming));
    const body = parseBody(bytes);
    await access.authorise(user, namespace, set ?? (typeof body.set === 'string' ? body.set.slice(0, 253) : undefined));
    await leading;
    return c.json(await handle(body));
  }

  const app = createApp();

  // hono also routes HEAD to GET handlers.
  app.get('/openapi.json', (c) => (c.req.method === 'GET' ? c.json(openApi()) : c.notFound()));

  app.post('/v1/namespaces/:namespace/allocations', (c) => {
    const namespace = c.req.param('namespace');
    if (!isDnsLabel(namespace)) return c.notFound();
    // Listen before the first await. Otherwise a caller that disconnects meanwhile gets a server that nobody releases.
    const caller = { aborted: false };
    c.env.outgoing.once('close', () => {
      caller.aborted = true;
    });
    return onLeader(c, { namespace }, async (body) => {
      const startedAt = performance.now();
      const observe = (result: string): void => context.observe(result, (performance.now() - startedAt) / 1000);
      try {
        const allocation = await allocator.allocate(namespace, body as AllocationRequest, caller);
        observe('Allocated');
        return allocation;
      } catch (error) {
        observe(error instanceof AllocationError ? error.reason : 'Unavailable');
        throw error;
      }
    });
  });

  app.post('/v1/namespaces/:namespace/allocations/:name/:action', (c) => {
    const { namespace, name, action } = c.req.param();
    const set = parseServerName(name)?.set;
    if (!isDnsLabel(namespace) || !set || !isDnsLabel(set) || !isAction(action)) return c.notFound();
    return onLeader(c, { namespace, set }, async (body) => {
      const errors = schemaErrors(actionRequest, body);
      if (errors.length > 0) throw new AllocationError('Invalid', errors.map(formatFieldError).join('; '));
      await allocator.act(action, { namespace, name }, body.id as string | undefined);
      return {};
    });
  });

  app.notFound((c) => sendError(c, noSuchRoute()));
  app.onError((error, c) => {
    if (error instanceof AllocationError) return sendError(c, error);
    log.warn('Cannot answer an allocation request', { error });
    return sendError(c, new AllocationError('Unavailable', messageOf(error)));
  });

  const listener = requestListener(app, () => errorResponse(noSuchRoute()));
  return (request, response) => void listener(request, response);
}

function isAction(action: string): action is AllocationAction {
  return Object.hasOwn(ALLOCATION_ACTIONS, action);
}

function parseBody(bytes: Buffer): Body {
  const body = parsedJson(bytes.toString().trim() || '{}');
  if (isJsonObject(body)) return body;
  throw new AllocationError('Invalid', 'the body must be a JSON object, such as {"set": "arena"}');
}

function noSuchRoute(): AllocationError {
  return new AllocationError('NotFound', 'no such route; GET /openapi.json lists them');
}

function errorResponse({ reason, message }: AllocationError): Response {
  const headers = { 'content-type': 'application/json' };
  return new Response(JSON.stringify({ reason, message }), { status: REFUSALS[reason].status, headers });
}

function sendError({ env: { incoming, outgoing } }: Context<HttpEnv>, error: AllocationError): Response {
  // Close the connection, or the unread rest of the body would be parsed as the next request.
  if (!incoming.complete) outgoing.shouldKeepAlive = false;
  return errorResponse(error);
}
