import { X509Certificate } from 'node:crypto';
import { factsOf } from '../../lib/runtime/webhook/certificate';
import { renewed } from '../../lib/runtime/webhook/renewal';

const NAME = 'hooks.system.svc';
const DAY_MS = 86_400_000;
const NOW = Date.UTC(2030, 0, 1);
const EMPTY = { cert: '', key: '', bundle: '' };
const first = renewed(EMPTY, NAME, NOW)!;

test.each([2030, 2049, 2060])('one made in %i is valid for the Service for a year, and can sign no other', (year) => {
  const now = Date.UTC(year, 5, 1);
  const made = renewed(EMPTY, NAME, now)!;
  const parsed = new X509Certificate(made.cert);
  expect([parsed.checkHost(NAME), parsed.verify(parsed.publicKey), parsed.ca]).toEqual([NAME, true, false]);
  expect(factsOf(made)).toEqual({ dnsNames: [NAME], notBefore: now - 3_600_000, notAfter: now + 365 * DAY_MS });
});

test.each([
  { rule: 'keeps a young one', held: first, days: 240, trusts: undefined },
  { rule: 'keeps one from a replica whose clock is ahead', held: first, days: -1, trusts: undefined },
  { rule: 'renews with a third left, and still trusts the old one', held: first, days: 245, trusts: first.cert },
  { rule: 'stops trusting one that has expired', held: first, days: 366, trusts: '' },
  { rule: 'replaces one that cannot be read', held: { ...first, cert: 'junk' }, days: 0, trusts: '' },
  {
    rule: "replaces one with another's key",
    held: { ...first, key: renewed(EMPTY, NAME, NOW)!.key },
    days: 0,
    trusts: '',
  },
])('$rule', ({ held, days, trusts }) => {
  const next = renewed(held, NAME, NOW + days * DAY_MS);
  expect(next?.bundle.replace(next.cert, '')).toBe(trusts);
  expect(next?.cert).not.toBe(first.cert);
});

test('replicas that disagree on the name settle on one certificate', () => {
  const both = renewed(first, 'other.system.svc', NOW)!;
  expect([renewed(both, NAME, NOW), renewed(both, 'other.system.svc', NOW)]).toEqual([undefined, undefined]);
});

test('a lost bundle is restored without a new key', () => {
  expect(renewed({ ...first, bundle: '' }, NAME, NOW)).toEqual(first);
});
