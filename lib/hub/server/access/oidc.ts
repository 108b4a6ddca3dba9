import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import * as client from 'openid-client';
import type { HubConfig } from '../../../api/hub/config';
import { shown } from '../../../support/wording';
import type { Clock } from '../../../runtime/clock';
import { type Logger, messageOf } from '../../../runtime/log';
import { Cookie, type HubContext } from '../http/context';
import { Rejection } from '../http/rejection';
import { providerFetch } from './provider-fetch';

export interface OidcOptions extends NonNullable<HubConfig['oidc']> {
  /** The hub's own address. */
  readonly url: string;
  /** Both are asked for at each use, and so follow a rotation. */
  readonly clientSecret: () => string | undefined;
  readonly ca: () => string | undefined;
  readonly clock: Clock;
  readonly log: Logger;
}

export interface Person {
  readonly name: string;
  readonly groups: readonly string[];
}

interface Attempt {
  readonly verifier: string;
  readonly nonce: string;
  readonly state: string;
  readonly returnTo: string;
  readonly expiresAt: number;
}

const ATTEMPT_SECONDS = 600;
const DISCOVERY_MS = 3_600_000;

/** One for each attempt, so that two tabs can sign in at once. Lax, since the provider's redirect must carry it. */
function cookieOf(state: string): Cookie {
  return new Cookie(`__Host-shardkit-login-${state.slice(0, 8)}`, 'Secure; SameSite=Lax; Path=/');
}

/** The authorisation code flow, with PKCE, state and nonce. An attempt is kept in a sealed cookie, and costs no memory. */
export class OidcLogin {
  private readonly key = randomBytes(32);
  private readonly callback: string;
  private discovered: { config: client.Configuration; at: number } | undefined;

  constructor(private readonly options: OidcOptions) {
    this.callback = new URL('/auth/callback', options.url).href;
  }

  /** Where to send the browser. */
  async begin(c: HubContext): Promise<string> {
    const { scopes = ['email', 'profile'], clock } = this.options;
    const config = await this.provider();
    const [verifier, state, nonce] = [client.randomPKCECodeVerifier(), client.randomState(), client.randomNonce()];
    const returnTo = pageOf(new URL(c.req.url).searchParams.get('returnTo'));
    const attempt = { verifier, state, nonce, returnTo, expiresAt: clock.now() + ATTEMPT_SECONDS * 1000 };
    cookieOf(state).set(c, this.seal(attempt), ATTEMPT_SECONDS);
    return client.buildAuthorizationUrl(config, {
      redirect_uri: this.callback,
      scope: [...new Set(['openid', ...scopes])].join(' '),
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      state,
      nonce,
    }).href;
  }

  async finish(c: HubContext): Promise<Person & { returnTo: string }> {
    const { clock, log } = this.options;
    const url = new URL(c.req.url);
    const cookie = cookieOf(url.searchParams.get('state') ?? '');
    const attempt = this.unseal(cookie.read(c) ?? '');
    if (!attempt || attempt.expiresAt < clock.now()) {
      throw new Rejection('Unauthenticated', 'this sign-in took too long, or began in another browser; sign in again');
    }
    cookie.clear(c);
    const config = await this.provider();
    try {
      const claims = await this.claimsOf(config, new URL(url.search, this.callback), attempt);
      return { ...personOf(claims, this.options), returnTo: attempt.returnTo };
    } catch (error) {
      const { error: code, error_description: description } = error as Partial<client.ResponseBodyError>;
      const why = code ? [code, description].filter(Boolean).join(': ') : messageOf(error);
      log.warn('Cannot sign someone in', { why, cause: (error as { cause?: Error }).cause?.message });
      throw error instanceof Rejection ? error : new Rejection('Unauthenticated', `the sign-in failed: ${shown(why)}`);
    }
  }

  private async claimsOf(
    config: client.Configuration,
    answer: URL,
    attempt: Attempt,
  ): Promise<Record<string, unknown>> {
    const { usernameClaim = 'email', groupsClaim = 'groups' } = this.options;
    const tokens = await client.authorizationCodeGrant(config, answer, {
      pkceCodeVerifier: attempt.verifier,
      expectedState: attempt.state,
      expectedNonce: attempt.nonce,
      idTokenExpected: true,
    });
    const claims = tokens.claims()!;
    // Some providers keep all but `sub` out of the ID token.
    const whole = usernameClaim in claims && groupsClaim in claims;
    if (whole || !config.serverMetadata().userinfo_endpoint) return claims;
    return { ...(await client.fetchUserInfo(config, tokens.access_token, claims.sub)), ...claims };
  }

  /** Asked for at the first sign-in and not at start, so that agents and programs do not depend on the provider. */
  private async provider(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret, ca, clock, log } = this.options;
    if (this.discovered && clock.monotonic() - this.discovered.at < DISCOVERY_MS) return this.discovered.config;
    const authenticate: client.ClientAuth = (server, ...rest) => {
      const secret = clientSecret();
      const basic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      const method = basic ? client.ClientSecretBasic : client.ClientSecretPost;
      return (secret ? method(secret) : client.None())(server, ...rest);
    };
    try {
      const config = await client.discovery(new URL(issuer), clientId, undefined, authenticate, {
        [client.customFetch]: providerFetch(ca),
        execute: [client.enableNonRepudiationChecks],
        timeout: 10,
      });
      this.discovered = { config, at: clock.monotonic() };
      return config;
    } catch (error) {
      log.warn('Cannot reach the OIDC provider', { issuer, error, cause: (error as { cause?: Error }).cause?.message });
      throw new Rejection('Unavailable', `${issuer} did not answer as an OIDC provider; the hub's log says why`);
    }
  }

  private seal(attempt: Attempt): string {
    const iv = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', this.key, iv);
    const sealed = Buffer.concat([cipher.update(JSON.stringify(attempt)), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), sealed]).toString('base64url');
  }

  private unseal(text: string): Attempt | undefined {
    const bytes = Buffer.from(text, 'base64url');
    try {
      const cipher = createDecipheriv('aes-256-gcm', this.key, bytes.subarray(0, 12), { authTagLength: 16 });
      cipher.setAuthTag(bytes.subarray(12, 28));
      return JSON.parse(Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]).toString()) as Attempt;
    } catch {
      return undefined;
    }
  }
}

/** The dashboard is one page, so only a fragment of it is a place to return to, and nothing can lead off the hub. */
function pageOf(returnTo: string | null): string {
  const fragment = /^\/?(#[!-~]{1,1000})$/.exec(returnTo ?? '')?.[1];
  return `/${fragment ?? ''}`;
}

export function personOf(
  claims: Record<string, unknown>,
  { usernameClaim = 'email', groupsClaim = 'groups' }: Pick<OidcOptions, 'usernameClaim' | 'groupsClaim'>,
): Person {
  const name = claims[usernameClaim];
  if (typeof name !== 'string' || !/^\P{C}{1,200}$/u.test(name)) {
    throw new Rejection(
      'Unauthenticated',
      `the provider sent no name in the claim "${usernameClaim}"; add its scope to oidc.scopes, or set oidc.usernameClaim`,
    );
  }
  // Roles go by this name, and some providers let anyone type in any address.
  if (usernameClaim === 'email' && String(claims.email_verified) === 'false') {
    throw new Rejection(
      'Unauthenticated',
      `the provider has not verified ${shown(name)}; verify the address there first`,
    );
  }
  return { name, groups: [claims[groupsClaim]].flat().filter((group) => typeof group === 'string') };
}
