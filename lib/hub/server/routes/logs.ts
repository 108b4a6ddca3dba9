import type { QueryOf } from '../../protocol';
import { HttpError } from '../http/http-error';
import { LIMITS } from '../limits';
import { logLines } from '../schemas/items';
import { logQuery } from '../schemas/requests';
import type { ApiRoutes, RouteCall } from './route';

export const logRoute: ApiRoutes<'servers'>['GET /servers/{cluster}/{namespace}/{name}/logs'] = {
  id: 'getLogs',
  summary: "A container's log, or with `follow` a stream of it.",
  role: 'viewer',
  query: logQuery,
  result: logLines,
  events: { lines: logLines },
  handle(call) {
    const query = { type: 'logs', namespace: call.params.namespace, server: call.params.name, ...call.query } as const;
    call.dispatcher.find(call.caller, 'servers', call.params);
    return query.follow ? follow(call, query) : tail(call, query);
  },
};

/** Returns the log as one response. If it is too large, only its end is kept. */
async function tail(call: RouteCall, query: QueryOf<'logs'>): Promise<{ lines: string[] }> {
  const { dispatcher, caller, params, http } = call;
  call.streams.startRead(http, caller);
  let lines: string[] = [];
  let bytes = 0;
  const onLines = (more: string[]): void => {
    lines.push(...more);
    for (const line of more) bytes += line.length + 1;
    let dropped = 0;
    while (bytes > LIMITS.logBytes) bytes -= lines[dropped++]!.length + 1;
    if (dropped > 0) lines = lines.slice(dropped);
  };
  await dispatcher.query(caller, params.cluster, query, { signal: http.req.raw.signal, onLines });
  return { lines };
}

function follow({ dispatcher, streams, caller, params, http }: RouteCall, query: QueryOf<'logs'>): Response {
  // Check now: once the stream has begun, the status can no longer be 503.
  dispatcher.linkOf(caller, params.cluster).requireLive();
  return streams.respond(http, caller, async (stream) => {
    const onLines = (lines: string[]): void => {
      if (stream.backlogBytes <= LIMITS.logBytes) return void stream.send('lines', { lines });
      stream.end(new HttpError('Unavailable', 'this reader fell too far behind the log; connect again'));
    };
    try {
      await dispatcher.query(caller, params.cluster, query, { signal: stream.closed, onLines });
      stream.end();
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      stream.end(error);
    }
  });
}
