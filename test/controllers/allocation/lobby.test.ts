import fc from 'fast-check';
import { allocationOn } from '../../../lib/api/allocation';
import {
  freeSeatsOf,
  isOpenLobby,
  roomAfter,
  withConfirmedJoin,
  withJoin,
  withoutJoins,
} from '../../../lib/controllers/allocation/policy/lobby';
import { allocatePatch, patchedServer } from '../../../lib/controllers/allocation/policy/record';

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
const at = (spec: any, server: any, seconds: number) =>
  withoutJoins(spec, server, ({ expires = '' }) => seconds * 1000 >= Date.parse(expires));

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
