import { Reporter } from '../../../lib/hub/agent/reporter';
import { type Handlers, type Mandate, Session } from '../../../lib/hub/agent/session';
import { linesOf } from '../../../lib/hub/agent/logs';
import { AgentClock, agentMessage, type LinkListener, LONGEST_LOG_LINE } from '../../../lib/hub/protocol';
import { systemClock } from '../../../lib/runtime/clock';
import { silentLogger } from '../../../lib/runtime/log';
import { serverView } from '../../support/hub/views';

jest.useFakeTimers();
const context = { clock: systemClock, log: silentLogger };
const command = { type: 'backUp', namespace: 'games', server: 'arena-0' };

function open(handlers: Partial<Handlers> = {}) {
  const [sent, mandates]: [any[], Mandate[]] = [[], []];
  let listener!: LinkListener;
  const link = {
    send: async (message: unknown) => void sent.push(message),
    listen: (given: LinkListener) => (listener = given),
    close() {},
  };
  const pending = () => new Promise(() => {});
  const defaults: Handlers = {
    command: (_, mandate) => (mandates.push(mandate), pending()),
    query: pending,
    trouble: () => undefined,
  };
  const session = new Session(link, { ...defaults, ...handlers }, context);
  const order = (id: number, notAfterMs = 1e15) =>
    listener.message({ type: 'command', id, actor: 'ada', notAfterMs, command });
  return { session, sent, mandates, listener, order };
}

test('an id that does not rise is ignored', () => {
  const { order, mandates } = open();
  for (const id of [1, 1, 5, 3, 5, 6]) order(id);
  expect(mandates).toHaveLength(3);
});

test('a command dies at its deadline, ten seconds after it came whatever the hub says, and with its link', () => {
  const { order, mandates, listener } = open();
  const live = () => mandates.map((mandate) => mandate.isLive());
  order(1, performance.now() + 1000);
  order(2);
  jest.advanceTimersByTime(1001);
  expect(live()).toEqual([false, true]);
  jest.advanceTimersByTime(9000);
  order(3);
  expect(live()).toEqual([false, false, true]);
  listener.closed('lost');
  expect(live()).toEqual([false, false, false]);
});

test.each([0, 4000, 60_000])("a heartbeat that took %i ms never lengthens a command's life", (delayMs) => {
  let hubMs = 5e9;
  const agentMs = () => hubMs - 4e9;
  const clock = new AgentClock(() => hubMs);
  const reading = agentMs();
  hubMs += delayMs;
  clock.heard(reading);
  hubMs += 2000;
  expect(clock.deadline()).toBe(agentMs() + 10_000 - delayMs);
});

test('a flood of commands is refused past the limit', () => {
  const { order, mandates, sent } = open();
  for (let id = 0; id < 300; id++) order(id);
  expect([mandates.length, sent.length, sent[0].error.code]).toEqual([256, 44, 'Exhausted']);
});

test('a query ends when it is cancelled, and the rest when the hub goes silent', async () => {
  const signals: AbortSignal[] = [];
  const { session, listener } = open({ query: (_, { signal }) => (signals.push(signal), new Promise(() => {})) });
  for (const id of [1, 2]) listener.message({ type: 'query', id, query: { ...command, type: 'logs' } });
  listener.message({ type: 'cancel', id: 1 });
  void session.keepAlive();
  await jest.advanceTimersByTimeAsync(15_000);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
  await jest.advanceTimersByTimeAsync(3000);
  expect([session.closed.reason, signals[1]!.aborted]).toEqual(['the hub has gone silent', true]);
});

test('behind a slow link only the latest state is sent, in pieces that a hub accepts, less what it would refuse', async () => {
  const views = new Map(Array.from({ length: 1200 }, (_, id) => [`games/arena-${id}`, serverView(`arena-${id}`)]));
  views.set('games/odd-0', serverView('odd-0', { restarts: -1 }));
  const source = {
    keys: (kind: string) => (kind === 'servers' ? [...views.keys()] : []),
    view: (_: string, key: string) => views.get(key),
  };
  const sent: any[] = [];
  const reporter = new Reporter(
    source,
    (message) => (sent.push(agentMessage.parse(message)), systemClock.sleep(1000)),
    context,
  );
  const stop = new AbortController();
  const running = reporter.run(stop.signal);
  await jest.advanceTimersByTimeAsync(3500);
  expect(sent.splice(0).map(({ type, servers }) => servers?.put.length ?? type)).toEqual([500, 500, 200, 'synced']);

  for (const players of [1, 2, 3]) {
    views.set('games/arena-0', serverView('arena-0', { players }));
    reporter.touch('servers', 'games/arena-0');
  }
  views.delete('games/arena-1');
  for (const name of ['arena-1', 'arena-2', 'never-0']) reporter.touch('servers', `games/${name}`);
  await jest.advanceTimersByTimeAsync(5000);
  expect(sent).toMatchObject([{ servers: { put: [{ name: 'arena-0', players: 3 }], gone: ['games/arena-1'] } }]);
  stop.abort();
  await running;
});

test('log lines survive any cut into chunks, and an endless one is shortened', async () => {
  async function* chunks() {
    yield* ['one\r', '\n\ntw', 'o\n', ...Array(50).fill('x'.repeat(5000)), '\nlast'];
  }
  const lines = [];
  for await (const batch of linesOf(chunks())) lines.push(...batch);
  expect(lines).toEqual(['one', '', 'two', 'x'.repeat(LONGEST_LOG_LINE), 'last']);
});
