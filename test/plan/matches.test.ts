import { arena, inPlace, planOf } from '../support/plan-cases';

const v2 = { image: 'arena:2' };
const only = (before, after) => planOf(before, after).sets[0];
const idsOf = (plan, action) => plan.steps.filter((step) => step.action === action).map(({ ids }) => String(ids));

test('turning the SDK on recreates the pods, and a change to its health check updates them in place', () => {
  const on = arena({ shardkit: { agonesSdk: {} } });
  expect(idsOf(only(arena(), on), 'recreate')).toEqual(['0,1,2']);
  const tuned = only(on, arena({ shardkit: { agonesSdk: { health: { periodSeconds: 9 } } } }));
  expect(JSON.stringify(tuned.steps)).toContain('spec.shardkit.agonesSdk');
  expect(idsOf(tuned, 'recreate')).toEqual([]);
});

test('a game with the SDK gets a new pod for a new image, but not for that of a sidecar', () => {
  const shardkit = { agonesSdk: {} };
  const actionsFor = (change) =>
    only(arena({ shardkit }), arena({ shardkit, ...change })).steps.map(({ action }) => action);
  expect([actionsFor({ game: v2 }), actionsFor({ sidecar: { image: 'agent:2' } })]).toEqual([['recreate'], ['update']]);
});

test('counters, placement and maxSurge change no pod', () => {
  const shardkit = { counters: { players: { capacity: 4 } }, placement: 'Pack', maxSurge: 1 };
  expect(only(arena(), arena({ shardkit }))?.steps ?? []).toEqual([]);
});

test.each([
  { partition: '80%', replicas: 10, updated: '8,9' },
  { partition: '99%', replicas: 3, updated: '2' },
  { partition: '100%', replicas: 3, updated: undefined },
])('a partition of $partition of $replicas updates $updated', ({ partition, replicas, updated }) => {
  const plan = only(arena({ replicas }), arena({ replicas, game: v2, updateStrategy: inPlace({ partition }) }));
  expect(idsOf(plan, 'update')[0]).toBe(updated);
  expect(plan.steps.at(-1).causes).toEqual([expect.objectContaining({ to: partition })]);
});

test('a rollout with maxSurge and the SDK says that extra servers run, and that matches have no time limit', () => {
  const shardkit = { maxSurge: '25%', agonesSdk: {} };
  const { warnings } = only(arena({ shardkit }), arena({ shardkit, game: v2 }));
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining('with no limit'),
    expect.stringContaining('extra servers run during the rollout, up to 25%'),
  ]);
});
