import type { Clock } from '../../../runtime/clock';
import { digestOf } from '../access/secrets';
import { LIMITS } from '../limits';
import { Recent } from '../recent';
import { Rejection } from './rejection';

interface First {
  readonly request: Buffer;
  readonly answer: Promise<unknown>;
  readonly atMs: number;
}

const MOST_CALLERS = 1000;

/** Gives a repeated request the answer of its first, so that a client may retry when it has heard nothing. */
export class Idempotency {
  private readonly callers = new Recent<Recent<First>>(MOST_CALLERS);

  constructor(private readonly clock: Clock) {}

  once(
    caller: string,
    key: string,
    request: unknown,
    run: () => Promise<unknown>,
  ): { answer: Promise<unknown>; replayed: boolean } {
    if (!/^[ -~]{1,255}$/.test(key)) {
      throw new Rejection('Invalid', 'Idempotency-Key: must be 1 to 255 ASCII characters, such as a UUID');
    }
    const keys = this.callers.obtain(caller, () => new Recent(LIMITS.idempotencyKeysPerCaller));
    const [digest, atMs] = [digestOf(JSON.stringify(request)), this.clock.monotonic()];
    const first = keys.get(key);
    if (first && atMs - first.atMs < LIMITS.idempotencyMs) {
      if (first.request.equals(digest)) return { answer: first.answer, replayed: true };
      throw new Rejection('KeyReused', 'Idempotency-Key: was used for another request; make a new key for each');
    }
    keys.delete(key);
    const { answer } = keys.obtain(key, () => ({ request: digest, answer: run(), atMs }));
    answer.catch((error: unknown) => {
      // Any other refusal means that nothing was done, so the key is good for another try.
      if (error instanceof Rejection && error.code !== 'Unknown') keys.delete(key);
    });
    return { answer, replayed: false };
  }
}
