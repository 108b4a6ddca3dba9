import type { Clock } from '../../../runtime/clock';
import { Cookie, type HubContext } from '../http/context';
import { LIMITS } from '../limits';
import type { Caller } from './authenticator';
import { credentialLifetime, digestOf, randomSecret } from './secrets';

// The cookie can be Strict: the redirect from the provider only loads the page, which needs no session.
const COOKIE = new Cookie('__Host-shardkit-session', 'Secure; SameSite=Strict; Path=/');

const keyOf = (secret: string): string => digestOf(secret).toString('hex');

/** The open sessions. They are kept in memory, so that signing out invalidates the cookie for good. */
export class SessionStore {
  private readonly open = new Map<string, { caller: Caller; close(): void }>();

  constructor(
    private readonly lifeSeconds: number,
    private readonly clock: Clock,
  ) {}

  get size(): number {
    return this.open.size;
  }

  find(c: HubContext): Caller | undefined {
    return this.entryOf(c)?.caller;
  }

  /** The session also ends when `who.ended` aborts, that is, when the token that it was exchanged for is revoked. */
  start(who: Omit<Caller, 'ended'> & Partial<Caller>, c: HubContext): Caller {
    this.entryOf(c)?.close();
    const own = [...this.open.values()].filter(({ caller }) => caller.id === who.id);
    if (own.length >= LIMITS.sessionsPerCaller) own[0]?.close();

    const [secret, life, lifeMs] = [randomSecret(), credentialLifetime(), this.lifeSeconds * 1000];
    const close = (): void => {
      cancel();
      who.ended?.removeEventListener('abort', close);
      this.open.delete(keyOf(secret));
      life.abort();
    };
    const cancel = this.clock.after(lifeMs, close);
    who.ended?.addEventListener('abort', close);
    const end = (signOut: HubContext): void => {
      close();
      COOKIE.clear(signOut);
    };
    const session = { csrfToken: randomSecret(), expiresAt: this.clock.now() + lifeMs, end };
    const caller = { ...who, ended: life.signal, session };
    this.open.set(keyOf(secret), { caller, close });
    COOKIE.set(c, secret, this.lifeSeconds);
    return caller;
  }

  endAll(): void {
    for (const { close } of this.open.values()) close();
  }

  private entryOf(c: HubContext): { caller: Caller; close(): void } | undefined {
    const secret = COOKIE.read(c);
    return secret === undefined ? undefined : this.open.get(keyOf(secret));
  }
}
