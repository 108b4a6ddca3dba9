import { BoundedMap } from '../../lib/support/bounded-map';

test.each([
  { rule: 'forgets the oldest entry when full', keys: 'abc', kept: 'bc' },
  { rule: 'counts an entry that is set again as new', keys: 'abac', kept: 'ac' },
  { rule: 'forgets nothing to replace an entry', keys: 'abb', kept: 'ab' },
])('$rule', ({ keys, kept }) => {
  const map = new BoundedMap(2);
  for (const key of keys) map.set(key, key);
  expect([...map.keys()].join('')).toBe(kept);
});
