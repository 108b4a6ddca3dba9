import { DOCKER_HUB } from '../../support/image-reference';
import { credentialsFor, type DockerEnvironment, type RegistryCredentials } from './credentials';
import { isLoopback, type RegistryRequest, type RegistryResponse, responseError, send } from './http';
import { logIn, loginAdvice, parseChallenge } from './login';

/** Sends requests to one registry. It logs in when the registry asks, and again when a token expires. */
export class RegistrySession {
  private address?: Promise<URL>;
  private credentials?: Promise<RegistryCredentials | undefined>;
  private authorization: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly registry: string,
    private readonly scopes: readonly string[],
    private readonly env: DockerEnvironment,
  ) {}

  /** `path` is what follows `/v2/`. */
  async url(path: string): Promise<URL> {
    this.address ??= this.findAddress();
    return new URL(path, await this.address);
  }

  async send(request: RegistryRequest): Promise<RegistryResponse> {
    const registry = await this.url('');
    const attempt = async (login: Promise<string | undefined>): Promise<RegistryResponse> => {
      const authorization = await login;
      return send(
        { ...request, secret: authorization ? { origin: registry.origin, authorization } : undefined },
        this.env,
      );
    };
    const used = this.authorization;
    const response = await attempt(used);
    const challenge = parseChallenge(response.message.headers['www-authenticate'] ?? '');
    // A host that we were redirected to must not be able to ask for the registry's password.
    if (response.status !== 401 || !challenge || response.url.origin !== registry.origin) return response;
    response.message.resume();

    // Concurrent requests that all got a 401 share one login.
    if (this.authorization === used) {
      this.credentials ??= credentialsFor(this.registry, this.env);
      const login = this.credentials.then((credentials) =>
        logIn({ registry, challenge, scopes: this.scopes, credentials, env: this.env }),
      );
      this.authorization = login;
      login.catch(() => {
        this.authorization = used;
      });
    }
    return attempt(this.authorization);
  }

  /** The error for an unexpected status, with advice on logging in if access was denied. */
  async responseError(response: RegistryResponse, action: string, remedy?: string): Promise<Error> {
    const denied = response.status === 401 || response.status === 403;
    return responseError(response, action, denied ? loginAdvice(this.registry, await this.credentials) : remedy);
  }

  /** The registry's base URL. It uses HTTPS, unless the registry is on loopback and does not speak TLS. */
  private async findAddress(): Promise<URL> {
    const secure = new URL(`https://${this.registry === DOCKER_HUB ? 'registry-1.docker.io' : this.registry}/v2/`);
    if (!isLoopback(secure)) return secure;
    try {
      (await send({ method: 'GET', url: secure }, this.env)).message.resume();
      return secure;
    } catch (error) {
      const { code = '' } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
      return /CERT|SIGNATURE/.test(code) ? secure : new URL(`http://${this.registry}/v2/`);
    }
  }
}
