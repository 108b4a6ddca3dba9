import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { systemClock } from '../../lib/runtime/clock';
import { listen } from '../../lib/runtime/listener';
import { silentLogger as log } from '../../lib/runtime/log';
import { Metrics } from '../../lib/runtime/metrics';
import type { AdmissionHandler } from '../../lib/runtime/webhook/admission';
import type { KeyPair } from '../../lib/runtime/webhook/certificate';
import { followCertificateFiles } from '../../lib/runtime/webhook/certificate-rotation';
import { selfSigned } from '../../lib/runtime/webhook/self-signed';
import { WebhookServer } from '../../lib/runtime/webhook/server';
import { eventually } from '../support/eventually';

const newPair = () => selfSigned({ dnsNames: ['hooks.test'], notBefore: 0, notAfter: Date.now() + 3_600_000 });
const reviewer = jest.fn<ReturnType<AdmissionHandler>, Parameters<AdmissionHandler>>();
const metrics = new Metrics();
const webhooks = new WebhookServer(new Map([['/check', reviewer]]), log, metrics);
let pair: KeyPair;
let port: number;

beforeAll(async () => {
  pair = await newPair();
  webhooks.serve(pair);
  port = await listen(webhooks.server, 'webhook', { host: '127.0.0.1', port: 0 }, log);
});
afterAll(() => void webhooks.server.close());

function post(body: string, path = '/check?timeout=3s') {
  const options = {
    host: '127.0.0.1',
    port,
    path,
    method: 'POST',
    ca: pair.cert,
    servername: 'hooks.test',
    agent: false,
  };
  return new Promise<{ code?: number; body: string }>((resolve, reject) => {
    request(options, async (response) => resolve({ code: response.statusCode, body: await text(response) }))
      .on('error', reject)
      .end(body);
  });
}

async function review(fields: object = {}) {
  const asked = { uid: 'u1', operation: 'CREATE', object: { kind: 'New' }, oldObject: null, ...fields };
  return JSON.parse((await post(JSON.stringify({ request: asked }))).body).response;
}

test("a refusal names each field's path, for the first 20 errors", async () => {
  const errors = Array.from({ length: 25 }, (_, i) => ({ path: ['spec', 'ids', i], message: 'must be a number' }));
  reviewer.mockReturnValue({ errors, warnings: ['two\nlines'] });
  const response = await review();
  expect(response).toMatchObject({ uid: 'u1', allowed: false, warnings: ['two lines'], status: { code: 422 } });
  expect(response.status.message).toMatch(/^spec\.ids\[0\]: must be a number; .*\[19\]: must be a number; and 5 more$/);
});

test.each([
  { operation: 'UPDATE', object: { kind: 'New' }, seen: { object: { kind: 'New' }, before: { kind: 'Old' } } },
  { operation: 'DELETE', object: null, seen: { object: { kind: 'Old' } } },
])('passes the reviewer the objects of $operation', async ({ operation, object, seen }) => {
  reviewer.mockReturnValue({ errors: [] });
  const response = await review({
    operation,
    namespace: 'games',
    object,
    oldObject: { kind: 'Old' },
    userInfo: { username: 'ann' },
  });
  expect(response).toEqual({ uid: 'u1', allowed: true });
  expect(reviewer).toHaveBeenLastCalledWith({ operation, namespace: 'games', username: 'ann', ...seen });
});

test('a reviewer that throws lets the write through, and is counted', async () => {
  reviewer.mockImplementation(() => Promise.reject(new Error('bug')));
  expect(await review()).toMatchObject({ allowed: true, warnings: [expect.stringContaining('could not be checked')] });
  expect(await metrics.render()).toContain('shardkit_webhook_reviews_total{webhook="/check",result="error"} 1');
});

test('rejects a request that is not an AdmissionReview', async () => {
  const replies = [
    post('{'),
    post('null'),
    post('{"request":{}}'),
    post('{}', '/other'),
    post('x'.repeat(8 * 2 ** 20)),
  ];
  expect((await Promise.all(replies)).map(({ code }) => code)).toEqual([400, 400, 400, 404, 413]);
});

test('reloads a certificate when its files change', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'certs-'));
  const stop = new AbortController();
  const clock = { ...systemClock, sleep: () => systemClock.sleep(10) };
  const following = followCertificateFiles(dir, webhooks, { clock, log }, stop.signal);
  pair = await newPair();
  writeFileSync(join(dir, 'tls.crt'), pair.cert);
  await expect(post('{}')).rejects.toThrow('self-signed');
  writeFileSync(join(dir, 'tls.key'), pair.key);
  await eventually(() => post('{}'));
  stop.abort();
  await following;
  rmSync(dir, { recursive: true });
});
