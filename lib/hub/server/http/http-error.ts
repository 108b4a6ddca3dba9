import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { type FieldError, formatFieldError, formatPath } from '../../../support/field-error';
import type { ApiError, ErrorCode } from '../contract';
import { ERRORS } from '../schemas/errors';

const MAX_FIELD_ERRORS = 20;

/** An error that is sent to the client, with the HTTP status of its code. */
export class HttpError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    private readonly details: Omit<ApiError, 'code' | 'message'> = {},
  ) {
    super(message);
  }

  static invalid(where: 'body' | 'query' | 'path', all: readonly FieldError[]): HttpError {
    const errors = all.slice(0, MAX_FIELD_ERRORS).map(({ path, message }) => ({ path: [where, ...path], message }));
    return new HttpError('Invalid', errors.map(formatFieldError).join('\n'), {
      faults: errors.map(({ path, message }) => ({ path: formatPath(path), message })),
    });
  }

  static of({ code, message, ...details }: ApiError): HttpError {
    return new HttpError(code, message, details);
  }

  get status(): ContentfulStatusCode {
    return ERRORS[this.code].status;
  }

  toJSON(): ApiError {
    return { code: this.code, message: this.message, ...this.details };
  }
}
