import { GRACE_MS, unusedCode } from '../../lib/controllers/platform/policy/inline-code';

const code = [{ name: 'code', uid: 'u', resourceVersion: '1', creationTimestamp: '1970-01-01T00:00:00Z' }];
const projecting = (name: string) => ({ projected: { sources: [{ secret: {} }, { configMap: { name } }] } });

test.each([
  {
    rule: 'deletes an old code ConfigMap that no pod template uses',
    volume: projecting('other'),
    nowMs: GRACE_MS,
    unused: code,
  },
  {
    rule: 'keeps a new code ConfigMap, whose workload may not be applied yet',
    volume: projecting('other'),
    nowMs: GRACE_MS - 1,
    unused: [],
  },
  { rule: 'keeps a code ConfigMap in a projected volume', volume: projecting('code'), nowMs: GRACE_MS, unused: [] },
  {
    rule: 'keeps a code ConfigMap in a configMap volume',
    volume: { configMap: { name: 'code' } },
    nowMs: GRACE_MS,
    unused: [],
  },
])('$rule', ({ volume, nowMs, unused }) => {
  const templates = [undefined, { spec: { containers: [], volumes: [{ name: 'volume', ...volume }] } }];
  expect(unusedCode({ code, templates, nowMs })).toEqual(unused);
});
