import type { QueryOf } from '../../protocol';
import { Rejection } from '../http/rejection';
import { LIMITS } from '../limits';
import { logLines } from '../schemas/items';
import { logQuery } from '../schemas/requests';
import type { Call, Routes } from './route';

export const logRoute: Routes<'servers'>['GET /servers/{cluster}/{namespace}/{name}/logs'] = {
  id: 'getLogs',
  summary: "A container's log, or with `follow` a stream of it.",
  role: 'viewer',
  query: logQuery,
  result: logLines,
  events: { lines: logLines },
  handle(call) {
    const query = { type: 'logs', namespace: call.at.namespace, server: call.at.name, ...call.query } as const;
    call.desk.find(call.caller, 'servers', call.at);
    return query.follow ? follow(call, query) : tail(call, query);
  },
};

/** Keeps the end of a log that is too large. */
async function tail(call: Call, query: QueryOf<'logs'>): Promise<{ lines: string[] }> {
  const { desk, caller, at, http } = call;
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
  await desk.query(caller, at.cluster, query, { signal: http.req.raw.signal, onLines });
  return { lines };
}

function follow({ desk, streams, caller, at, http }: Call, query: QueryOf<'logs'>): Response {
  // Check now: once the stream has begun, the status can no longer be 503.
  desk.linkOf(caller, at.cluster).requireLive();
  return streams.respond(http, caller, async (stream) => {
    const onLines = (lines: string[]): void => {
      if (stream.backlogBytes <= LIMITS.logBytes) return void stream.send('lines', { lines });
      stream.end(new Rejection('Unavailable', 'this reader fell too far behind the log; connect again'));
    };
    try {
      await desk.query(caller, at.cluster, query, { signal: stream.closed, onLines });
      stream.end();
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      stream.end(error);
    }
  });
}
