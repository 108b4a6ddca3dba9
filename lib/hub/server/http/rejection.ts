import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { type FieldError, formatFieldError, formatPath } from '../../../support/field-error';
import type { ApiError, ErrorCode } from '../contract';
import { ERRORS } from '../schemas/errors';

const MOST_FAULTS_SHOWN = 20;

/** A request that the hub will not or cannot carry out. */
export class Rejection extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    private readonly details: Omit<ApiError, 'code' | 'message'> = {},
  ) {
    super(message);
  }

  static invalid(where: 'body' | 'query' | 'path', all: readonly FieldError[]): Rejection {
    const faults = all.slice(0, MOST_FAULTS_SHOWN).map(({ path, message }) => ({ path: [where, ...path], message }));
    return new Rejection('Invalid', faults.map(formatFieldError).join('\n'), {
      faults: faults.map(({ path, message }) => ({ path: formatPath(path), message })),
    });
  }

  static of({ code, message, ...details }: ApiError): Rejection {
    return new Rejection(code, message, details);
  }

  get status(): ContentfulStatusCode {
    return ERRORS[this.code].status;
  }

  toJSON(): ApiError {
    return { code: this.code, message: this.message, ...this.details };
  }
}
