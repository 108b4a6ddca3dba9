import { AdaptiveLimiter } from '../../lib/runtime/adaptive-limiter';
import { systemClock as clock } from '../../lib/runtime/clock';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** The limit after many writes, whose latency depends on how many are in flight. */
function settledLimit(latencyMs: (limit: number) => number) {
  const limiter = new AdaptiveLimiter(clock);
  limiter.throttleBulkWork();
  limiter.observe('POST pods', latencyMs(1));
  for (let write = 0; write < 3000; write++) limiter.observe('POST pods', latencyMs(limiter.limit));
  return limiter.limit;
}

test.each([
  { server: 'works on one write at a time', latencyMs: (limit: number) => 8 * limit, least: 1, most: 3 },
  { server: 'works on eight at a time', latencyMs: (limit: number) => Math.max(8, limit), least: 8, most: 19 },
  { server: 'is far away, but not busy', latencyMs: () => 80, least: 32, most: 32 },
  {
    server: 'is slow, and slower with each concurrent write',
    latencyMs: (limit: number) => 200 * limit,
    least: 10,
    most: 10,
  },
])('the limit suits an API server that $server', ({ latencyMs, least, most }) => {
  expect(settledLimit(latencyMs)).toBeGreaterThanOrEqual(least);
  expect(settledLimit(latencyMs)).toBeLessThanOrEqual(most);
});

test('jobs are limited only after an urgent change, and a failed job frees its place', async () => {
  const limiter = new AdaptiveLimiter(clock);
  for (const ms of [5, ...Array(30).fill(100)]) limiter.observe('POST pods', ms);
  const starts = async () => {
    const began = clock.monotonic();
    const times: number[] = [];
    const job = async () => {
      times.push(clock.monotonic() - began);
      await clock.sleep(3000);
      throw new Error('refused');
    };
    const ended = Promise.allSettled([1, 2, 3, 4].map(() => limiter.run(job)));
    await jest.advanceTimersByTimeAsync(20_000);
    expect((await ended).map(({ status }) => status)).toEqual(Array(4).fill('rejected'));
    return times;
  };
  expect(await starts()).toEqual([0, 0, 0, 0]);
  limiter.throttleBulkWork();
  expect(await starts()).toEqual([0, 3000, 6000, 6000]);
});
