import type { Clock } from '../../../runtime/clock';
import { digestOf } from '../access/secrets';
import { LIMITS } from '../limits';
import { BoundedMap } from '../../../support/bounded-map';
import { Rejection } from './rejection';

interface First {
  readonly request: Buffer;
  /** Absent once it has made room for later ones. */
  answer: Promise<unknown> | undefined;
  bytes: number;
  readonly atMs: number;
}

const MOST_CALLERS = 1000;

/** Gives a repeated request the answer of its first, so that a client may retry when it has heard nothing. */
export class Idempotency {
  private readonly callers = new BoundedMap<BoundedMap<First>>(MOST_CALLERS);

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
    const keys = this.callers.obtain(caller, () => new BoundedMap(LIMITS.idempotencyKeysPerCaller));
    const [digest, atMs] = [digestOf(JSON.stringify(request)), this.clock.monotonic()];
    const first = keys.get(key);
    if (first && atMs - first.atMs < LIMITS.idempotencyMs) {
      if (first.request.equals(digest)) return { answer: first.answer ?? Promise.reject(letGo()), replayed: true };
      throw new Rejection('KeyReused', 'Idempotency-Key: was used for another request; make a new key for each');
    }
    keys.delete(key);
    const answer = run();
    const entry = keys.obtain(key, () => ({ request: digest, answer, bytes: 0, atMs }));
    answer.then(
      (value) => {
        entry.bytes = JSON.stringify(value ?? null).length;
        makeRoom(keys);
      },
      (error: unknown) => {
        // Any other refusal means that nothing was done, so the key is good for another try.
        if (error instanceof Rejection && error.code !== 'Unknown') keys.delete(key);
      },
    );
    return { answer, replayed: false };
  }
}

/** The answer for many servers is large, so a limit on keys alone would let one caller fill the hub's memory. */
function makeRoom(keys: BoundedMap<First>): void {
  let bytes = 0;
  for (const [, first] of [...keys].reverse()) {
    bytes += first.bytes;
    if (first.bytes > 0 && bytes > LIMITS.idempotencyBytesPerCaller) [first.answer, first.bytes] = [undefined, 0];
  }
}

function letGo(): Rejection {
  return new Rejection(
    'Unknown',
    'Idempotency-Key: this request was carried out, and its answer is no longer kept; look at what it changed',
  );
}
