import type { ApiError, Session } from '../../server/contract';
import { call, csrfToken, errorOf, turnedAway } from './api';
import { moveTo } from './location';
import { Observable } from './observable';
import { recall, remember } from './storage';

export interface Visit {
  readonly session?: Session;
  /** The hub could not be asked. */
  readonly error?: ApiError;
  /** The session ended by itself. */
  readonly expired?: boolean;
}

export const visit = new Observable<Visit>({});

function enter(session: Session): void {
  csrfToken.set(session.csrfToken ?? recall('key') ?? '');
  visit.set({ session });
}

turnedAway.follow(() => {
  const { session } = visit.value;
  if (session?.caller) visit.set({ session: { signIn: session.signIn }, expired: true });
});

export async function loadSession(): Promise<void> {
  // The link that `shardkit dashboard` prints leads here.
  const key = /^#key=([\w-]+)$/.exec(location.hash)?.[1];
  if (key) {
    remember('key', key);
    moveTo('#/');
  }
  await call('GET /session').then(enter, (thrown) => visit.set({ error: errorOf(thrown) }));
}

export const signIn = async (token: string): Promise<void> => enter(await call('POST /session', { body: { token } }));
export const signOut = async (): Promise<void> => enter(await call('DELETE /session'));
