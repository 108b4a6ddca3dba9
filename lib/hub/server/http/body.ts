import type { IncomingMessage, ServerResponse } from 'node:http';
import { decodeText } from '../../../support/saved-text';
import { messageOf } from '../../../runtime/log';
import { Rejection } from './rejection';

function tooLarge(mostBytes: number): Rejection {
  return new Rejection('TooLarge', `body: is over ${mostBytes / 1024} KiB; split it into several requests`);
}

/** No body counts as `{}`. */
export async function readJson(request: IncomingMessage, mostBytes: number): Promise<unknown> {
  if (Number(request.headers['content-length']) > mostBytes) throw tooLarge(mostBytes);
  const chunks: Buffer[] = [];
  let length = 0;
  await new Promise((resolve, reject) => {
    request.on('data', (chunk: Buffer) => {
      if ((length += chunk.length) > mostBytes) reject(tooLarge(mostBytes));
      else chunks.push(chunk);
    });
    request.on('end', resolve).on('error', () => reject(new Rejection('Invalid', 'body: was cut off; send it again')));
  });
  if (length === 0) return {};
  // A form on another site cannot send this type without asking first.
  if (!/^application\/json *(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new Rejection('NotJson', 'body: must be JSON; send it with "Content-Type: application/json"');
  }
  try {
    return JSON.parse(decodeText(Buffer.concat(chunks)));
  } catch (error) {
    throw new Rejection('Invalid', `body: is not JSON (${messageOf(error)})`);
  }
}

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  const body = Buffer.from(`${JSON.stringify(value)}\n`);
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': body.length }).end(body);
}

export function redirect(response: ServerResponse, location: string): void {
  response.writeHead(303, { location }).end();
}
