import type { Api, ApiError, ObjectAddress } from '../../server/contract';
import { Observable } from './observable';

const REQUEST_TIMEOUT_MS = 60_000;

/** A request that failed or got no response. */
export class RequestError extends Error {
  constructor(readonly error: ApiError) {
    super(error.message);
  }
}

export const errorOf = (thrown: unknown): ApiError =>
  thrown instanceof RequestError ? thrown.error : { code: 'Internal', message: String(thrown) };

export const csrfToken = new Observable('');
/** Set whenever the hub responds with `Unauthenticated`. */
export const unauthenticated = new Observable<ApiError | undefined>(undefined);

type Part<Route, Name extends string> = Route extends Record<Name, infer T> ? T : never;

export interface RequestOptions<Route extends keyof Api> {
  readonly params?: ObjectAddress;
  readonly query?: Part<Api[Route], 'query'>;
  readonly body?: Part<Api[Route], 'body'>;
  readonly signal?: AbortSignal;
}

export function hubError(error: ApiError): RequestError {
  if (error.code === 'Unauthenticated') unauthenticated.set(error);
  return new RequestError(error);
}

function noResponseError(route: string, cause: string): RequestError {
  if (route.startsWith('GET') || route.endsWith('/session'))
    return new RequestError({ code: 'Unavailable', message: cause });
  return new RequestError({
    code: 'Unknown',
    message: `${cause}. The change may have been made: look before you try again`,
  });
}

/** Resolves with a successful response, unread. */
export async function send<Route extends keyof Api>(
  route: Route,
  { params, query, body, signal }: RequestOptions<Route>,
): Promise<Response> {
  const [method, pattern] = route.split(' ') as [string, string];
  const path = pattern.replace(/\{(\w+)\}/g, (_, part: keyof ObjectAddress) => encodeURIComponent(params![part]));
  const given = Object.entries(query ?? {}).filter(([, value]) => value !== undefined);
  const search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  const response = await fetch(`/api/v1${path}${search && `?${search}`}`, {
    method,
    headers: method === 'GET' ? {} : { 'content-type': 'application/json', 'x-csrf-token': csrfToken.value },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => Promise.reject(noResponseError(route, 'the hub does not answer')));
  if (response.ok) return response;
  // An error from a proxy in front of the hub does not have the hub's JSON body.
  const error = (await response.json().catch(() => undefined)) as Partial<ApiError> | undefined;
  throw error?.code && error.message
    ? hubError(error as ApiError)
    : noResponseError(route, `the answer was HTTP ${response.status}`);
}

export async function call<Route extends keyof Api>(
  route: Route,
  options: RequestOptions<Route> = {},
): Promise<Api[Route]['result']> {
  const response = await send(route, { ...options, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  return response.json().catch(() => Promise.reject(noResponseError(route, 'the answer broke off')));
}
