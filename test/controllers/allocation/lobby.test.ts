import fc from 'fast-check';
import { allocationOn } from '../../../lib/api/allocation';
import {
  freeSeatsOf,
  isOpenLobby,
  lobbyRequestProblem,
  roomAfter,
  undoPatch,
  withConfirmedJoin,
  withJoin,
  withoutExpiredJoins,
  withoutJoin,
} from '../../../lib/controllers/allocation/policy/lobby';
import { allocatePatch, expiryActionOf, patchedServer } from '../../../lib/controllers/allocation/policy/record';

const queried: any = { shardkit: { players: { exec: { command: ['count'] } } } };
const unreported: any = { shardkit: { counters: { players: { capacity: 8 } } } };

const withCount = (server: any, count: number | undefined) => ({
  ...server,
  status: { currentState: 'Ready', podStatus: { podIP: '10.0.0.1' }, shardkit: { players: { count, capacity: 8 } } },
});
const idle = withCount({ metadata: { name: 'hall-0' }, spec: { opsState: 'None' } }, 0);

function join(spec: any, server: any, request: any, id = 'a', nowMs = 0) {
  const isFirst = server.spec.opsState === 'None';
  const allocated = isFirst
    ? patchedServer(server, allocatePatch(server, request, { id: 'x', host: 'pod', template: undefined, nowMs }))
    : server;
  return withJoin(spec, allocated, request, { id, key: undefined, nowMs, isFirst });
}
const at = (spec: any, server: any, seconds: number) => withoutExpiredJoins(spec, server, seconds * 1000);

test('a party of three holds its seats until its players are counted, and no longer', () => {
  const promised = join(queried, idle, { seats: 3 });
  expect([0, 1, 3, 4].map((count) => freeSeatsOf(queried, withCount(promised, count)))).toEqual([5, 5, 5, 4]);
  const arrived = at(queried, withCount(promised, 3), 1);
  expect(freeSeatsOf(queried, withCount(arrived, 1))).toBe(7);
});

test.each([
  { rule: 'is released once its seats have expired and it is empty', spec: queried, count: 0, opsState: 'None' },
  { rule: 'stays allocated while it has a player', spec: queried, count: 1, opsState: 'Allocated' },
  { rule: 'stays allocated while its count is unknown', spec: queried, count: undefined, opsState: 'Allocated' },
  { rule: 'keeps its party if nothing reports players', spec: unreported, count: 0, opsState: 'Allocated' },
])('a lobby $rule', ({ spec, count, opsState }) => {
  expect(at(spec, withCount(join(spec, idle, { seats: 2 }), count), 121).spec.opsState).toBe(opsState);
});

test("the first party's timeout does not release a lobby that a second has joined", () => {
  const both = join(
    unreported,
    join(unreported, idle, { seats: 2, joinTimeoutSeconds: 5 }),
    { seats: 3, joinTimeoutSeconds: 5 },
    'b',
  );
  const later = at(unreported, withConfirmedJoin(unreported, both, 'b'), 60);
  expect([later.spec.opsState, freeSeatsOf(unreported, later)]).toEqual(['Allocated', 5]);
});

test('an unknown count is no room, and an increment of the counter takes no promised seat', () => {
  expect(roomAfter(queried, withCount(idle, undefined), { seats: 1 })).toBeUndefined();
  const server = join(unreported, idle, { seats: 6 });
  expect([2, 3].map((add) => roomAfter(unreported, server, { counters: { players: { add } } }))).toEqual([
    6,
    undefined,
  ]);
  expect(freeSeatsOf(unreported, join(unreported, server, { counters: { players: { add: 2 } } }, 'b'))).toBe(0);
});

test('a server with players and no allocation is open to parties', () => {
  expect([0, 1].map((count) => isOpenLobby(withCount(idle, count)))).toEqual([false, true]);
});

test('a party that asks for seats and adds its names takes each seat once', () => {
  const spec: any = { shardkit: { lists: { players: { capacity: 4 } } } };
  const request = { seats: 3, lists: { players: { add: ['x', 'y', 'z'] } } };
  expect([roomAfter(spec, idle, request), freeSeatsOf(spec, join(spec, idle, request))]).toEqual([1, 1]);
});

test('a party that is larger than any server is refused', () => {
  expect([8, 9].map((seats) => lobbyRequestProblem(unreported, { seats }))).toEqual([
    undefined,
    expect.stringContaining('8'),
  ]);
});

test('players who reconnect are not taken for a party that is on its way', () => {
  let server = join(queried, at(queried, withCount(join(queried, idle, { seats: 2 }), 2), 1), { seats: 2 }, 'b');
  for (const count of [0, 2]) server = at(queried, withCount(server, count), 2);
  expect(freeSeatsOf(queried, server)).toBe(4);
});

test('what a party added stays while it plays, and the lobby is released once it has left', () => {
  const spec: any = { shardkit: { ...queried.shardkit, lists: { team: {} } } };
  const arrived = at(spec, withCount(join(spec, idle, { seats: 1, lists: { team: { add: ['x'] } } }), 1), 1);
  const playing = at(spec, arrived, 500);
  expect(playing.spec.shardkit.lists.team.values).toEqual(['x']);
  expect(at(spec, withCount(playing, 0), 501).spec.opsState).toBe('None');
});

test('a lobby whose counter starts above 0 is released with its last party', () => {
  const spec: any = { shardkit: { counters: { players: { count: 1, capacity: 4 } } } };
  expect(withoutJoin(spec, join(spec, idle, { seats: 2 }), 'a').spec.opsState).toBe('None');
});

test.each([120, undefined])('a backfill with a timeout of %s defers the timeout of the match', (joinTimeoutSeconds) => {
  const whole = { id: 'x', host: 'pod', template: undefined, nowMs: 0 };
  const allocated = patchedServer(idle, allocatePatch(idle, { joinTimeoutSeconds: 30 }, whole));
  const server = join(queried, allocated, { seats: 2, backfill: true, joinTimeoutSeconds }, 'a', 25_000);
  const expires = (seconds: number) =>
    !!(expiryActionOf(at(queried, server, seconds), { ...whole, countsPlayers: true, nowMs: seconds * 1000 }) as any)
      ?.expired;
  expect([expires(32), expires(150)]).toEqual([false, true]);
});

describe('with the Agones SDK', () => {
  const spec: any = { shardkit: { agonesSdk: {}, lists: { players: { capacity: 4 } } } };
  const ready = { ...idle, spec: { opsState: 'None', shardkit: { sdk: { pod: 'pod' } } } };
  const adding = (change = {}) => join(spec, ready, { lists: { players: { add: ['x'] } }, ...change });
  const timed = () => adding({ joinTimeoutSeconds: 30 });
  const stateOf = ({ spec }: any) => [spec.opsState, spec.shardkit.lists.players.values];

  test.each([
    ['a rollback', () => patchedServer(adding(), undoPatch(spec, adding()))],
    ['a release', () => withoutJoin(spec, adding(), 'a')],
    ['a join timeout', () => at(spec, at(spec, timed(), 1), 32)],
  ])('%s takes back what the only party added, and frees the server', (_, server) => {
    expect(stateOf(server())).toEqual(['None', []]);
  });

  test.each([
    ['with no timeout', adding],
    ['that was confirmed', () => withConfirmedJoin(spec, timed(), 'a')],
  ])('the game is left to take back what a party %s added', (_, server) => {
    const later = at(spec, server(), 500);
    expect([...stateOf(later), allocationOn(later)?.joins]).toEqual(['Allocated', ['x'], undefined]);
  });

  test('the release of a later party leaves the server to a match that the game does not count', () => {
    const server = join(spec, at(spec, join(spec, ready, { seats: 2 }), 500), { seats: 1 }, 'b', 500_000);
    expect(withoutJoin(spec, server, 'b').spec.opsState).toBe('Allocated');
  });
});

test('in any order of joins, arrivals, departures and upkeep, those present and those on their way fit', () => {
  const step = fc.tuple(fc.constantFrom('join', 'arrive', 'leave', 'query', 'upkeep'), fc.integer({ min: 1, max: 4 }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      let [server, present, coming] = [idle, 0, 0];
      for (const [index, [what, size]] of steps.entries()) {
        const moved = Math.min(size, what === 'arrive' ? coming : present);
        if (what === 'arrive') [present, coming] = [present + moved, coming - moved];
        if (what === 'leave') present -= moved;
        if (what === 'query') server = withCount(server, present);
        if (what === 'upkeep') server = at(queried, server, 0);
        if (what === 'join' && roomAfter(queried, server, { seats: size }) !== undefined) {
          server = join(queried, server, { seats: size }, String(index));
          coming += size;
        }
        expect(present + coming).toBeLessThanOrEqual(8);
        if (coming > 0) expect(allocationOn(server)).toBeDefined();
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
