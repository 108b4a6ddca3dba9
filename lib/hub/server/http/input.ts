import * as z from 'zod';
import type { FieldError } from '../../../support/field-error';
import { nearMiss } from '../../../support/near-miss';
import { schemaErrors } from '../../../api/schema/validate';
import { Rejection } from './rejection';

export function checked<T>(where: 'body' | 'query' | 'path', schema: z.ZodType<T>, value: unknown): T {
  const { success, data } = schema.safeParse(value);
  if (success) return data;
  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  const withRemedy = (fault: FieldError): FieldError => {
    if (!fault.unknownField || fault.path.length > 1) return fault;
    const close = nearMiss(String(fault.path[0]), known);
    const remedy = close ? `did you mean ${close}?` : known.length > 0 ? `use ${known.join(', ')}` : 'leave it out';
    return { ...fault, message: `${fault.message}; ${remedy}` };
  };
  throw Rejection.invalid(where, schemaErrors(schema, value).map(withRemedy));
}

/** A query string as the values that its fields take. Text that does not fit stays text, for the schema to refuse. */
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
