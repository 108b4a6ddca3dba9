import type { Status, StatusDetails } from 'kubernetes-types/meta/v1';

/** A request that failed. The message is the API server's own where it gave one. */
export class KubeError extends Error {
  override readonly name = 'KubeError';
  /** The HTTP status; 0 when there was no response. */
  readonly code: number;
  /** Such as `AlreadyExists`, `Conflict` or `Invalid`; ours are `Unreachable` and `NotLeader`. */
  readonly reason: string;
  readonly details: StatusDetails | undefined;

  constructor({ code = 0, reason = '', message, details }: Status, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.reason = reason;
    this.details = details;
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is KubeError {
  return error instanceof KubeError && codes.includes(error.code);
}

/** Undefined for what the user may not read. */
export async function ifAllowed<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (hasCode(error, 403)) return undefined;
    throw error;
  }
}

/** The error in a response. A proxy may have written the body, so it is not always a Status. */
export function errorOfReply(code: number, body: string, request: string): KubeError {
  try {
    const status = JSON.parse(body) as Status;
    if (status.kind === 'Status' && status.message) return new KubeError({ ...status, code });
  } catch {
    // Not JSON; quoted below.
  }
  const quoted = body.replace(/\s+/g, ' ').trim().slice(0, 200);
  return new KubeError({ code, message: `${request} was answered with status ${code}${quoted && `: ${quoted}`}` });
}
