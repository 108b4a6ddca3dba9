import { isProgressOnly, progressDelayMs } from '../../../lib/controllers/game-server-set/policy/status';

const status = (readyReplicas: number, conditions: Record<string, string>, observedGeneration = 1): any => ({
  readyReplicas,
  conditions: Object.entries(conditions).map(([type, status]) => ({ type, status, observedGeneration })),
});
const [starting, ready] = [{ Ready: 'False', Reconciling: 'True' }, { Ready: 'True' }];

test.each([
  {
    rule: 'a changed count of a starting set is delayed',
    now: status(2, starting),
    before: status(1, starting),
    waits: true,
  },
  { rule: 'the first status is written at once', now: status(0, starting), before: undefined, waits: false },
  { rule: 'becoming ready is written at once', now: status(3, ready), before: status(2, starting), waits: false },
  {
    rule: 'a new generation is written at once',
    now: status(1, starting, 2),
    before: status(1, starting),
    waits: false,
  },
  {
    rule: 'a changed count of a ready set is written at once',
    now: status(2, ready),
    before: status(3, ready),
    waits: false,
  },
])('$rule', ({ now, before, waits }) => expect(isProgressOnly(now, before)).toBe(waits));

test('progress is delayed by 1 s, and by up to 30 s while many sets are starting', () => {
  expect([0, 10, 50, 100_000].map(progressDelayMs)).toEqual([1000, 1000, 5000, 30_000]);
});
