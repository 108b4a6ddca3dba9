import fc from 'fast-check';
import { formatSelector, matchesSelector } from '../../lib/api/kubernetes/selector';
import { TemplateError } from '../../lib/api/probes/result-template/functions';
import { renderTemplate } from '../../lib/api/probes/result-template/render';
import { selects } from '../../lib/runtime/cache/selection';
import { cronErrors, nextTimeMs } from '../../lib/support/cron';
import { bounded, fuzz, huge, mistyped, soup, unlessRefused } from '../support/fuzz';
import { templates } from './random-templates';

describe('result templates', () => {
  fuzz('a template yields what it was built to mean', templates, ({ source, result, meaning }) =>
    expect(renderTemplate(source, result)).toBe(meaning),
  );

  const words = ['{{', '}}', '{{- ', ' -}}', '/*', '*/', '{{if ', '{{else}}', '{{end}}', '.Result', '(', ')', '|', '`'];
  const wrong = fc.oneof(
    mistyped(templates.map(({ source }) => source)),
    soup(...words, 'printf ', '"%', '-5.2s"', 'lt ', 'len ', '1'),
  );
  fuzz('any other is rendered or refused', fc.tuple(wrong, fc.string()), ([source, result]) =>
    unlessRefused(() => renderTemplate(source, result), TemplateError),
  );

  test.each([
    { what: 'source', source: huge('{{if '), result: '' },
    { what: 'nesting', source: `{{${'('.repeat(4000)}}}`, result: '' },
    { what: 'growth', source: `{{.Result${'|printf "%q"'.repeat(300)}}}`, result: '"' },
    { what: 'result', source: '{{lt .Result "1"}}{{.Result}}', result: `${huge('1')}x` },
  ])('a huge $what is refused', ({ source, result }) => {
    expect(() => bounded(() => renderTemplate(source, result))).toThrow(TemplateError);
  });
});

describe('label selectors', () => {
  const key = fc.constantFrom('a', 'in', 'notin', 'example.com/b-c_d', 'constructor');
  const value = fc.constantFrom('', 'x', 'in', 'Y-1.z');
  const labels = fc.dictionary(key, value, { noNullPrototype: true });
  const expression = fc.oneof(
    fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(value, { minLength: 1 }) }),
    fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  );
  const selector = fc.record({
    matchLabels: fc.dictionary(key, value, { maxKeys: 1 }),
    matchExpressions: fc.array(expression, { maxLength: 2 }),
  });
  fuzz('the text of a selector selects what the selector does', fc.tuple(selector, labels), ([selector, labels]) => {
    const selected = selects({ labelSelector: formatSelector(selector) })({ metadata: { labels } } as any);
    expect(selected).toBe(matchesSelector(selector, labels));
  });

  fuzz('any other text is read or refused', soup('a', '=', '!', ' in ', '(', ')', 'metadata'), (text) => {
    for (const selection of [{ labelSelector: text }, { fieldSelector: text }]) {
      unlessRefused(() => selects(selection)({ metadata: {} } as any), /^cannot read .* selector$/s);
    }
  });
});

describe('cron', () => {
  const MINUTE_MS = 60_000;
  const zone = fc.constantFrom('UTC', 'Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe', 'Asia/Kathmandu');
  // The nights on which those zones change their clocks, and a leap day.
  const nights = ['03-26T01', '10-29T01', '04-02T03', '09-03T04', '04-01T15', '09-30T15', '02-29T00'];
  const moment = fc
    .tuple(fc.constantFrom(...nights), fc.integer({ min: -7200, max: 7200 }))
    .map(([night, seconds]) => Date.parse(`2028-${night}:00Z`) + seconds * 1000);
  const offsetAt = (timeZone: string, ms: number) =>
    Date.parse(`${new Date(ms).toLocaleString('sv', { timeZone })}Z`) - ms;

  fuzz(
    'the next time is later, within a period, and on the local clock, or after an hour that was skipped',
    fc.tuple(zone, moment, fc.nat(59), fc.option(fc.nat(3))),
    ([timeZone, afterMs, minute, hour]) => {
      const nextMs = nextTimeMs(`${minute} ${hour ?? '*'} * * *`, timeZone, afterMs)!;
      expect(nextMs).toBeGreaterThan(afterMs);
      expect(nextMs - afterMs).toBeLessThanOrEqual((hour === null ? 2 : 25) * 60 * MINUTE_MS);
      if (offsetAt(timeZone, nextMs) > offsetAt(timeZone, nextMs - MINUTE_MS)) return;
      const readings = [nextMs, nextMs - 60 * MINUTE_MS].map((ms) => new Date(nextMs + offsetAt(timeZone, ms)));
      const times = readings.map((local) => [hour === null ? null : local.getUTCHours(), local.getUTCMinutes()]);
      expect(times).toContainEqual([hour, minute]);
    },
    { cost: 3 },
  );

  const good = fc.constantFrom('0 4 * * *', '*/5 1-3 L JAN FRI#2', '0,30 0 29 2 ?', '@daily', '2030-01-31T18:00');
  fuzz(
    'a pattern that passes the check never throws afterwards',
    fc.tuple(mistyped(good), zone, moment),
    ([pattern, timeZone, afterMs]) => {
      if (cronErrors(pattern, { once: true }).length > 0) return;
      expect(nextTimeMs(pattern, timeZone, afterMs) ?? Infinity).toBeGreaterThan(afterMs);
    },
  );
});
