import type { Clock } from '../../../runtime/clock';
import { BoundedMap } from '../../../support/bounded-map';
import { digestOf } from '../auth/secrets';
import { LIMITS } from '../limits';
import { HttpError } from './http-error';

interface CachedResult {
  readonly requestDigest: Buffer;
  /** Undefined once it has been evicted. */
  result: Promise<unknown> | undefined;
  bytes: number;
  readonly atMs: number;
}

const MAX_CALLERS = 1000;

/** Replays the first result for a repeated Idempotency-Key, so that a client can safely retry after a timeout. */
export class IdempotencyCache {
  private readonly callers = new BoundedMap<BoundedMap<CachedResult>>(MAX_CALLERS);

  constructor(private readonly clock: Clock) {}

  once(
    caller: string,
    key: string,
    request: unknown,
    run: () => Promise<unknown>,
  ): { result: Promise<unknown>; replayed: boolean } {
    if (!/^[ -~]{1,255}$/.test(key)) {
      throw new HttpError('Invalid', 'Idempotency-Key: must be 1 to 255 ASCII characters, such as a UUID');
    }
    const keys = this.callers.obtain(caller, () => new BoundedMap(LIMITS.idempotencyKeysPerCaller));
    const [digest, atMs] = [digestOf(JSON.stringify(request)), this.clock.monotonic()];
    const cached = keys.get(key);
    if (cached && atMs - cached.atMs < LIMITS.idempotencyMs) {
      if (cached.requestDigest.equals(digest))
        return { result: cached.result ?? Promise.reject(evictedError()), replayed: true };
      throw new HttpError('KeyReused', 'Idempotency-Key: was used for another request; make a new key for each');
    }
    keys.delete(key);
    const result = run();
    const entry = keys.obtain(key, () => ({ requestDigest: digest, result, bytes: 0, atMs }));
    result.then(
      (value) => {
        entry.bytes = JSON.stringify(value ?? null).length;
        evictOldResults(keys);
      },
      (error: unknown) => {
        // Any error but `Unknown` means that nothing was done, so the key may be used again.
        if (error instanceof HttpError && error.code !== 'Unknown') keys.delete(key);
      },
    );
    return { result, replayed: false };
  }
}

/** A bulk result is large, so a limit on keys alone would let one caller fill the hub's memory. */
function evictOldResults(keys: BoundedMap<CachedResult>): void {
  let bytes = 0;
  for (const [, cached] of [...keys].reverse()) {
    bytes += cached.bytes;
    if (cached.bytes > 0 && bytes > LIMITS.idempotencyBytesPerCaller) [cached.result, cached.bytes] = [undefined, 0];
  }
}

function evictedError(): HttpError {
  return new HttpError(
    'Unknown',
    'Idempotency-Key: this request was carried out, and its answer is no longer kept; look at what it changed',
  );
}
