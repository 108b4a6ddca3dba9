import fc from 'fast-check';
import { shareParts } from '../../lib/runtime/cache/store';

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('null', '0', '""', '"a"', '{}', '[]'),
    fc.array(tie('json'), { maxLength: 2 }).map((items) => `[${items}]`),
    fc
      .subarray(['0', '__proto__', 'a', 'length'])
      .chain((keys) => fc.tuple(...keys.map((key) => tie('json').map((value) => `"${key}":${value}`))))
      .map((entries) => `{${entries}}`),
  ),
})) as { json: fc.Arbitrary<string> };

test('shareParts changes no content, and returns whether two values are equal', () => {
  const holds = (text: string, other: string) => {
    const [value, model] = [JSON.parse(text), JSON.parse(other)];
    expect(shareParts(value, model)).toBe(text === other);
    expect([JSON.stringify(value), JSON.stringify(model)]).toEqual([text, other]);
    expect(shareParts(JSON.parse(text), value)).toBe(true);
  };
  fc.assert(fc.property(json, json, holds), { seed: 1, numRuns: 1000 });
});

test('equal parts are shared even when they are nested in parts that differ', () => {
  const pod = (hostname: string) => ({ spec: { hostname, volumes: [{ name: 'world' }] } });
  const [first, second] = [pod('arena-0'), pod('arena-1')];
  shareParts(second, first);
  expect(second.spec.volumes).toBe(first.spec.volumes);
  expect(second.spec.hostname).toBe('arena-1');
});
