import { X509Certificate } from 'node:crypto';
import { parseCertificate } from '../../lib/runtime/webhook/certificate';
import { renewIfNeeded, type ServingCertificate } from '../../lib/runtime/webhook/renewal';

const NAME = 'hooks.system.svc';
const DAY_MS = 86_400_000;
const NOW = Date.UTC(2030, 0, 1);
const EMPTY: ServingCertificate = { cert: '', key: '', bundle: '' };

/** Issued for NAME at NOW by release 0.1.0, which had its own DER encoder. The key is used nowhere else. */
const STORED_CERT = `-----BEGIN CERTIFICATE-----
MIIBpjCCAUygAwIBAgIQAR3we4RWcU0ONlrXbcXpLDAKBggqhkjOPQQDAjA6MTgw
NgYDVQQDDC9zaGFyZGtpdCB3ZWJob29rIDFkZjA3Yjg0NTY3MTRkMGUzNjVhZDc2
ZGM1ZTkyYzAeFw0yOTEyMzEyMzAwMDBaFw0zMTAxMDEwMDAwMDBaMDoxODA2BgNV
BAMML3NoYXJka2l0IHdlYmhvb2sgMWRmMDdiODQ1NjcxNGQwZTM2NWFkNzZkYzVl
OTJjMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEKKFiZMjr4Al3n0CVmfmxDqWR
VQmE/DnzgmR233jyoUFx1fZrOD0oqJp6av4tTIh957TA7NdWSVpPgeIowSF28KM0
MDIwGwYDVR0RBBQwEoIQaG9va3Muc3lzdGVtLnN2YzATBgNVHSUEDDAKBggrBgEF
BQcDATAKBggqhkjOPQQDAgNIADBFAiEAzX7/l/xT/jP0OYvBpQUPlk5JTy2xgf0W
g1u6n/cy2m8CIAsr4HXCDiRhszzQ77W1oi/xS2qQ9az2MHWvOaJpvYsH
-----END CERTIFICATE-----
`;
const STORED_KEY = `-----BEGIN PRIVATE KEY-----
MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgFuMyFnGdeMoeqnBx
miBSxmjQdMjBZJHr+wDpqSXMc4qhRANCAAQooWJkyOvgCXefQJWZ+bEOpZFVCYT8
OfOCZHbfePKhQXHV9ms4PSiomnpq/i1MiH3ntMDs11ZJWk+B4ijBIXbw
-----END PRIVATE KEY-----
`;
const stored: ServingCertificate = { cert: STORED_CERT, key: STORED_KEY, bundle: STORED_CERT };

test.each([2030, 2049, 2060])('a certificate issued in %i is valid for a year, and is not a CA', async (year) => {
  const now = Date.UTC(year, 5, 1);
  const issued = (await renewIfNeeded(EMPTY, NAME, now))!;
  const parsed = new X509Certificate(issued.cert);
  expect([parsed.checkHost(NAME), parsed.verify(parsed.publicKey), parsed.ca]).toEqual([NAME, true, false]);
  expect(parsed.keyUsage).toEqual(['1.3.6.1.5.5.7.3.1']);
  // This is the standard PEM layout, whose final newline lets certificates be joined into a CA bundle.
  expect(issued.cert).toBe(parsed.toString());
  expect(parseCertificate(issued)).toEqual({
    dnsNames: [NAME],
    notBefore: now - 3_600_000,
    notAfter: now + 365 * DAY_MS,
  });
});

test.each([
  { rule: 'keeps a certificate with over a third of its life left', secret: stored, days: 240, trusts: undefined },
  { rule: 'keeps a certificate from a replica whose clock is ahead', secret: stored, days: -1, trusts: undefined },
  {
    rule: 'renews with a third left, and still trusts the old certificate',
    secret: stored,
    days: 245,
    trusts: STORED_CERT,
  },
  { rule: 'stops trusting an expired certificate', secret: stored, days: 366, trusts: '' },
  { rule: 'replaces a certificate that cannot be read', secret: { ...stored, cert: 'junk' }, days: 0, trusts: '' },
])('$rule', async ({ secret, days, trusts }) => {
  const next = await renewIfNeeded(secret, NAME, NOW + days * DAY_MS);
  expect(next?.bundle.replace(next.cert, '')).toBe(trusts);
  expect(next?.cert).not.toBe(STORED_CERT);
});

test('replaces a certificate whose key does not match, and stops trusting it', async () => {
  const { key } = (await renewIfNeeded(EMPTY, NAME, NOW))!;
  const next = (await renewIfNeeded({ ...stored, key }, NAME, NOW))!;
  expect(next.cert).not.toBe(STORED_CERT);
  expect(next.bundle).toBe(next.cert);
});

test("replicas that disagree on the Service's name settle on one certificate", async () => {
  const both = (await renewIfNeeded(stored, 'other.system.svc', NOW))!;
  expect(await renewIfNeeded(both, NAME, NOW)).toBeUndefined();
  expect(await renewIfNeeded(both, 'other.system.svc', NOW)).toBeUndefined();
});

test('a lost CA bundle is restored without a new key', async () => {
  expect(await renewIfNeeded({ ...stored, bundle: '' }, NAME, NOW)).toEqual(stored);
});
