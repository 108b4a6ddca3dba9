import { DOCKER_HUB } from '../../support/image-reference';
import { type Credentials, credentialsFor, type Environment } from './credentials';
import { isLoopback, refusal, type Request, type Response, send } from './http';
import { logIn, loginAdvice, parseChallenge } from './login';

/** Requests to one registry, which log in when it asks and again when a token runs out. */
export class Session {
  private address?: Promise<URL>;
  private credentials?: Promise<Credentials | undefined>;
  private authorization: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly registry: string,
    private readonly scopes: readonly string[],
    private readonly env: Environment,
  ) {}

  /** `path` is what follows `/v2/`. */
  async url(path: string): Promise<URL> {
    return new URL(path, await (this.address ??= this.findAddress()));
  }

  async send(request: Request): Promise<Response> {
    const registry = await this.url('');
    const attempt = async (login: Promise<string | undefined>): Promise<Response> => {
      const authorization = await login;
      return send({ ...request, secret: authorization ? { origin: registry.origin, authorization } : undefined });
    };
    const used = this.authorization;
    const response = await attempt(used);
    const challenge = parseChallenge(response.message.headers['www-authenticate'] ?? '');
    // A host that we were redirected to must not be able to ask for the registry's password.
    if (response.status !== 401 || !challenge || response.url.origin !== registry.origin) return response;
    response.message.resume();

    // Requests that were refused together share one login.
    if (this.authorization === used) {
      this.credentials ??= credentialsFor(this.registry, this.env);
      const login = this.credentials.then((credentials) =>
        logIn({ registry, challenge, scopes: this.scopes, credentials }),
      );
      this.authorization = login;
      login.catch(() => (this.authorization = used));
    }
    return attempt(this.authorization);
  }

  /** The error for a response that we did not want. */
  async refusal(response: Response, doing: string, remedy?: string): Promise<Error> {
    const denied = response.status === 401 || response.status === 403;
    return refusal(response, doing, denied ? loginAdvice(this.registry, await this.credentials) : remedy);
  }

  /** HTTPS, unless the registry is on this machine and answers in something that is not TLS. */
  private async findAddress(): Promise<URL> {
    const secure = new URL(`https://${this.registry === DOCKER_HUB ? 'registry-1.docker.io' : this.registry}/v2/`);
    if (!isLoopback(secure)) return secure;
    try {
      (await send({ method: 'GET', url: secure })).message.resume();
      return secure;
    } catch (error) {
      const { code = '' } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
      return /CERT|SIGNATURE/.test(code) ? secure : new URL(`http://${this.registry}/v2/`);
    }
  }
}
