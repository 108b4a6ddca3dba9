import type { Access, Caller } from '../access/access';
import type { Session } from '../contract';
import { session } from '../schemas/items';
import { signIn } from '../schemas/requests';
import type { Routes } from './route';

function sessionOf({ signIn }: Access, caller: Caller | undefined): Session {
  if (!caller) return { signIn };
  const { kind, name, groups, permissions, session } = caller;
  return {
    signIn,
    caller: { kind, name, groups: [...groups], roles: [...permissions.scopes] },
    // On loopback the cookie alone must not be enough to learn it.
    csrfToken: kind === 'local' ? undefined : session?.csrfToken,
    expiresAt: session?.expiresAt === undefined ? undefined : new Date(session.expiresAt).toISOString(),
  };
}

export const sessionRoutes: Routes<'session'> = {
  'GET /session': {
    id: 'getSession',
    summary: 'Who the caller is, its roles, and the ways to sign in.',
    role: 'anyone',
    result: session,
    handle: ({ access, caller }) => sessionOf(access, caller),
  },
  'POST /session': {
    id: 'signIn',
    summary: 'Exchanges a token for a session cookie.',
    role: 'anyone',
    body: signIn,
    result: session,
    handle: (call) => sessionOf(call.access, call.access.exchange(call.body.token.trim(), call.http)),
  },
  'DELETE /session': {
    id: 'signOut',
    summary: 'Ends the session, and its watches and logs.',
    role: 'anyone',
    result: session,
    handle: ({ access, caller, http }) => {
      caller?.session?.end(http);
      return sessionOf(access, undefined);
    },
  },
};
