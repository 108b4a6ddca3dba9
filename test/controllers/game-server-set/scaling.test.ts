import fc from 'fast-check';
import { decideScaling, idsOf } from '../../../lib/controllers/game-server-set/policy/scaling';
import { IdSet } from '../../../lib/support/id-set';
import { SCALING_EXAMPLES } from './scaling-examples';

/** `pods` lists the exceptions: every other id that ran has a running pod. */
function decide({ spec, before, servers = {}, pods = {}, counted = [], actedOn = '' }) {
  const ids = before && idsOf(before);
  const killed = Object.keys(servers)
    .map(Number)
    .filter((id) => servers[id].opsState === 'Kill');
  return decideScaling({
    spec,
    before: ids,
    actedOn,
    newKills: IdSet.of(killed).minus(IdSet.of(counted)),
    countedKills: IdSet.of(counted.filter((id) => pods[id] !== 'terminating')),
    candidateOf: (id) => ({
      id,
      spec: servers[id] ?? {},
      pod: pods[id] ?? (ids?.running.has(id) ? 'running' : 'missing'),
    }),
  } as any);
}

const workloadOf = ({ replicas, skipped }) => ({ replicas, reserveOrdinals: skipped.toList() });

test.each(SCALING_EXAMPLES)('$rule', ({ steps, running, holes, reserve, replicas }) => {
  let [spec, before, actedOn, scaling]: any[] = [{}, undefined, ''];
  for (const step of steps) {
    spec = {
      replicas: step.replicas ?? spec.replicas,
      reserveGameServerIds: step.reserve ?? spec.reserveGameServerIds,
      scaleStrategy: step.strategy ? { scaleDownStrategyType: step.strategy } : spec.scaleStrategy,
    };
    scaling = decide({ spec, before, actedOn, servers: step.servers });
    spec = { ...spec, replicas: scaling.replicas, reserveGameServerIds: scaling.reserved.toList() };
    [before, actedOn] = [workloadOf(scaling), scaling.reserved.toString()];
  }
  expect([...idsOf(before).running]).toEqual(running);
  expect([...scaling.skipped.minus(scaling.reserved)]).toEqual(holes);
  expect(spec.replicas).toBe(replicas ?? running.length);
  if (reserve) expect(spec.reserveGameServerIds).toEqual(reserve);
});

const kill = { opsState: 'Kill' };
const hole2 = { replicas: 5, reserveOrdinals: [2] };

// prettier-ignore
test.each<any>([
  { rule: 'a scale-up does not reuse a draining pod', spec: { replicas: 6 }, before: hole2, pods: { 2: 'draining' },
    running: [0, 1, 3, 4, 5, 6] },
  { rule: 'the id of a terminating pod is used again', spec: { replicas: 6 }, before: hole2, pods: { 2: 'terminating' },
    running: [0, 1, 2, 3, 4, 5] },
  { rule: 'a scale-down removes an evicted pod before an Allocated one', spec: { replicas: 6 }, before: { replicas: 7 },
    servers: { 6: { opsState: 'Allocated' } }, pods: { 3: 'terminating' }, running: [0, 1, 2, 4, 5, 6] },
  { rule: 'a new set with no replicas has one server', spec: {}, running: [0] },
  { rule: 'dropping replicas keeps the count', spec: {}, before: hole2, running: [0, 1, 3, 4, 5] },
  { rule: 'Kill does not wait for other pods', spec: { replicas: 3 }, before: { replicas: 3 }, servers: { 0: kill },
    pods: { 1: 'draining', 2: 'missing' }, running: [1, 2] },
  { rule: 'a killed pod held by its hook is not subtracted again', spec: { replicas: 6 }, before: hole2,
    servers: { 2: kill }, counted: [2], pods: { 2: 'draining' }, running: [0, 1, 3, 4, 5, 6] },
  { rule: 'a scale-down that removes the killed server does not lower replicas again', spec: { replicas: 2 }, before: { replicas: 3 },
    servers: { 0: kill }, running: [1, 2] },
  { rule: 'a counted Kill removes its server even if replicas is restored first', spec: { replicas: 3 }, before: { replicas: 3 },
    servers: { 0: kill }, counted: [0], running: [1, 2, 3] },
  { rule: 'Replace keeps the id', spec: { replicas: 3, shardkit: { onKill: 'Replace' } }, before: { replicas: 3 },
    servers: { 0: kill }, running: [0, 1, 2], replacing: [0] },
  { rule: 'a scale-down removes running ids before a held one', spec: { replicas: 1, shardkit: { heldIds: [1] } }, before: { replicas: 2 },
    pods: { 1: 'missing' }, running: [1] },
  { rule: 'a huge reserved range is not expanded', spec: { replicas: 2, reserveGameServerIds: ['1-2000000000'] },
    running: [0, 2000000001] },
])('$rule', ({ running, replacing = [], ...input }) => {
  const scaling = decide(input);
  expect([...idsOf(workloadOf(scaling)).running]).toEqual(running);
  expect([...scaling.replacing]).toEqual(replacing);
});

describe('under random edits, with pods missing and terminating', () => {
  const id = fc.nat(11);
  const byId = (value) => fc.dictionary(id.map(String), value, { maxKeys: 6 });
  const edit = fc.record({
    replicas: fc.nat(9),
    reserve: fc.array(id, { maxLength: 4 }),
    strategy: fc.constantFrom('General', 'ReserveIds'),
    pods: byId(fc.constantFrom('missing', 'terminating', 'draining')),
    servers: byId(
      fc.record({
        opsState: fc.constantFrom('None', 'Allocated', 'Maintaining', 'WaitToBeDeleted', 'Kill', 'Mine'),
        deletionPriority: fc.integer({ min: -2, max: 2 }),
      }),
    ),
  });

  function always(check) {
    const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 6 }), (edits) => {
      let [before, actedOn]: any[] = [undefined, ''];
      for (const { replicas, reserve, strategy, pods, servers } of edits) {
        const spec = { replicas, reserveGameServerIds: reserve, scaleStrategy: { scaleDownStrategyType: strategy } };
        const input = { spec, before, actedOn, pods, servers };
        const scaling = decide(input);
        check(scaling, input, before ? [...idsOf(before).running].filter((id) => !reserve.includes(id)) : []);
        [before, actedOn] = [workloadOf(scaling), scaling.reserved.toString()];
      }
    });
    fc.assert(property, { seed: 4212, numRuns: 300 });
  }

  test('the ids that run are the ids chosen, and none is reserved', () =>
    always((scaling, { spec }) => {
      expect([...idsOf(workloadOf(scaling)).running]).toEqual([...scaling.running]);
      expect([...scaling.running].filter((id) => spec.reserveGameServerIds.includes(id))).toEqual([]);
    }));

  test('no server is removed unless it is killed or surplus', () =>
    always((scaling, { spec, servers }, staying) => {
      const alive = staying.filter((id) => servers[id]?.opsState !== 'Kill');
      expect(alive.filter((id) => scaling.running.has(id))).toHaveLength(Math.min(alive.length, spec.replicas));
    }));

  test('an Allocated server is never removed while an idle one stays', () =>
    always((scaling, { servers, pods }, staying) => {
      const opsState = (id) => servers[id]?.opsState;
      const lost = staying.some((id) => opsState(id) === 'Allocated' && !pods[id] && !scaling.running.has(id));
      const idleKept = staying.some(
        (id) => !['Allocated', 'Maintaining'].includes(opsState(id)) && scaling.running.has(id),
      );
      expect(lost && idleKept).toBe(false);
    }));

  test('a crash between writing the set and the workload changes nothing', () =>
    always((scaling, input) => {
      const spec = { ...input.spec, replicas: scaling.replicas, reserveGameServerIds: scaling.reserved.toList() };
      const ran = input.before ? idsOf(input.before).running : IdSet.EMPTY;
      const counted = [...ran].filter((id) => input.servers[id]?.opsState === 'Kill');
      const again = decide({ ...input, spec, counted, actedOn: scaling.reserved.toString() });
      // The id of a killed pod that is already terminating is free, so a set that also grows may take it again.
      const freed = counted.some((id) => input.pods[id] === 'terminating' && again.running.has(id));
      expect(again.replicas).toBe(scaling.replicas);
      if (!freed) expect(workloadOf(again)).toEqual(workloadOf(scaling));
    }));
});
