import type { Clock } from '../../../runtime/clock';
import { type Rate, TokenBucket } from '../../../runtime/token-bucket';
import { BoundedMap } from '../../../support/bounded-map';
import { HttpError } from './http-error';

const MAX_TRACKED_KEYS = 10_000;

/** A token bucket for each caller or address. */
export class KeyedRateLimiter {
  private readonly buckets = new BoundedMap<TokenBucket>(MAX_TRACKED_KEYS);

  constructor(
    private readonly what: string,
    private readonly rate: Rate,
    private readonly clock: Clock,
  ) {}

  take(who: string): void {
    if (this.buckets.obtain(who, () => new TokenBucket(this.rate, this.clock)).take()) return;
    throw new HttpError(
      'RateLimited',
      `over ${this.rate.perSecond} ${this.what} a second; wait a second and try again`,
    );
  }
}
