import { Nodes, Pods } from '../../lib/api/kubernetes/resources';
import { systemClock as clock } from '../../lib/runtime/clock';
import { EventSink } from '../../lib/runtime/events';
import { KubeError } from '../../lib/runtime/kube/error';
import { silentLogger } from '../../lib/runtime/log';

const pass = (ms = 0) => jest.advanceTimersByTimeAsync(ms);
const pod = (name: string) => ({ metadata: { namespace: 'games', name, uid: name } });

function sinkOf({ expired = false } = {}) {
  const writes: any[] = [];
  const kube: any = {
    served: (resource: object) => resource,
    create: async (_: unknown, event: object) => writes.push({ verb: 'create', ...event }),
    patch: async (_: unknown, _ref: unknown, patch: object) => {
      if (expired) throw new KubeError({ code: 404 });
      writes.push({ verb: 'patch', ...patch });
    },
  };
  const sink = new EventSink({ kube, clock, log: silentLogger });
  return { sink, events: sink.recorder('test'), writes };
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test.each([
  { expired: false, verb: 'patch' },
  { expired: true, verb: 'create' },
])('repeats are written with one $verb every 30 seconds when expired is $expired', async ({ expired, verb }) => {
  const { events, writes } = sinkOf({ expired });
  for (let i = 0; i < 20; i++) {
    events.warning(Pods, pod('a'), 'Stuck', 'no room');
    await pass(1000);
  }
  expect(writes).toMatchObject([{ verb: 'create', count: 1 }]);
  await pass(600_000);
  expect(writes).toMatchObject([{ count: 1 }, { verb, count: 20 }]);
});

test('a flush writes the pending repeats', async () => {
  const { sink, events, writes } = sinkOf();
  for (let i = 0; i < 2; i++) events.normal(Pods, pod('a'), 'Scaled', 'to 3');
  await sink.flush();
  expect([writes.at(-1).count, jest.getTimerCount()]).toEqual([2, 0]);
});

test('a flood on one object, or of Normal events, leaves room for a warning', async () => {
  const { events, writes } = sinkOf();
  for (let i = 0; i < 1000; i++) events.warning(Pods, pod('noisy'), 'Stuck', `try ${i}`);
  for (let i = 0; i < 1000; i++) events.normal(Pods, pod(`p${i}`), 'Started', 'started');
  events.warning(Pods, pod('quiet'), 'Stuck', 'no room');
  await pass();
  expect([writes.length, writes.at(-1).involvedObject.name]).toEqual([25 + 200 + 1, 'quiet']);
});

test('a long name or message is truncated to what the API server accepts', async () => {
  const { events, writes } = sinkOf();
  events.warning(Nodes, { metadata: { name: 'n.'.repeat(126) + 'n' } }, 'Long', 'x'.repeat(5000));
  await pass();
  expect(writes[0].metadata).toEqual({ namespace: 'default', name: expect.stringMatching(/^(n\.){100}[0-9a-f]+$/) });
  expect(writes[0].message).toHaveLength(1024);
});
