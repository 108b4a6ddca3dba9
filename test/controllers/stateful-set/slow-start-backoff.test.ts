import { SlowStartBackoff } from '../../../lib/controllers/stateful-set/slow-start-backoff';

const jobs = Array.from({ length: 100 }, (_, ordinal) => ({ ordinal }));

async function attempt(backoff: SlowStartBackoff, nowMs: number, fails: (ordinal: number) => boolean, due = jobs) {
  const seen = { tried: [] as number[], widest: 0 };
  let active = 0;
  await backoff.attempt(due, { nowMs, limit: 100 }, async ({ ordinal }) => {
    seen.tried.push(ordinal);
    seen.widest = Math.max(seen.widest, ++active);
    await new Promise(setImmediate);
    active--;
    return fails(ordinal) ? { state: 'stalled', reason: 'No', message: String(ordinal) } : undefined;
  });
  return seen;
}

test('jobs that succeed run concurrently', async () => {
  const { tried, widest } = await attempt(new SlowStartBackoff(), 0, () => false);
  expect([tried.length, widest]).toEqual([100, 24]);
});

test('when all fail, three are tried, at longer and longer intervals, and the cause stays the same', async () => {
  const backoff = new SlowStartBackoff();
  expect((await attempt(backoff, 0, () => true)).tried).toEqual([0, 1, 2]);
  expect((await attempt(backoff, 249, () => true)).tried).toEqual([]);
  expect((await attempt(backoff, 250, () => true)).tried).toEqual([3, 4, 5]);
  expect([backoff.nextTryMs, backoff.cause?.message]).toEqual([750, '0']);
  expect((await attempt(backoff, 750, () => false)).tried).toHaveLength(100);
  expect([backoff.nextTryMs, backoff.cause]).toEqual([undefined, undefined]);
});

test('one failing ordinal does not delay the others, in this pass or the next', async () => {
  const backoff = new SlowStartBackoff();
  expect((await attempt(backoff, 0, (ordinal) => ordinal === 0)).tried).toHaveLength(100);
  expect((await attempt(backoff, 1, () => false, jobs.slice(0, 2))).tried).toEqual([1]);
});
