import { formatProblem, parseManifests } from '../../lib/cli/manifests';

const HEAD = 'apiVersion: example.com/v1\nkind: Thing\n';
const problemsIn = (text: string) => parseManifests(text, 'f.yaml').problems.map(formatProblem);
const namesIn = (text: string) => parseManifests(text, 'f').manifests.map(({ object }) => object.metadata?.name);
const thing = (name: string) => ({ apiVersion: 'v1', kind: 'Thing', metadata: { name } });

function read(body: string): any {
  const { manifests, problems } = parseManifests(HEAD + body, 'f.yaml');
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  return manifests[0]!.object;
}

// The expected values are what `kubectl label --local -o json` prints for the same text.
test.each<[string, unknown]>([
  ['0755', 493],
  ['0o17', 15],
  ['08', 8],
  ['0X1f', 31],
  ['-0b11', -3],
  ['1_000', 1000],
  ['1e3', 1000],
  ['.5', 0.5],
  ['-0.0', 0],
  ['y', true],
  ['N', false],
  ['~', null],
  ['!!int "5"', 5],
  ['!!str 5', '5'],
  ['"0755"', '0755'],
  ...['12:30', '2001-01-01', 'yEs', '1.2.3', '0x', '_1', '._5', '1e999'].map((text): [string, string] => [text, text]),
])('reads %s as kubectl does', (text, value) => {
  expect(read(`value: ${text}`).value).toEqual(value);
});

test.each<[string, string, unknown]>([
  ['keys that are not strings', 'value: {on: 1, 0755: 2}', { true: 1, 493: 2 }],
  ['a key after a merge', 'b: &b {a: 1, c: 1}\nvalue: {<<: *b, a: 2}', { a: 2, c: 1 }],
  ['a key before a merge', 'b: &b {a: 1}\nvalue: {a: 2, <<: *b}', { a: 1 }],
  ['a list of merges', 'b: &b {a: 1, c: 1}\nvalue: {<<: [{a: 3}, *b]}', { a: 3, c: 1 }],
  ['a closing bracket below its key', 'value:\n  args: [\n    a,\n  ]', { args: ['a'] }],
  ['a comment right after a quote', 'value: "a"#b', 'a'],
])('reads %s as kubectl does', (_, body, value) => {
  expect(read(body).value).toEqual(value);
});

test('keeps __proto__ as a key, and gives each alias a copy', () => {
  const { value, copy } = read('value: &v {__proto__: {polluted: 1}}\ncopy: *v');
  expect(JSON.stringify([value, copy])).toBe('[{"__proto__":{"polluted":1}},{"__proto__":{"polluted":1}}]');
  expect(copy).not.toBe(value);
});

test.each([
  [
    'several documents, some empty',
    `---\n# none\n---\n${HEAD}metadata: {name: a}\n--- # next\n${HEAD}metadata: {name: b}\n...\n---`,
  ],
  ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [thing('a'), thing('b')] }, null, '\t')],
  ['a list of one kind', 'apiVersion: v1\nkind: ThingList\nitems: [{metadata: {name: a}}, {metadata: {name: b}}]'],
  ['JSON objects in a row', JSON.stringify({ ...thing('a'), text: '"}' }) + JSON.stringify(thing('b'), null, 2)],
])('finds the objects of %s', (_, text) => {
  expect([namesIn(text), problemsIn(text)]).toEqual([['a', 'b'], []]);
});

test('gives the line of a field, or of its nearest ancestor', () => {
  const text = `${HEAD}---\napiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: A\n  list: [\n    a,\n    b]\n  spec:\n    x: 1\n`;
  const { lineOf } = parseManifests(text, 'f').manifests[1]!;
  expect([lineOf([]), lineOf(['list', 1]), lineOf(['spec', 'x']), lineOf(['spec', 'absent', 0])]).toEqual([
    7, 11, 13, 12,
  ]);
});

const laughs = [...'bcdefghij']
  .map((name, i) => `${name}: &${name} [${Array(9).fill(`*${'abcdefghi'[i]}`)}]`)
  .join('\n');

test.each([
  ['a tab', `${HEAD}spec:\n\treplicas: 1`, /^f.yaml:4: is indented with a tab/],
  ['a tab after spaces', `${HEAD}spec:\n  a: 1\n  \tb: 1`, /^f.yaml:5: is indented with a tab/],
  ['an open quote', `${HEAD}a: "one\nb: "two"`, /^f.yaml:3: is not valid YAML/],
  ['a list that continues unindented', `${HEAD}spec:\n  args: [\n  a]`, /^f.yaml:5: .*must be sufficiently indented/],
  ['a template', `${HEAD}replicas: {{ .Values.replicas }}`, /^f.yaml:3: .*render it first/],
  ['a misspelt apiVersion', 'kind: A\napiVerison: v1', /^f.yaml:2: apiVerison: .*did you mean "apiVersion"/],
  ['a no-break space', `${HEAD}a:\u00a01\nb: 2`, /^f.yaml:3: .*no-break/],
  ['a Markdown fence', `\`\`\`yaml\n${HEAD}`, /^f.yaml:1: .*Markdown fence/],
  ['no kind', 'apiVersion: v1', /^f.yaml:1: kind: is required/],
  ['plain text', 'hello', /^f.yaml:1: is not a Kubernetes object/],
  ['a repeated key', `${HEAD}a: 1\na: 2`, /^f.yaml:4: "a" is given twice/],
  ['a number that loses digits', `${HEAD}a: 76561198000000001`, /^f.yaml:3: .*too large/],
  ['infinity', `${HEAD}a: .inf`, /^f.yaml:3: .*JSON cannot hold/],
  ['an alias within its anchor', `${HEAD}a: &a [*a]`, /^f.yaml:3: has an alias that names no anchor/],
  ['aliases that multiply', `${HEAD}a: &a [x]\n${laughs}`, /aliases that expand to more than 3 MiB/],
  ['deep brackets', `${HEAD}a: ${'['.repeat(1e6)}`, /^f.yaml:3: is nested more than 100 levels/],
  ['deep dashes', `${HEAD}a:\n${'- '.repeat(1e5)}x`, /^f.yaml:4: is nested more than 100 levels/],
  ['a huge document', `${HEAD}a: ${'x'.repeat(17 * 2 ** 20)}`, /more than 16 MiB/],
])('reports %s', (_, text, problem) => {
  expect(problemsIn(text)).toEqual([expect.stringMatching(problem)]);
});

test('reads the documents around a broken one', () => {
  expect(namesIn(`${HEAD}metadata: {name: a}\n---\na: [\n---\n${HEAD}metadata: {name: b}`)).toEqual(['a', 'b']);
});
