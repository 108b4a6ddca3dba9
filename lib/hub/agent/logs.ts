import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { Pods } from '../../api/kubernetes/resources';
import { gameContainerIn } from '../../api/kubernetes/pods';
import { keyOf } from '../../api/kubernetes/object';
import { errorOfReply } from '../../runtime/kube/error';
import { pathOf } from '../../runtime/kube/paths';
import { LONGEST_LOG_LINE, MOST_LOG_LINES, type QueryOf, Refusal } from '../protocol';
import type { Listening } from './session';
import type { Territory } from './territory';

const DEFAULT_TAIL_LINES = 200;

/** Sends a game pod's log. It reads only as fast as the link takes lines. */
export async function streamLogs(query: QueryOf<'logs'>, territory: Territory, listening: Listening): Promise<void> {
  const { namespace, server: name, follow, previous, tailLines = DEFAULT_TAIL_LINES } = query;
  // The agent's role covers the log of every pod in the namespace, and this cache holds game pods alone.
  const pod = territory.pods.get(keyOf({ namespace, name }));
  if (!pod) throw new Refusal('NotFound', `namespace ${namespace} has no server ${name} with a pod`);
  const container = query.container ?? gameContainerIn(pod)?.name;
  const path = pathOf(Pods, { namespace, name, subresource: 'log' }, { container, follow, previous, tailLines });
  const { url, agent, headers } = await territory.manager.kube.transport.upgrade(path);
  const { signal } = listening;
  try {
    const request = (url.startsWith('wss:') ? https : http).get(url.replace(/^ws/, 'http'), { agent, headers, signal });
    // After the response has begun, a failure reaches us through it.
    const [response] = (await once(
      request.on('error', () => {}),
      'response',
    )) as [http.IncomingMessage];
    const { statusCode = 0 } = response;
    if (statusCode >= 300) throw errorOfReply(statusCode, await text(response), `the log of ${name}`);
    for await (const lines of linesOf(response.setEncoding('utf8'))) await listening.lines(lines);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** Lines in batches, each cut to length as it arrives, so that one without an end takes no memory. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = (rest + chunk).split(/\r?\n/).map((line) => line.slice(0, LONGEST_LOG_LINE));
    rest = lines.pop()!;
    while (lines.length > 0) yield lines.splice(0, MOST_LOG_LINES);
  }
  if (rest) yield [rest];
}
