import { UnconfirmedKeys } from '../../../lib/controllers/allocation/unconfirmed-keys';

const minutes = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

test.each([
  { rule: 'outlasts an outage', failedAt: 1, successes: [0, ...minutes(600, 660)], kept: true },
  { rule: 'outlasts an outage when it is old', failedAt: 59, successes: [...minutes(0, 60), 600, 1200], kept: true },
  { rule: 'is kept for an hour however late it came', failedAt: 59, successes: minutes(0, 118), kept: true },
  { rule: 'is forgotten within two hours', failedAt: 0, successes: minutes(0, 119), kept: false },
])('a key that nobody repeats $rule', ({ failedAt, successes, kept }) => {
  let minute = 0;
  const keys = new UnconfirmedKeys({ monotonic: () => minute * 60_000 });
  for (; minute <= successes.at(-1)!; minute++) {
    if (minute === failedAt) keys.add('games/a');
    if (successes.includes(minute)) keys.allocationSucceeded();
  }
  expect(keys.has('games/a')).toBe(kept);
});

test('a deleted key is gone at once, whatever its age', () => {
  let minute = 0;
  const keys = new UnconfirmedKeys({ monotonic: () => minute * 60_000 });
  keys.add('games/old');
  for (minute of minutes(0, 60)) keys.allocationSucceeded();
  keys.add('games/new');
  for (const key of ['games/old', 'games/new']) {
    expect(keys.has(key)).toBe(true);
    keys.delete(key);
    expect(keys.has(key)).toBe(false);
  }
});
