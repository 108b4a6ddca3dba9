import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Clock } from '../../../runtime/clock';
import { Cookie } from '../http/headers';
import { LIMITS } from '../limits';
import type { Caller, Visit } from './access';
import { digestOf, lifetime, randomSecret } from './secrets';

// The page itself needs no session, so the cookie is not missed on the way back from the provider, and may be Strict.
const COOKIE = new Cookie('__Host-shardkit-session', 'Secure; SameSite=Strict; Path=/');

const keyOf = (secret: string): string => digestOf(secret).toString('hex');

/** Who is signed in. They are kept in memory, so that signing out ends a session for good. */
export class Sessions {
  private readonly open = new Map<string, { caller: Caller; close(): void }>();

  constructor(
    private readonly lifeSeconds: number,
    private readonly clock: Clock,
  ) {}

  get size(): number {
    return this.open.size;
  }

  find(request: IncomingMessage): Caller | undefined {
    return this.entryOf(request)?.caller;
  }

  /** It also ends with `who.ended`, the token that it was exchanged for. */
  start(who: Omit<Caller, 'ended'> & Partial<Caller>, { request, response }: Visit): Caller {
    this.entryOf(request)?.close();
    const own = [...this.open.values()].filter(({ caller }) => caller.id === who.id);
    if (own.length >= LIMITS.sessionsPerCaller) own[0]!.close();

    const [secret, life, lifeMs] = [randomSecret(), lifetime(), this.lifeSeconds * 1000];
    const close = (): void => {
      cancel();
      who.ended?.removeEventListener('abort', close);
      this.open.delete(keyOf(secret));
      life.abort();
    };
    const cancel = this.clock.after(lifeMs, close);
    who.ended?.addEventListener('abort', close);
    const end = (answer: ServerResponse): void => {
      close();
      COOKIE.clear(answer);
    };
    const session = { csrfToken: randomSecret(), expiresAt: this.clock.now() + lifeMs, end };
    const caller = { ...who, ended: life.signal, session };
    this.open.set(keyOf(secret), { caller, close });
    COOKIE.set(response, secret, this.lifeSeconds);
    return caller;
  }

  endAll(): void {
    for (const { close } of this.open.values()) close();
  }

  private entryOf(request: IncomingMessage): { caller: Caller; close(): void } | undefined {
    const secret = COOKIE.read(request);
    return secret === undefined ? undefined : this.open.get(keyOf(secret));
  }
}
