import { systemClock as clock } from '../../lib/runtime/clock';
import { AdaptiveLimiter } from '../../lib/runtime/adaptive-limiter';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** The width after many writes, whose time depends on how many are under way. */
function settledWidth(latencyMs: (width: number) => number) {
  const limiter = new AdaptiveLimiter(clock);
  limiter.giveWay();
  limiter.observe('POST pods', latencyMs(1));
  for (let write = 0; write < 3000; write++) limiter.observe('POST pods', latencyMs(limiter.width));
  return limiter.width;
}

test.each([
  { server: 'works on one write at a time', latencyMs: (width: number) => 8 * width, least: 1, most: 3 },
  { server: 'works on eight at a time', latencyMs: (width: number) => Math.max(8, width), least: 8, most: 19 },
  { server: 'is far away, but not busy', latencyMs: () => 80, least: 32, most: 32 },
  { server: 'is slow, and slower for each', latencyMs: (width: number) => 200 * width, least: 10, most: 10 },
])('the width suits an API server that $server', ({ latencyMs, least, most }) => {
  expect(settledWidth(latencyMs)).toBeGreaterThanOrEqual(least);
  expect(settledWidth(latencyMs)).toBeLessThanOrEqual(most);
});

test('jobs take turns only while somebody is being given way to, and a failure gives its turn back', async () => {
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
  limiter.giveWay();
  expect(await starts()).toEqual([0, 3000, 6000, 6000]);
});
