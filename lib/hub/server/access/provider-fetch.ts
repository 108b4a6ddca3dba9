import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import type { CustomFetch } from 'openid-client';

const LARGEST_ANSWER_BYTES = 2 ** 20;

/** Node's own `fetch` cannot be told of a private authority once the process runs. */
export function providerFetch(authority: () => string | undefined): CustomFetch {
  return async (url, { method, headers, body, signal }) => {
    const ca = authority();
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { method, headers, signal, ca, agent: false }, resolve).on('error', reject).end(body?.toString());
    });
    const chunks: Buffer[] = [];
    let length = 0;
    for await (const chunk of answer as AsyncIterable<Buffer>) {
      if ((length += chunk.length) > LARGEST_ANSWER_BYTES) throw new Error(`${url} answered with over 1 MiB`);
      chunks.push(chunk);
    }
    return new Response(length > 0 ? Buffer.concat(chunks).toString() : null, {
      status: answer.statusCode,
      headers: Object.entries(answer.headers).map(([name, value]) => [name, String(value)]),
    });
  };
}
