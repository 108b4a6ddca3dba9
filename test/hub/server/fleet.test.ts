import fc from 'fast-check';
import { Permissions } from '../../../lib/hub/server/auth/permissions';
import { ChangeLog } from '../../../lib/hub/server/fleet/change-log';
import { FleetCache } from '../../../lib/hub/server/fleet/fleet-cache';
import { ListCache } from '../../../lib/hub/server/fleet/list-cache';
import { PlayerHistory } from '../../../lib/hub/server/fleet/player-history';
import { FleetWatch } from '../../../lib/hub/server/fleet/watch';
import { systemClock } from '../../../lib/runtime/clock';
import { serverView, setView } from '../../support/hub/views';

const everything = new Permissions([{ role: 'viewer', clusters: ['*'], namespaces: ['*'] }]);
const someOfIt = () =>
  new Permissions([
    { role: 'viewer', clusters: ['eu'], namespaces: ['games'] },
    { role: 'admin', clusters: ['us'], namespaces: ['*'] },
  ]);
const isSeen = ({ cluster, namespace }: any) => cluster === 'us' || namespace === 'games';
const keyOf = ({ cluster, namespace, name }: any) => `${cluster}/${namespace}/${name}`;

function fleetOf(changeLogBytes?: number) {
  const fleet = new FleetCache([{ name: 'eu' }, { name: 'us' }], systemClock, new ChangeLog(changeLogBytes));
  const apply = (cluster: string, kind: string, put: object[], gone: string[] = []) =>
    fleet.clusters.get(cluster)!.apply({ [kind]: { put, gone } });
  /** A simple reference model of what a list should contain. */
  const model = new Map<string, any>();
  const edit = ({ cluster, id, gone, ...own }: any) => {
    const view = serverView(`arena-${id}`, own);
    apply(cluster, 'servers', gone ? [] : [view], gone ? [`${view.namespace}/${view.name}`] : []);
    if (gone) model.delete(keyOf({ cluster, ...view }));
    else model.set(keyOf({ cluster, ...view }), { cluster, ...view });
  };
  return { fleet, lists: new ListCache(fleet), apply, edit, servers: () => [...model.values()] };
}

const edits = fc.array(
  fc.record({
    cluster: fc.constantFrom('eu', 'us'),
    namespace: fc.constantFrom('games', 'games-2'),
    id: fc.integer({ min: 7, max: 12 }),
    state: fc.constantFrom('Ready', 'Crash'),
    players: fc.option(fc.nat(2), { nil: undefined }),
    gone: fc.constantFrom(false, false, true),
  }),
  { maxLength: 40, size: 'max' },
);
const RUNS = { seed: 10, numRuns: 40 };

test('pages and totals agree with filtering and sorting everything, whatever changed in between', () => {
  const asked = fc.record({
    sort: fc.constantFrom(undefined, 'players'),
    order: fc.constantFrom('asc', 'desc'),
    state: fc.constantFrom(undefined, ['Ready']),
    limit: fc.integer({ min: 1, max: 5 }),
  });
  const property = fc.property(
    fc.array(edits, { minLength: 2, maxLength: 4 }),
    asked,
    fc.boolean(),
    (rounds, query, forgetful) => {
      const { lists, edit, servers } = fleetOf(forgetful ? 3000 : undefined);
      for (const round of rounds) {
        round.forEach(edit);
        const seen = servers().filter(isSeen);
        const value = ({ players = -1 }: any) => (query.sort ? players : 0);
        const expected = seen
          .filter(({ state }) => !query.state || state === 'Ready')
          .sort(
            (a, b) =>
              value(a) - value(b) ||
              a.cluster.localeCompare(b.cluster) ||
              a.namespace.length - b.namespace.length ||
              a.id - b.id,
          );
        if (query.order === 'desc') expected.reverse();
        const pages = [lists.page('servers', query, someOfIt())];
        while (pages.at(-1)!.next)
          pages.push(lists.page('servers', { ...query, cursor: pages.at(-1)!.next }, someOfIt()));
        expect(pages.flatMap(({ items }) => items)).toEqual(expected);
        expect(pages[0].total).toBe(expected.length);
        expect(lists.page('servers', { ...query, offset: 3 }, someOfIt()).items).toEqual(
          expected.slice(3, 3 + query.limit),
        );
        for (const { name, totals } of lists.clusters({}, someOfIt()).items) {
          const own = seen.filter(({ cluster }) => cluster === name);
          expect([totals.servers, totals.players, totals.states.Crash ?? 0]).toEqual([
            own.length,
            own.reduce((sum, { players = 0 }) => sum + players, 0),
            own.filter(({ state }) => state === 'Crash').length,
          ]);
        }
      }
    },
  );
  fc.assert(property, RUNS);
});

test.each([
  { order: 'asc', gone: 'arena-1', next: ['arena-2', 'arena-3'] },
  { order: 'desc', gone: 'arena-3', next: ['arena-2', 'arena-1'] },
] as const)('a cursor still works after its last server is removed, $order', ({ order, gone, next }) => {
  const { lists, apply } = fleetOf();
  apply(
    'eu',
    'servers',
    [0, 1, 2, 3, 4].map((id) => serverView(`arena-${id}`)),
  );
  const cursor = lists.page('servers', { order, limit: 2 }, everything).next;
  apply('eu', 'servers', [], [`games/${gone}`]);
  expect(lists.page('servers', { order, limit: 2, cursor }, everything).items.map(({ name }) => name)).toEqual(next);
  expect(() => lists.page('servers', { order, sort: 'node', cursor }, everything)).toThrow('query.cursor: must be');
});

test('a repeated list for the same role examines only the changed rows', () => {
  const { lists, apply } = fleetOf();
  apply(
    'eu',
    'servers',
    Array.from({ length: 2000 }, (_, id) => serverView(`arena-${id}`)),
  );
  const permissions = someOfIt();
  const query = { sort: 'players', order: 'desc', search: 'ARENA ready' } as const;
  lists.page('servers', query, permissions);
  const looked = jest.spyOn(Permissions.prototype, 'allows');
  apply('eu', 'servers', [serverView('arena-1500', { players: 9 })]);
  const page = lists.page('servers', query, someOfIt());
  expect([page.items[0].name, page.total, looked.mock.calls.length]).toEqual(['arena-1500', 2000, 2]);
  looked.mockRestore();
});

function reader(fleet: FleetCache, request: object, known: any[] = []) {
  const [over, view] = [new AbortController(), new Map(known.map((item) => [keyOf(item), item]))];
  const self = {
    view,
    events: [] as string[],
    held: Promise.resolve(),
    closed: over.signal,
    end: jest.fn((_why?: Error) => over.abort()),
    send(event: string, { servers }: any) {
      self.events.push(event);
      if (event === 'reset') view.clear();
      for (const key of servers?.gone ?? [])
        expect(isSeen({ cluster: key.split('/')[0], namespace: key.split('/')[1] })).toBe(true);
      for (const key of servers?.gone ?? []) view.delete(key);
      for (const item of servers?.put ?? []) view.set(keyOf(item), item);
      return self.held;
    },
  };
  const done = new FleetWatch(fleet, request, someOfIt()).run(self, { ...systemClock, sleep: async () => {} });
  return Object.assign(self, { done });
}
const settle = () => new Promise(setImmediate);

test("a watch converges to the same items as a list, from a snapshot or from a list's version", async () => {
  const property = fc.asyncProperty(edits, edits, edits, async (early, between, late) => {
    const { fleet, lists, edit, servers } = fleetOf();
    const filter = { state: ['Ready'] };
    early.forEach(edit);
    const { items, version } = lists.page('servers', filter, someOfIt());
    between.forEach(edit);
    const readers = [reader(fleet, filter), reader(fleet, { ...filter, since: version }, items)];
    for (const [index, one] of late.entries()) {
      edit(one);
      if (index % 3 === 0) await Promise.resolve();
    }
    await settle();
    const expected = servers().filter((server) => isSeen(server) && server.state === 'Ready');
    for (const { view } of readers) expect(view).toEqual(new Map(expected.map((item) => [keyOf(item), item])));
    expect(readers.map(({ events }) => events.includes('reset'))).toEqual([true, false]);
    await Promise.all(readers.map(({ end, done }) => (end(), done)));
  });
  await fc.assert(property, RUNS);
});

test('a watch that falls behind the change log is closed, and resuming it sends a new snapshot', async () => {
  const { fleet, edit } = fleetOf(3000);
  const [since, slow] = [fleet.changeLog.versionAt(), reader(fleet, {})];
  await settle();
  let release!: () => void;
  slow.held = new Promise((resolve) => {
    release = resolve;
  });
  for (let id = 0; id < 20; id++) await (edit({ cluster: 'us', id }), settle());
  release();
  await slow.done;
  expect(slow.end.mock.calls[0][0]!.message).toMatch(/too far behind/);
  for (const old of [since, new ChangeLog().versionAt(20)]) {
    const again = reader(fleet, { since: old });
    await settle();
    expect([again.events[0], again.view.size]).toEqual(['reset', 20]);
    again.end();
  }
});

test('history sums what the caller may see, has gaps while a cluster is stale, and keeps an hour', () => {
  const { fleet, apply } = fleetOf();
  const history = new PlayerHistory(fleet, systemClock);
  const eu = fleet.clusters.get('eu')!;
  const counted = (name: string, count: number, namespace = 'games') =>
    setView(name, { namespace, players: { count, capacity: 99, unknown: 0 } });
  const read = (filter: object, who = everything) => history.read(filter, who).points.map(({ players }) => players);
  eu.markLive();
  apply('eu', 'sets', [counted('arena', 3), counted('duel', 2), counted('lab', 40, 'private'), setView('uncounted')]);
  history.sample();
  eu.markStale('gone', 0);
  history.sample();
  eu.markLive();
  apply('eu', 'sets', [counted('arena', 7)]);
  expect([read({}), read({}, someOfIt()), read({ set: ['arena'] }), read({ set: ['uncounted'] })]).toEqual([
    [45, null, 49],
    [5, null, 9],
    [3, null, 7],
    [null, null, null],
  ]);
  for (let sample = 0; sample < 239; sample++) history.sample();
  expect(read({ set: ['arena'] })).toEqual([null, ...Array(240).fill(7)]);
});
