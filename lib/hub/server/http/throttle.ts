import type { Clock } from '../../../runtime/clock';
import { type Rate, TokenBucket } from '../../../runtime/token-bucket';
import { BoundedMap } from '../../../support/bounded-map';
import { Rejection } from './rejection';

const MOST_TRACKED = 10_000;

/** A rate for each caller or address. */
export class Throttle {
  private readonly buckets = new BoundedMap<TokenBucket>(MOST_TRACKED);

  constructor(
    private readonly what: string,
    private readonly rate: Rate,
    private readonly clock: Clock,
  ) {}

  take(who: string): void {
    if (this.buckets.obtain(who, () => new TokenBucket(this.rate, this.clock)).take()) return;
    throw new Rejection(
      'RateLimited',
      `over ${this.rate.perSecond} ${this.what} a second; wait a second and try again`,
    );
  }
}
