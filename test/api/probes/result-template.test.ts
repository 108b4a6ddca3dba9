import fc from 'fast-check';
import { TemplateError } from '../../../lib/api/probes/result-template/functions';
import { parseTemplate } from '../../../lib/api/probes/result-template/parse';
import { renderTemplate } from '../../../lib/api/probes/result-template/render';

const LOAD = '{{if ge .Result "64"}}full{{else if eq .Result "0"}}idle{{else}}open{{end}}';

test.each([
  [LOAD, '100', 'full'],
  [LOAD, '0', 'idle'],
  [LOAD, '9', 'open'],
  [LOAD, 'abc', 'full'],
  ['{{eq .Result 0}} {{eq .Result "00"}} {{ne .Result "0"}}', '0', 'false false false'],
  ['{{lt .Result "1e3"}} {{le .Result "2.50"}} {{gt .Result "-1"}}', '2.5', 'true true true'],
  ['a \n{{- .Result -}}\n b {{-3}}', 'x', 'axb -3'],
  ['{{.Result | printf "%s-%03d" "p" | len}}', 'x', undefined],
  ['{{len .Result | printf "%s-%03d" "p"}}', 'é', 'p-002'],
  ['{{printf "%.3s|%-3s|%q|%v%%" .Result "a" "b" true}}', 'abcdef', 'abc|a  |"b"|true%'],
  ['{{if and (gt .Result "1") (not (eq .Result "3"))}}y{{else}}n{{end}}', '3', 'n'],
  ['{{or .Result `no }} "one"`}}', '', 'no }} "one"'],
  ['{{or "first" (lt (len .Result) "1")}}', '', 'first'],
  ['{{lt (len .Result) "1"}}', '', undefined],
  ['{{if .Result}}{{if eq .Result "a"}}1{{end}}2{{end}}{{/* }} */}}', 'a', '12'],
  ['{{print 1 2 "a" 3}}', '', '1 2a3'],
  ['<{{.Result}}>', '{{.Result}} $& %s', '<{{.Result}} $& %s>'],
  [`{{.Result${' | printf "%q"'.repeat(40)}}}`, '"', undefined],
])('%j over %j gives %j', (template, result, expected) => {
  if (expected === undefined) expect(() => renderTemplate(template, result)).toThrow(TemplateError);
  else expect(renderTemplate(template, result)).toBe(expected);
});

test.each([
  ['{{.Result', 'is not closed'],
  ['{{"a}}', 'is not closed'],
  ['{{}}', 'expected one value'],
  ['{{if .Result}}a', 'needs its {{end}}'],
  ['{{if .Result}}a{{else}}b{{else}}c{{end}}', 'at most one {{else}}'],
  ['a{{end}}', 'belongs to no {{if}}'],
  ['{{.result}}', '.result is not supported'],
  ['{{range .Result}}{{end}}', 'range is not supported'],
  ['{{constructor}}', 'constructor is not supported'],
  ['{{gt .Result 5}}', 'write "5" in quotes'],
  ['{{eq .Result}}', 'eq takes 2'],
  ['{{not eq .Result "1"}}', 'in parentheses'],
  ['{{(.Result}}', 'has no ")"'],
  [`{{${'('.repeat(5000)}}}`, 'longer than 4096'],
])('refuses template %#', (template, message) => {
  expect(() => parseTemplate(template)).toThrow(message);
});

test('any text renders or is refused with a reason', () => {
  const word = fc.constantFrom(
    '{{',
    '}}',
    '{{- ',
    ' -}}',
    'if',
    'else',
    'end',
    '.Result',
    '"',
    '"%s"',
    '(',
    ')',
    '|',
    ' ',
    'eq',
    'printf',
    '1',
  );
  const survives = (words: string[]) => {
    try {
      return typeof renderTemplate(`{{${words.join(' ')}}}`, '1') === 'string';
    } catch (error) {
      return error instanceof TemplateError;
    }
  };
  fc.assert(fc.property(fc.array(word, { maxLength: 12 }), survives), { seed: 1, numRuns: 500 });
});
