import fc from 'fast-check';
import { IdSet } from '../../lib/support/id-set';

test('the canonical form is ascending, with runs of three or more as a range', () => {
  expect(IdSet.of([12, 4, '10-11', 3, 4, '11-12']).toList()).toEqual([3, 4, '10-12']);
});

test.each(['7', '5-3', '-1', -1, 1.5, '1-', 'a-b'])('%j is refused, never read as nothing', (entry) => {
  expect(() => IdSet.of([1, entry])).toThrow(/neither an id nor an ascending range/);
});

test('ranges behave as plain sets of numbers do', () => {
  const ids = fc.uniqueArray(fc.nat(20));
  const sorted = (list) => [...new Set<number>(list)].sort((a, b) => a - b);
  const property = fc.property(ids, ids, fc.nat(8), (a, b, count) => {
    const [left, right] = [IdSet.of(a), IdSet.of(b)];
    const free = [...Array(30).keys()].filter((id) => !a.includes(id));
    expect([...left.union(right)]).toEqual(sorted([...a, ...b]));
    expect([...left.minus(right)]).toEqual(sorted(a.filter((id) => !b.includes(id))));
    expect([...left.intersection(right)]).toEqual(sorted(a.filter((id) => b.includes(id))));
    expect([...left.lowestFree(count)]).toEqual(free.slice(0, count));
    expect(b.filter((id) => left.has(id))).toEqual(b.filter((id) => a.includes(id)));
    expect([...IdSet.of(left.toList())]).toEqual(sorted(a));
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});
