import { SSEStreamingApi } from 'hono/streaming';
import { EventStream } from '../../../lib/hub/server/http/event-stream';
import { LIMITS } from '../../../lib/hub/server/limits';
import { systemClock } from '../../../lib/runtime/clock';

beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick'] }));
afterEach(() => jest.useRealTimers());

test('waits for a slow client, and disconnects one that has stopped reading', async () => {
  const { writable, readable } = new TransformStream();
  const sse = new SSEStreamingApi(writable, readable);
  const client = sse.responseReadable.getReader();
  const disconnect = jest.fn(() => sse.abort());
  const stream = new EventStream(sse, disconnect, systemClock);
  await stream.send('fills the buffer', {});
  const slow = stream.send('changes', {});
  await jest.advanceTimersByTimeAsync(LIMITS.heartbeatMs - 1);
  expect(stream.backlogBytes).toBe(2);
  await client.read();
  await slow;
  expect(stream.backlogBytes).toBe(0);

  const stopped = stream.send('changes', {});
  await jest.advanceTimersByTimeAsync(LIMITS.writeTimeoutMs - 1);
  expect(disconnect).not.toHaveBeenCalled();
  await jest.advanceTimersByTimeAsync(1);
  await stopped;
  expect(stream.closed.aborted).toBe(true);
  expect(jest.getTimerCount()).toBe(0);
});
