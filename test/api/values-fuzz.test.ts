import { InvalidArgumentError } from 'commander';
import fc from 'fast-check';
import { idList, INT32_MAX, QUANTITY } from '../../lib/api/schema/fields';
import { idListErrors } from '../../lib/api/stateful-set/id-validation';
import { parseDuration } from '../../lib/cli/common/duration';
import { parsePlayerCount } from '../../lib/daemon/probes/player-count';
import { parseChallenge } from '../../lib/image/registry/login';
import { formatDuration } from '../../lib/support/duration';
import { IdSet } from '../../lib/support/id-set';
import { formatReference, parseReference } from '../../lib/support/image-reference';
import { nanosOf } from '../../lib/support/quantity';
import { decodeText } from '../../lib/support/saved-text';
import { bounded, fuzz, huge, mistyped, soup, unlessRefused } from '../support/fuzz';

describe('ids', () => {
  const id = fc.oneof(fc.nat(20), fc.nat(INT32_MAX), fc.constant(INT32_MAX));
  const range = fc.tuple(id, id).map((ends) => ends.join('-'));
  const entries = fc.array(fc.oneof(id, range, mistyped(range), fc.double()), { maxLength: 3 });

  fuzz('a list that passes validation holds exactly its ids, and so does its short form', entries, (list) => {
    const ids = unlessRefused(() => IdSet.of(list), /is neither an id nor an ascending range/);
    if (!idList.safeParse(list).success || idListErrors(list).length > 0) return;
    const spans = list.map((entry) => String(entry).split('-').map(Number));
    const again = IdSet.of(ids!.toList());
    for (const probe of spans.flat().flatMap((end) => [end - 1, end, end + 1])) {
      const isListed = spans.some(([first, last = first]) => first <= probe && probe <= last);
      expect([ids!.has(probe), again.has(probe)]).toEqual([isListed, isListed]);
    }
  });

  test('a huge list is read', () => {
    const odd = Array.from({ length: 200_000 }, (_, index) => 399_999 - 2 * index);
    expect(bounded(() => IdSet.of([`0-${INT32_MAX}`]).minus(IdSet.of(odd)).size)).toBe(2 ** 31 - 200_000);
  });
});

describe('quantities', () => {
  const factors = {
    '': 1,
    n: 1e-9,
    m: 1e-3,
    k: 1e3,
    E: 1e18,
    Ki: 2 ** 10,
    Ei: 2 ** 60,
    e3: 1e3,
    'E-02': 0.01,
    e003: 1e3,
  };
  const number = fc.stringMatching(/^[+-]?([0-9]{1,12}(\.[0-9]{0,12})?|\.[0-9]{1,12})$/);
  const parts = fc.tuple(number, fc.constantFrom(...Object.entries(factors)));

  fuzz('agree with floating point, rounded away from zero', parts, ([number, [suffix, factor]]) => {
    const [exact, rough] = [Number(nanosOf(number + suffix)), Number(number) * factor * 1e9];
    expect(Math.abs(exact - rough)).toBeLessThanOrEqual(1 + Math.abs(rough) * 1e-12);
    expect(Math.sign(exact) + 0).toBe(Math.sign(rough) + 0);
  });

  const text = mistyped(parts.map(([number, [suffix]]) => number + suffix));
  fuzz('have a value where the schema accepts them, unless the exponent is absurd', text, (text) => {
    const isAbsurd = /[eE][+-]?0*[1-9]\d\d/.test(text);
    expect(nanosOf(text) !== undefined).toBe(QUANTITY.test(text) && !isAbsurd);
  });

  test.each([
    { what: 'digits', text: `${huge('1')}x` },
    { what: 'exponent', text: '1e999999999' },
  ])('huge $what have no value', ({ text }) => expect(bounded(() => nanosOf(text))).toBeUndefined());
});

describe('image names', () => {
  const reference = fc.record({
    registry: fc.constantFrom('docker.io', 'localhost', 'a.example:5000', '[::1]:80', '10.0.0.1'),
    path: fc.stringMatching(/^[a-z0-9]{1,3}((\.|__|-|\/)[a-z0-9]{1,3}){0,3}\/[a-z0-9]{1,3}$/),
    tag: fc.option(fc.stringMatching(/^\w[\w.-]{0,9}$/), { nil: undefined }),
    digest: fc.constantFrom(undefined, `sha256:${'0a'.repeat(32)}`),
  });
  const read = (text: string) => unlessRefused(() => parseReference(text), /is not an image name: /);

  fuzz('come back from their text', reference, (parts) => expect(read(formatReference(parts))).toEqual(parts));

  const text = fc.oneof(mistyped(reference.map(formatReference)), soup('a', 'B', '/', '@', '..', 'localhost', '%2f'));
  fuzz('any other is refused, or keeps its meaning as text and as a URL', text, (text) => {
    const found = read(text);
    if (!found) return;
    expect(read(formatReference(found))).toEqual(found);
    const { pathname, username } = new URL(`https://${found.registry}/v2/${found.path}`);
    expect([pathname, username]).toEqual([`/v2/${found.path}`, '']);
  });

  test('a huge one is refused', () => {
    for (const text of [huge('a-'), `a:${huge('a')}`, `${'a'.repeat(250)}!`, `${'a-'.repeat(120)}.!/b`]) {
      expect(bounded(() => read(text))).toBeUndefined();
    }
  });
});

describe('durations', () => {
  fuzz('come back from their text, to the minute from an hour up', fc.nat(400_000), (seconds) => {
    const shown = seconds < 3600 ? seconds : seconds - (seconds % 60);
    expect(parseDuration(formatDuration(seconds * 1000))).toBe(shown * 1000);
  });

  fuzz('any other is refused, or is the sum of its parts', soup('1', '30', 'h', 'm', 's', 'e'), (text) => {
    const parts = [...text.matchAll(/(\d+)(\D*)/g)];
    const sum = parts.reduce((sum, [, count, unit]) => sum + Number(count) * { h: 3600, m: 60, s: 1, '': 1 }[unit]!, 0);
    expect([undefined, sum * 1000]).toContain(unlessRefused(() => parseDuration(text), InvalidArgumentError));
  });
});

describe("a server's count of players", () => {
  const answer = fc.oneof(mistyped(fc.constantFrom('3/16', '{"count":3,"capacity":"16"}', '[1,2]')), fc.json());
  fuzz('is a whole number or a refusal, and zero only if the answer says so', answer, (text) => {
    const found = unlessRefused(() => parsePlayerCount(text, {}), /^expected 3, 3\/16 or JSON/);
    if (found) expect(String(found.count)).toMatch(/^\d+$/);
    if (found?.count === 0) expect(text).toMatch(/0|\[\s*\]/);
  });

  test('a huge one is refused', () => {
    for (const text of [huge('1'), `1${huge(' ')}x`, huge('[')]) {
      expect(() => bounded(() => parsePlayerCount(text, {}))).toThrow('expected 3');
    }
  });
});

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
const parameter = fc.oneof(fc.string({ minLength: 1 }), fc.constant('a", realm="b'), fc.constant(', Basic '));
fuzz("a registry's challenge yields its quoted values", fc.tuple(parameter, parameter), ([realm, service]) => {
  const header = `Basic realm=${quoted(service)}, Bearer service = ${quoted(service)},realm=${quoted(realm)}`;
  expect(parseChallenge(header)).toEqual({ scheme: 'bearer', realm, service });
});

const lines = fc.array(fc.string({ unit: 'grapheme' }));
fuzz('a file reads the same however it was saved', fc.tuple(lines, fc.constantFrom('\n', '\r\n')), ([lines, end]) => {
  const marked = `\ufeff${lines.join(end)}`;
  const wide = () => Buffer.from(marked, 'utf16le');
  const files = [Buffer.from(lines.join(end)), Buffer.from(marked), wide(), wide().swap16()];
  expect(files.map(decodeText)).toEqual(Array(4).fill(lines.join('\n')));
});
