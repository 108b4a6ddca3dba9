import { type Clock, systemClock } from '../../lib/runtime/clock';
import { KubeError } from '../../lib/runtime/kube/error';
import { LeaderElection } from '../../lib/runtime/lease';
import { silentLogger } from '../../lib/runtime/log';

const pass = (ms = 0) => jest.advanceTimersByTimeAsync(ms);
const timing = { durationMs: 15_000, renewDeadlineMs: 10_000, retryMs: 2000 };

// Only timing is tested here, on one compare-and-swap cell. test/runtime/failover.cluster.test.ts uses a real API server.
let stored: any;
let version = 0;

function swap({ metadata, spec }: any) {
  if (metadata.resourceVersion !== stored?.metadata.resourceVersion) throw new KubeError({ code: stored ? 409 : 404 });
  stored = { metadata: { resourceVersion: String(++version) }, spec };
  return stored;
}

function replica(identity: string, clock: Clock = systemClock) {
  const stop = new AbortController();
  const state = { link: 'up' as 'up' | 'down' | 'answers lost', answerMs: 0, end: '', ledAt: NaN };
  const call = async (action: () => unknown): Promise<any> => {
    const result = state.link === 'down' ? undefined : action();
    if (state.link !== 'up') throw new KubeError({ reason: 'Unreachable' });
    if (state.answerMs) await clock.sleep(state.answerMs);
    return result;
  };
  const write = (_: unknown, lease: unknown) => call(() => swap(lease));
  const kube = { get: () => call(() => stored), create: write, replace: write };
  const election = new LeaderElection({ lease: { name: 'lease' }, identity, timing, kube, clock, log: silentLogger });
  void election.acquire(stop.signal).then(async () => {
    state.ledAt = systemClock.monotonic();
    state.end = await election.renewUntilLost(stop.signal);
  });
  return Object.assign(state, { election, stop });
}

async function pair(clockOfStandby?: Clock) {
  const leader = replica('a');
  await pass();
  return { leader, standby: replica('b', clockOfStandby) };
}

beforeEach(() => {
  stored = undefined;
  jest.useFakeTimers();
  jest.spyOn(Math, 'random').mockReturnValue(0);
});
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

test('a leader that renews keeps the lease, even from a standby whose clock is an hour ahead', async () => {
  const { leader, standby } = await pair({ ...systemClock, now: () => Date.now() + 3_600_000 });
  await pass(120_000);
  expect([leader.election.leading, standby.election.leading]).toEqual([true, false]);
  expect(stored.spec).toMatchObject({ holderIdentity: 'a', leaseDurationSeconds: 15, leaseTransitions: 0 });
});

test('a leader that cannot reach the API server stops at the renew deadline, and the standby starts after the duration', async () => {
  const { leader, standby } = await pair();
  await pass(2000);
  leader.link = 'down';
  await pass(9999);
  expect(leader.election.leading).toBe(true);
  await pass(1);
  expect([leader.election.leading, leader.end, standby.election.leading]).toEqual([false, 'lost', false]);
  await pass(10_000);
  expect(standby.ledAt).toBe(18_000);
  expect(stored.spec).toMatchObject({ holderIdentity: 'b', leaseTransitions: 1 });
});

test('the deadline counts from when a renewal was sent, not from its response', async () => {
  const { leader } = await pair();
  leader.answerMs = 4000;
  await pass(6000);
  leader.link = 'down';
  await pass(6000);
  expect(leader.election.leading).toBe(false);
});

test.each(['down', 'answers lost'] as const)('a leader keeps the lease through a short outage (%s)', async (link) => {
  const { leader } = await pair();
  leader.link = link;
  await pass(7000);
  leader.link = 'up';
  await pass(60_000);
  expect([leader.election.leading, leader.end]).toEqual([true, '']);
});

test.each(['monotonic', 'now'] as const)(
  'a leader stops as soon as it resumes from a freeze that only %s() shows',
  async (reading) => {
    let frozenMs = 0;
    const leader = replica('a', { ...systemClock, [reading]: () => systemClock[reading]() + frozenMs });
    await pass();
    frozenMs = 10_000;
    expect(leader.election.leading).toBe(false);
    // Nobody took the lease meanwhile.
    await pass(2000);
    expect(leader.election.leading).toBe(true);
  },
);

test('a leader that finds another holder gives up at its next renewal', async () => {
  const leader = replica('a');
  await pass();
  swap({ ...stored, spec: { holderIdentity: 'other' } });
  await pass(2000);
  expect([leader.election.leading, leader.end, stored.spec.holderIdentity]).toEqual([false, 'lost', 'other']);
});

test('deleting the lease does not make two leaders', async () => {
  const { leader, standby } = await pair();
  await pass(1000);
  [stored, leader.link] = [undefined, 'down'];
  await pass(4000);
  leader.link = 'up';
  await pass(60_000);
  expect([leader.election.leading, standby.ledAt]).toEqual([true, NaN]);
});

test('a released lease is acquired at the next attempt', async () => {
  const { leader, standby } = await pair();
  await pass(500);
  leader.stop.abort();
  await leader.election.release();
  await pass(1500);
  expect([leader.election.leading, standby.ledAt]).toEqual([false, 2000]);
});
