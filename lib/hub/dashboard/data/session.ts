import type { ApiError, SessionInfo } from '../../server/contract';
import { call, csrfToken, errorOf, unauthenticated } from './api';
import { replaceLocation } from './location';
import { Observable } from './observable';
import { readStored, writeStored } from './storage';

export interface SessionState {
  readonly session?: SessionInfo;
  /** Set if the session could not be loaded. */
  readonly error?: ApiError;
  /** The session ended without the user signing out. */
  readonly expired?: boolean;
}

export const sessionState = new Observable<SessionState>({});

function setSession(session: SessionInfo): void {
  csrfToken.set(session.csrfToken ?? readStored('key') ?? '');
  sessionState.set({ session });
}

unauthenticated.subscribe(() => {
  const { session } = sessionState.value;
  if (session?.caller) sessionState.set({ session: { signIn: session.signIn }, expired: true });
});

export async function loadSession(): Promise<void> {
  // The link that `shardkit dashboard` prints redirects to this fragment.
  const key = /^#key=([\w-]+)$/.exec(location.hash)?.[1];
  if (key) {
    writeStored('key', key);
    replaceLocation('#/');
  }
  await call('GET /session').then(setSession, (thrown) => sessionState.set({ error: errorOf(thrown) }));
}

export const signIn = async (token: string): Promise<void> =>
  setSession(await call('POST /session', { body: { token } }));
export const signOut = async (): Promise<void> => setSession(await call('DELETE /session'));
