import { Writable } from 'node:stream';
import { EventStream } from '../../../lib/hub/server/http/event-stream';
import { LIMITS } from '../../../lib/hub/server/limits';
import { systemClock } from '../../../lib/runtime/clock';

beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick'] }));
afterEach(() => jest.useRealTimers());

test('a slow reader is waited for, and one that has stopped is cut off', async () => {
  let take = () => {};
  const response = new Writable({ highWaterMark: 1, write: (_chunk, _encoding, done) => void (take = done) });
  const stream = new EventStream(Object.assign(response, { writeHead() {}, flushHeaders() {} }) as any, systemClock);
  const slow = stream.send('changes', {});
  jest.advanceTimersByTime(LIMITS.heartbeatMs - 1);
  take();
  await slow;

  const stopped = stream.send('changes', {});
  jest.advanceTimersByTime(LIMITS.stalledMs - 1);
  expect(response.destroyed).toBe(false);
  jest.advanceTimersByTime(1);
  await stopped;
  expect([stream.closed.aborted, jest.getTimerCount()]).toEqual([true, 0]);
});
