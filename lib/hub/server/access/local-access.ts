import type { IncomingMessage } from 'node:http';
import { EVERY } from '../../../api/hub/config';
import { shown } from '../../../support/wording';
import { bearerTokenOf } from '../../../runtime/http/app';
import { Cookie, type HubContext } from '../http/context';
import { Rejection } from '../http/rejection';
import type { Access, Caller, LoginHandler } from './access';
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

  identify(c: HubContext): Caller | undefined {
    const token = bearerTokenOf(c.env.incoming);
    if (token !== undefined) return this.holder(token);
    return sameSecret(cookieOf(c).read(c) ?? '', this.browser.cookie) ? this.visitor() : undefined;
  }

  exchange(token: string, c: HubContext): Caller {
    this.holder(token);
    cookieOf(c).set(c, this.browser.cookie);
    return this.visitor();
  }

  step({ pathname, searchParams }: URL): LoginHandler | undefined {
    const token = searchParams.get('token');
    if (pathname !== '/' || token === null) return undefined;
    return (c) => {
      this.exchange(token, c);
      return `/#key=${this.browser.key}`;
    };
  }

  private holder(token: string): Caller {
    if (sameSecret(token, this.token)) return this.owner;
    throw new Rejection(
      'Unauthenticated',
      'the token is wrong or from an earlier run; open the link that was printed last',
    );
  }

  private visitor(): Caller {
    const { key, life } = this.browser;
    return {
      ...this.owner,
      ended: life.signal,
      session: {
        csrfToken: key,
        end: (c) => {
          this.browser = { cookie: randomSecret(), key: randomSecret(), life: lifetime() };
          life.abort();
          cookieOf(c).clear(c);
        },
      },
    };
  }
}

/** Named for the port, so that two dashboards do not sign each other out. */
function cookieOf(c: HubContext): Cookie {
  return new Cookie(`shardkit-${c.env.incoming.socket.localPort}`, 'SameSite=Strict; Path=/api/v1');
}
