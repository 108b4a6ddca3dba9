import { systemClock as clock } from '../../lib/runtime/clock';
import { KubeError } from '../../lib/runtime/kube/error';
import { type Next, WorkQueue } from '../../lib/runtime/queue';
import { recordedLog } from '../support/recorded-log';

const pass = (ms = 0) => jest.advanceTimersByTimeAsync(ms);

function queueOf(
  work: (key: string, run: number) => unknown = () => {},
  { workers = 1, start = true, limiter }: any = {},
) {
  const runs: string[] = [];
  const { log, lines } = recordedLog();
  const reconcile = async (key: string) => {
    runs.push(`${key}@${clock.monotonic()}`);
    return ((await work(key, runs.length)) ?? { on: 'change' }) as Next;
  };
  const queue = new WorkQueue({ name: 'test', workers, limiter, reconcile }, { log, clock });
  if (start) queue.start();
  return { queue, runs, lines, times: () => runs.map((run) => Number(run.split('@')[1])) };
}

beforeEach(() => {
  jest.useFakeTimers();
  jest.spyOn(Math, 'random').mockReturnValue(0);
});
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

test('keys collect until the queue starts, without duplicates', async () => {
  const { queue, runs } = queueOf(undefined, { start: false });
  for (const key of 'abab') queue.add(key);
  await pass(10);
  expect([runs, queue.depth]).toEqual([[], 2]);
  queue.start();
  await pass();
  expect(runs).toEqual(['a@10', 'b@10']);
});

test('a key added during its run runs once more, afterwards, even with a worker free', async () => {
  const { queue, runs } = queueOf(() => clock.sleep(100), { workers: 2 });
  queue.add('a');
  await pass(10);
  queue.add('a');
  queue.add('a');
  await pass(1000);
  expect(runs).toEqual(['a@0', 'a@100']);
});

test('no more keys run at once than there are workers', async () => {
  const { queue, runs } = queueOf(() => clock.sleep(100), { workers: 2 });
  for (const key of 'abc') queue.add(key);
  await pass(1000);
  expect(runs).toEqual(['a@0', 'b@0', 'c@100']);
});

test('an urgent key goes first, also when it was already waiting', async () => {
  const { queue, runs } = queueOf();
  for (const key of 'abc') queue.add(key);
  queue.add('c', { urgent: true });
  queue.add('c');
  await pass();
  expect(runs).toEqual(['c@0', 'a@0', 'b@0']);
});

test('endless urgent work starves neither other keys nor the event loop', async () => {
  const { queue, runs } = queueOf((key, run) => void (key === 'hot' && run < 500 && queue.add(key, { urgent: true })));
  let runsBeforeYield = 0;
  setImmediate(() => {
    runsBeforeYield = runs.length;
  });
  queue.add('cold');
  queue.add('hot', { urgent: true });
  await pass(100);
  expect(runs.indexOf('cold@0')).toBe(8);
  expect(runs).toHaveLength(500);
  expect(runsBeforeYield).toBeLessThan(100);
});

test('the shortest of several delays is kept, and an earlier run does not cancel it', async () => {
  const { queue, runs } = queueOf();
  for (const delayMs of [500, 200, 900, 0]) queue.add('a', { delayMs });
  await pass(5000);
  expect(runs).toEqual(['a@0', 'a@200']);
});

test("a timer longer than Node's longest does not fire early", async () => {
  const afterMs = 40 * 86_400_000;
  const { queue, times } = queueOf(() => ({ on: 'timer', afterMs }));
  queue.add('a');
  await pass(afterMs + 1000);
  expect(times()).toEqual([0, afterMs]);
});

test('the backoff doubles up to a minute, delays no other key, and resets on success', async () => {
  let broken = true;
  const { queue, runs, times, lines } = queueOf((key) => {
    if (broken && key === 'a') throw new Error('boom');
  });
  queue.add('a');
  await pass(300_000);
  const waits = times().flatMap((at, i, all) => (i ? at - all[i - 1]! : []));
  expect(waits).toEqual([100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 51_200, 60_000, 60_000, 60_000]);
  expect(lines[0]).toMatchObject({ level: 'ERROR', msg: 'Reconcile failed', logger: 'test', key: 'a', error: 'boom' });

  queue.add('b');
  await pass();
  expect([runs.at(-1), queue.failing]).toEqual(['b@300000', 1]);
  broken = false;
  await pass(100_000);
  expect(queue.failing).toBe(0);
  broken = true;
  queue.add('a');
  await pass(100);
  expect(runs.slice(-2)).toEqual(['a@400000', 'a@400100']);
});

test('a conflict is retried quickly, and is logged as an error only if it persists', async () => {
  const { queue, times, lines } = queueOf(() => Promise.reject(new KubeError({ code: 409, message: 'modified' })));
  queue.add('a');
  await pass(2000);
  expect(times().slice(0, 3)).toEqual([0, 10, 30]);
  expect(lines).toEqual([]);
  await pass(1000);
  expect(lines).toMatchObject([{ level: 'ERROR', error: 'modified' }]);
});

test('stopping waits for the running reconcile, and leaves no timer', async () => {
  const { queue, runs } = queueOf(() => clock.sleep(100).then(() => ({ on: 'timer', afterMs: 5 })));
  for (const key of 'ab') queue.add(key);
  queue.add('c', { delayMs: 60_000 });
  await pass(10);
  const stoppedAt = queue.stop().then(() => clock.monotonic());
  await pass(1000);
  expect([await stoppedAt, runs, jest.getTimerCount()]).toEqual([100, ['a@0'], 0]);
});

test('a low concurrency limit delays ordinary keys, and leaves workers for urgent ones', async () => {
  const limiter = { limit: 1 };
  const { queue, runs } = queueOf(() => clock.sleep(100), { workers: 3, limiter });
  for (const key of 'abcd') queue.add(key);
  await pass(10);
  queue.add('urgent', { urgent: true });
  await pass(140);
  limiter.limit = Infinity;
  await pass(100);
  expect(runs).toEqual(['a@0', 'urgent@10', 'b@100', 'c@200', 'd@200']);
});
