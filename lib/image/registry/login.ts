import { contentOf } from '../oci';
import type { RegistryCredentials } from './credentials';
import { isLoopback, jsonOf, type RegistryRequest, responseError, send } from './http';

/** The authentication that a registry asks for. */
export type AuthChallenge =
  { readonly scheme: 'basic' } | { readonly scheme: 'bearer'; readonly realm: string; readonly service?: string };

/** Reads a `WWW-Authenticate` header, which may offer several schemes. Bearer is preferred to Basic. */
export function parseChallenge(header: string): AuthChallenge | undefined {
  const offers = new Map<string, Map<string, string>>();
  let parameters = new Map<string, string>();
  for (const [, word = '', quoted, bare] of header.matchAll(/([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) {
      parameters = new Map();
      offers.set(word.toLowerCase(), parameters);
    } else {
      parameters.set(word.toLowerCase(), value);
    }
  }
  const realm = offers.get('bearer')?.get('realm');
  if (realm) return { scheme: 'bearer', realm, service: offers.get('bearer')?.get('service') };
  return offers.has('basic') ? { scheme: 'basic' } : undefined;
}

export function loginAdvice(registry: string, credentials: RegistryCredentials | undefined): string {
  const found = credentials ? 'check the name, and that the stored login has the right' : 'no login is stored';
  return `${found}: run "docker login ${registry}" or add one to Docker's config.json`;
}

function basic(credentials: RegistryCredentials | undefined): string | undefined {
  if (credentials?.kind !== 'password') return undefined;
  return `Basic ${Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64')}`;
}

export interface RegistryLogin {
  readonly registry: URL;
  readonly challenge: AuthChallenge;
  /** Such as `repository:games/shardkit:pull,push`. */
  readonly scopes: readonly string[];
  readonly credentials: RegistryCredentials | undefined;
  readonly env: NodeJS.ProcessEnv;
}

function tokenRequest(url: URL, service: string | undefined, { scopes, credentials }: RegistryLogin): RegistryRequest {
  if (credentials?.kind === 'refresh') {
    const form = new URLSearchParams({
      grant_type: 'refresh_token',
      refresh_token: credentials.token,
      client_id: 'shardkit',
      scope: scopes.join(' '),
      ...(service && { service }),
    });
    const body = contentOf('application/x-www-form-urlencoded', Buffer.from(form.toString()));
    return { method: 'POST', url, body, bodyIsSecret: true };
  }
  if (service) url.searchParams.set('service', service);
  for (const scope of scopes) url.searchParams.append('scope', scope);
  const authorization = basic(credentials);
  return { method: 'GET', url, secret: authorization ? { origin: url.origin, authorization } : undefined };
}

/** The `Authorization` header for a challenge. Undefined if it needs a password and none is stored. */
export async function logIn(login: RegistryLogin): Promise<string | undefined> {
  const { registry, challenge, credentials } = login;
  if (credentials?.kind === 'access') return `Bearer ${credentials.token}`;
  if (challenge.scheme === 'basic') return basic(credentials);

  const realm = URL.canParse(challenge.realm) ? new URL(challenge.realm) : undefined;
  const local = realm?.protocol === 'http:' && isLoopback(realm) && isLoopback(registry);
  if (!realm || !(realm.protocol === 'https:' || local)) {
    throw new Error(`${registry.host} asks for a login at ${challenge.realm}, which is not HTTPS; nothing was sent`);
  }
  const response = await send(tokenRequest(realm, challenge.service, login), login.env);
  if (response.status !== 200) {
    const advice = response.status < 429 ? loginAdvice(registry.host, credentials) : undefined;
    throw await responseError(response, `log in to ${registry.host}`, advice);
  }
  const reply = await jsonOf(response);
  const token = reply.token || reply.access_token;
  if (typeof token !== 'string') throw new Error(`cannot log in to ${registry.host}: ${realm.host} sent no token`);
  return `Bearer ${token}`;
}
