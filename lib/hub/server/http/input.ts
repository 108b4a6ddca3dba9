import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { schemaErrors } from '../../../api/schema/validate';
import { readBody } from '../../../runtime/http/app';
import { messageOf } from '../../../runtime/log';
import { closestMatch } from '../../../support/closest-match';
import type { FieldError } from '../../../support/field-error';
import { decodeText } from '../../../support/saved-text';
import type { HubContext } from './context';
import { HttpError } from './http-error';

/** Each proxy appends its client's address to X-Forwarded-For. The client can forge all entries before those. */
export function clientAddressOf({ headers, socket }: IncomingMessage, trustedProxies: number): string {
  const forwarded = trustedProxies > 0 ? headers['x-forwarded-for']?.toString().split(',') : undefined;
  return forwarded?.at(-trustedProxies)?.trim().slice(0, 64) || (socket.remoteAddress ?? '');
}

/** An empty body counts as `{}`. */
export async function readJson(c: HubContext, maxBytes: number): Promise<unknown> {
  const { headers } = c.env.incoming;
  const tooLarge = (): HttpError =>
    new HttpError('TooLarge', `body: is over ${maxBytes / 1024} KiB; split it into several requests`);
  const incomplete = (): HttpError => new HttpError('Invalid', 'body: was cut off; send it again');
  if (Number(headers['content-length']) > maxBytes) throw tooLarge();
  const body = await readBody(c, { maxBytes, tooLarge, incomplete });
  if (body.length === 0) return {};
  // A page on another site cannot send this content type without a CORS preflight.
  if (!/^application\/json *(;|$)/i.test(headers['content-type'] ?? '')) {
    throw new HttpError('NotJson', 'body: must be JSON; send it with "Content-Type: application/json"');
  }
  try {
    return JSON.parse(decodeText(body));
  } catch (error) {
    throw new HttpError('Invalid', `body: is not JSON (${messageOf(error)})`);
  }
}

export function parseInput<T>(where: 'body' | 'query' | 'path', schema: z.ZodType<T>, value: unknown): T {
  const { success, data } = schema.safeParse(value);
  if (success) return data;
  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  const withRemedy = (error: FieldError): FieldError => {
    if (!error.unknownField || error.path.length > 1) return error;
    const close = closestMatch(String(error.path[0]), known);
    const remedy = close ? `did you mean ${close}?` : known.length > 0 ? `use ${known.join(', ')}` : 'leave it out';
    return { ...error, message: `${error.message}; ${remedy}` };
  };
  throw HttpError.invalid(where, schemaErrors(schema, value).map(withRemedy));
}

/** Converts a query string to its fields' types. Text that cannot be converted is left for the schema to reject. */
export function queryValues(parameters: URLSearchParams, fields: Readonly<Record<string, z.ZodType>>): object {
  const valueOf = (name: string): unknown => {
    const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
    const type = (field instanceof z.ZodOptional ? (field.unwrap() as z.ZodType) : field)?.def.type;
    const texts = parameters.getAll(name);
    if (type === 'array') return texts.flatMap((text) => text.split(','));
    const [text = ''] = texts;
    if (texts.length > 1) return texts;
    if (type === 'number' && /^-?\d+$/.test(text)) return Number(text);
    return type === 'boolean' && /^(true|false)$/.test(text) ? text === 'true' : text;
  };
  return Object.fromEntries([...new Set(parameters.keys())].map((name) => [name, valueOf(name)]));
}
