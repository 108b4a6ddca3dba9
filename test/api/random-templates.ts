// Random service quality templates, each generated together with the output that Go's text/template gives for it.
import fc from 'fast-check';

type Value = string | number | boolean;
interface Term {
  readonly source: string;
  meaning(result: string): Value;
}

const constant = (source: string, value: Value): Term => ({ source, meaning: () => value });
const word = fc.constantFrom('', 'a', 'é😀', '10', '9', ' }} ', '{{', '"', '\\', '|)', '-', '%s');

function call(name: string, terms: readonly Term[], apply: (...values: any[]) => Value, piped: boolean): Term {
  const sources = terms.map(({ source }) => source);
  const head = piped ? `${sources.pop()} | ` : '';
  return {
    source: `(${head}${[name, ...sources].join(' ')})`,
    meaning: (result) => apply(...terms.map(({ meaning }) => meaning(result))),
  };
}

const calls = (name: string, terms: fc.Arbitrary<Term>[], apply: (...values: any[]) => Value) =>
  fc.tuple(fc.tuple(...terms), fc.boolean()).map(([terms, piped]) => call(name, terms, apply, piped));

const { any } = fc.letrec<Record<'text' | 'any', Term>>((tie) => ({
  text: fc.oneof(
    { maxDepth: 3 },
    word.chain((text) => fc.constantFrom(constant(JSON.stringify(text), text), constant(`\`${text}\``, text))),
    fc.constant<Term>({ source: '.Result', meaning: (result) => result }),
    calls('print', [tie('text'), tie('any')], (a, b) => `${a}${b}`),
    calls('printf "%v:%s%%"', [tie('any'), tie('text')], (a, b) => `${a}:${b}%`),
    calls('printf "%-4.2s"', [tie('text')], (text) => [...[...text].slice(0, 2), ...'    '].slice(0, 4).join('')),
  ),
  any: fc.oneof(
    { maxDepth: 3 },
    tie('text'),
    fc.constantFrom<Value>(true, false, 0, -12).map((value) => constant(String(value), value)),
    calls('len', [tie('text')], (text) => Buffer.byteLength(text)),
    calls('printf "%04d"', [fc.constantFrom(constant('7', 7), constant('-7', -7))], (n) => (n < 0 ? '-007' : '0007')),
    calls('eq', [tie('text'), tie('text')], (a, b) => a === b),
    calls('not', [tie('any')], (a) => !a),
    calls('and', [tie('any'), tie('any')], (a, b) => a && b),
    calls('or', [tie('any'), tie('any')], (a, b) => a || b),
  ),
}));

/** The `{{-` and `-}}` form trims the white space that is generated around it. */
const braces = fc.constantFrom(
  (inner: string) => `{{${inner}}}`,
  (inner: string) => `{{ ${inner}\n}}`,
  (inner: string) => ` \n{{- ${inner} -}}\t `,
);

const { block } = fc.letrec<Record<'block', Term>>((tie) => ({
  block: fc
    .array(
      fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(constant('a b', 'a b'), constant('}}', '}}'), constant('{{/* }} */}}', '')),
        fc.tuple(any, braces).map(([term, around]) => ({ ...term, source: around(term.source) })),
        fc.tuple(any, tie('block'), tie('block'), braces).map(([test, then, otherwise, around]) => ({
          source: around(`if ${test.source}`) + then.source + around('else') + otherwise.source + around('end'),
          meaning: (result: string) => (test.meaning(result) ? then : otherwise).meaning(result),
        })),
      ),
      { maxLength: 3 },
    )
    .map((parts) => ({
      source: parts.map(({ source }) => source).join(''),
      meaning: (result: string) => parts.map(({ meaning }) => meaning(result)).join(''),
    })),
}));

export const templates = fc
  .tuple(block, word)
  .map(([{ source, meaning }, result]) => ({ source, result, meaning: String(meaning(result)) }))
  .filter(({ source }) => source.length <= 4096);
