import type { Address, Api, ApiError } from '../../server/contract';
import { Observable } from './observable';

const ANSWER_PATIENCE_MS = 60_000;

/** A request that was refused or got no answer. */
export class Failure extends Error {
  constructor(readonly error: ApiError) {
    super(error.message);
  }
}

export const errorOf = (thrown: unknown): ApiError =>
  thrown instanceof Failure ? thrown.error : { code: 'Internal', message: String(thrown) };

export const csrfToken = new Observable('');
/** Set whenever the hub says that nobody is signed in. */
export const turnedAway = new Observable<ApiError | undefined>(undefined);

type Part<Route, Name extends string> = Route extends Record<Name, infer T> ? T : never;

export interface Call<Route extends keyof Api> {
  readonly at?: Address;
  readonly query?: Part<Api[Route], 'query'>;
  readonly body?: Part<Api[Route], 'body'>;
  readonly signal?: AbortSignal;
}

export function refusal(error: ApiError): Failure {
  if (error.code === 'Unauthenticated') turnedAway.set(error);
  return new Failure(error);
}

function unanswered(route: string, cause: string): Failure {
  if (route.startsWith('GET') || route.endsWith('/session'))
    return new Failure({ code: 'Unavailable', message: cause });
  return new Failure({
    code: 'Unknown',
    message: `${cause}. The change may have been made: look before you try again`,
  });
}

/** Resolves with a successful response, unread. */
export async function send<Route extends keyof Api>(
  route: Route,
  { at, query, body, signal }: Call<Route>,
): Promise<Response> {
  const [method, pattern] = route.split(' ') as [string, string];
  const path = pattern.replace(/\{(\w+)\}/g, (_, part: keyof Address) => encodeURIComponent(at![part]));
  const given = Object.entries(query ?? {}).filter(([, value]) => value !== undefined);
  const search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  const response = await fetch(`/api/v1${path}${search && `?${search}`}`, {
    method,
    headers: method === 'GET' ? {} : { 'content-type': 'application/json', 'x-csrf-token': csrfToken.value },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => Promise.reject(unanswered(route, 'the hub does not answer')));
  if (response.ok) return response;
  // A proxy in front of the hub answers in its own way.
  const error = (await response.json().catch(() => undefined)) as Partial<ApiError> | undefined;
  throw error?.code && error.message
    ? refusal(error as ApiError)
    : unanswered(route, `the answer was HTTP ${response.status}`);
}

export async function call<Route extends keyof Api>(
  route: Route,
  options: Call<Route> = {},
): Promise<Api[Route]['result']> {
  const response = await send(route, { ...options, signal: AbortSignal.timeout(ANSWER_PATIENCE_MS) });
  return response.json().catch(() => Promise.reject(unanswered(route, 'the answer broke off')));
}
