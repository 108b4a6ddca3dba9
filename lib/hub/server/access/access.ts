import type { IncomingMessage } from 'node:http';
import type { HubContext } from '../http/context';
import type { Permissions } from './permissions';

/** Who is behind a request. */
export interface Caller {
  /** `user:ada@example.com` or `token:matchmaker`, as the log and the cluster's events name it. */
  readonly id: string;
  readonly kind: 'user' | 'token' | 'local';
  readonly name: string;
  readonly groups: readonly string[];
  readonly permissions: Permissions;
  /** Aborts when the session or token stops being good. */
  readonly ended: AbortSignal;
  /** Only for one who came with a cookie, which a browser sends unasked. */
  readonly session?: { readonly csrfToken: string; readonly expiresAt?: number; end(c: HubContext): void };
}

/** One step of a browser's sign-in. Returns the URL to redirect to. */
export type LoginHandler = (c: HubContext) => string | Promise<string>;

/** How callers are told apart: by a provider and tokens in a cluster, or by one link on loopback. */
export interface Access {
  readonly https: boolean;
  /** The ways in that a page may offer. */
  readonly signIn: { readonly oidc: boolean; readonly token: boolean };
  /** Throws for a request that is not meant for this hub, or that another site made. */
  admit(request: IncomingMessage): void;
  /** Undefined with no credentials or a session that is over. Throws for a wrong token. */
  identify(c: HubContext): Caller | undefined;
  /** Starts a session in exchange for a token. */
  exchange(token: string, c: HubContext): Caller;
  /** What answers a browser at this address, if it is a step of signing in. */
  step(url: URL): LoginHandler | undefined;
}
