import type { IncomingMessage } from 'node:http';
import { EVERY } from '../../../api/hub/config';
import { shown } from '../../../support/wording';
import { redirect } from '../http/body';
import { bearerOf, Cookie } from '../http/headers';
import { Rejection } from '../http/rejection';
import type { Access, Caller, Visit } from './access';
import { Permissions } from './permissions';
import { lifetime, randomSecret, sameSecret } from './secrets';

/**
 * Whoever holds the link may do all that the kubeconfig behind it may.
 *
 * A browser sends a cookie to every port of a host, so any other server on this machine that the user visits could
 * learn ours. It is therefore not the link's token, and it only reads: a change also needs a key that reaches the page
 * in a fragment, and that the page keeps in its own origin's storage.
 */
export class LocalAccess implements Access {
  readonly https = false;
  readonly signIn = { oidc: false, token: false };
  readonly token = randomSecret();
  private readonly owner: Caller;
  private browser = { cookie: randomSecret(), key: randomSecret(), life: lifetime() };

  constructor(name: string) {
    const permissions = new Permissions([{ role: 'admin', clusters: [EVERY], namespaces: [EVERY] }]);
    this.owner = { id: `local:${name}`, kind: 'local', name, groups: [], permissions, ended: lifetime().signal };
  }

  admit({ headers: { host, origin }, socket: { localPort } }: IncomingMessage): void {
    const port = localPort === 80 ? '' : `:${localPort}`;
    // Any other name that leads here is someone else's DNS record.
    if (host !== `127.0.0.1${port}` && host !== `localhost${port}`) {
      throw new Rejection('Forbidden', `Host: ${shown(host)} is not this dashboard; open the link that it printed`);
    }
    if (origin !== undefined && origin !== `http://${host}`) {
      throw new Rejection(
        'Forbidden',
        `Origin: ${shown(origin)} is not this dashboard, and other sites may not call it`,
      );
    }
  }

  identify(request: IncomingMessage): Caller | undefined {
    const token = bearerOf(request);
    if (token !== undefined) return this.holder(token);
    return sameSecret(cookieOf(request).read(request) ?? '', this.browser.cookie) ? this.visitor(request) : undefined;
  }

  exchange(token: string, { request, response }: Visit): Caller {
    this.holder(token);
    cookieOf(request).set(response, this.browser.cookie);
    return this.visitor(request);
  }

  step({ pathname, searchParams }: URL): ReturnType<Access['step']> {
    const token = searchParams.get('token');
    if (pathname !== '/' || token === null) return undefined;
    return (visit) => {
      this.exchange(token, visit);
      redirect(visit.response, `/#key=${this.browser.key}`);
    };
  }

  private holder(token: string): Caller {
    if (sameSecret(token, this.token)) return this.owner;
    throw new Rejection(
      'Unauthenticated',
      'the token is wrong or from an earlier run; open the link that was printed last',
    );
  }

  private visitor(request: IncomingMessage): Caller {
    const { key, life } = this.browser;
    return {
      ...this.owner,
      ended: life.signal,
      session: {
        csrfToken: key,
        end: (response) => {
          this.browser = { cookie: randomSecret(), key: randomSecret(), life: lifetime() };
          life.abort();
          cookieOf(request).clear(response);
        },
      },
    };
  }
}

/** Named for the port, so that two dashboards do not sign each other out. */
function cookieOf({ socket }: IncomingMessage): Cookie {
  return new Cookie(`shardkit-${socket.localPort}`, 'SameSite=Strict; Path=/api/v1');
}
