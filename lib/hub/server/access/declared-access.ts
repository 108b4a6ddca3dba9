import type { IncomingMessage } from 'node:http';
import type { Grant } from '../../../api/hub/config';
import { shown } from '../../../support/wording';
import { bearerTokenOf } from '../../../runtime/http/app';
import type { Logger } from '../../../runtime/log';
import type { HubContext } from '../http/context';
import { Rejection } from '../http/rejection';
import type { Access, Caller, LoginHandler } from './access';
import type { Keyring } from './keyring';
import type { OidcLogin } from './oidc';
import { Permissions } from './permissions';
import type { Sessions } from './sessions';

export interface DeclaredAccessOptions {
  /** The address that people use. */
  readonly url: string | undefined;
  readonly grants: readonly Grant[];
  readonly keyring: Keyring;
  readonly hasTokens: boolean;
  readonly sessions: Sessions;
  readonly login: OidcLogin | undefined;
  readonly log: Logger;
}

/** People from the provider and programs with tokens, in the roles that were declared for them. */
export class DeclaredAccess implements Access {
  readonly https = true;
  readonly signIn: Access['signIn'];
  private readonly origin: string | undefined;

  constructor(private readonly options: DeclaredAccessOptions) {
    this.signIn = { oidc: options.login !== undefined, token: options.hasTokens };
    this.origin = options.url && new URL(options.url).origin;
  }

  admit(request: IncomingMessage): void {
    const { origin, host } = request.headers;
    if (request.headers['x-forwarded-proto'] === 'http') {
      throw new Rejection('Forbidden', 'the proxy took this request without TLS; use https');
    }
    // The second is a forwarded port. A cookie belongs to its host, so a page under another name has none to use.
    if (origin !== undefined && origin !== this.origin && origin !== `https://${host}`) {
      throw new Rejection('Forbidden', `Origin: ${shown(origin)} is not this hub, and other sites may not call it`);
    }
  }

  identify(c: HubContext): Caller | undefined {
    const token = bearerTokenOf(c.env.incoming);
    return token === undefined ? this.options.sessions.find(c) : this.program(token);
  }

  exchange(token: string, c: HubContext): Caller {
    return this.options.sessions.start(this.program(token), c);
  }

  step({ pathname }: URL): LoginHandler | undefined {
    const { login, sessions, grants, log } = this.options;
    if (!login) return undefined;
    if (pathname === '/auth/login') return (c) => login.begin(c);
    if (pathname !== '/auth/callback') return undefined;
    return async (c) => {
      const { name, groups, returnTo } = await login.finish(c);
      const user = { kind: 'user', name, groups } as const;
      const { id } = sessions.start({ ...user, id: `user:${name}`, permissions: Permissions.of(user, grants) }, c);
      log.info('Signed in', { actor: id, groups });
      return returnTo;
    };
  }

  private program(token: string): Caller {
    const key = this.options.keyring.find('token', token);
    if (!key) {
      throw new Rejection('Unauthenticated', 'the token is not one of this hub\'s; send "Authorization: Bearer TOKEN"');
    }
    const subject = { kind: 'token', name: key.name } as const;
    const permissions = Permissions.of(subject, this.options.grants);
    return { ...subject, id: `token:${key.name}`, groups: [], permissions, ended: key.ended };
  }
}
