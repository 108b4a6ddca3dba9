import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { keyOf } from '../../api/kubernetes/object';
import { gameContainerIn } from '../../api/kubernetes/pods';
import { Pods } from '../../api/kubernetes/resources';
import { errorOfReply } from '../../runtime/kube/error';
import { pathOf } from '../../runtime/kube/paths';
import { AgentError, MAX_LOG_LINE_LENGTH, MAX_LOG_LINES, type QueryOf } from '../protocol';
import type { NamespaceCache } from './namespace-cache';
import type { QueryStream } from './session';

const DEFAULT_TAIL_LINES = 200;

/** Streams a game pod's log. It reads only as fast as the link can send. */
export async function streamLogs(query: QueryOf<'logs'>, cache: NamespaceCache, stream: QueryStream): Promise<void> {
  const { namespace, server: name, follow, previous, tailLines = DEFAULT_TAIL_LINES } = query;
  // RBAC lets the agent read the log of any pod in the namespace. This cache limits it to game pods.
  const pod = cache.pods.get(keyOf({ namespace, name }));
  if (!pod) throw new AgentError('NotFound', `namespace ${namespace} has no server ${name} with a pod`);
  const container = query.container ?? gameContainerIn(pod)?.name;
  const path = pathOf(Pods, { namespace, name, subresource: 'log' }, { container, follow, previous, tailLines });
  const { url, agent, headers } = await cache.manager.kube.transport.upgrade(path);
  const { signal } = stream;
  try {
    const request = (url.startsWith('wss:') ? https : http).get(url.replace(/^ws/, 'http'), { agent, headers, signal });
    // Ignore errors on the request: once the response has begun, they are also raised on the response.
    const [response] = (await once(
      request.on('error', () => {}),
      'response',
    )) as [http.IncomingMessage];
    const { statusCode = 0 } = response;
    if (statusCode >= 300) throw errorOfReply(statusCode, await text(response), `the log of ${name}`);
    for await (const lines of linesOf(response.setEncoding('utf8'))) await stream.sendLines(lines);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** Splits chunks into batches of lines. Lines are truncated as they arrive, so an endless line cannot fill memory. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = (rest + chunk).split(/\r?\n/).map((line) => line.slice(0, MAX_LOG_LINE_LENGTH));
    rest = lines.pop()!;
    while (lines.length > 0) yield lines.splice(0, MAX_LOG_LINES);
  }
  if (rest) yield [rest];
}
