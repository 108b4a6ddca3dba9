import { systemClock as clock } from '../../lib/runtime/clock';
import { createLogger } from '../../lib/runtime/log';
import { WorkQueue } from '../../lib/runtime/queue';
import { TelemetrySdk } from '../../lib/runtime/telemetry/sdk';
import { startCollector } from '../support/collector';
import { eventually } from '../support/eventually';
import { recordedLog } from '../support/recorded-log';

function startSdk(endpoint: string, samplingRate = 1) {
  const { log, lines } = recordedLog();
  const describe = (controller: string, key: string) => ({ name: `reconcile ${controller}`, attributes: { key } });
  const resource = { 'service.name': 'm', 'k8s.pod.name': undefined };
  return { sdk: new TelemetrySdk({ endpoint, token: 't0k', resource, log, clock, samplingRate, describe }), lines };
}

/** Reconciles one key, which makes one request and fails. */
async function reconcileOnce(endpoint: string, samplingRate = 1) {
  const { sdk, lines } = startSdk(endpoint, samplingRate);
  const { tracer } = sdk;
  const log = createLogger({
    write() {},
    forward: (entry) => sdk.addLog(entry),
    context: () => tracer.logFields(),
  });
  const reconcile = async () => {
    await clock.sleep(1);
    tracer.request({ method: 'PATCH', path: '/api/v1/pods/a?x=1', resource: 'pods' }, 200, 0.5);
    throw new Error('boom');
  };
  const queue = new WorkQueue({ name: 'sets', reconcile }, { log, clock, around: tracer.reconcile.bind(tracer) });
  const observed = jest.spyOn(sdk, 'addLog').mockImplementationOnce((entry) => {
    sdk.addLog(entry);
    void queue.stop();
  });
  queue.add('games/a');
  queue.start();
  await eventually(() => observed.mock.calls.length > 0 && queue.active === 0);
  await sdk.close();
  return { sdk, lines };
}

test('a collector gets the reconcile, its request and its log line as one trace', async () => {
  const { endpoint, received, stop } = await startCollector();
  const { sdk } = await reconcileOnce(endpoint);
  await stop();

  const [{ resource, scopeSpans }] = received.trace![0].resourceSpans;
  const [request, reconcile] = scopeSpans[0].spans;
  const { traceId, spanId } = reconcile;
  expect([received.trace![0].token, sdk.dropped]).toEqual(['t0k', 0]);
  expect(resource.attributes).toEqual([{ key: 'service.name', value: { stringValue: 'm' } }]);
  expect(reconcile).toMatchObject({ name: 'reconcile sets', kind: 2, status: { code: 2, message: 'boom' } });
  expect(reconcile.attributes).toContainEqual({ key: 'key', value: { stringValue: 'games/a' } });
  expect([traceId, spanId].map((id) => Buffer.from(id, 'base64').length)).toEqual([16, 8]);
  expect(reconcile.endTimeUnixNano).toBeGreaterThan(reconcile.startTimeUnixNano);
  expect(Math.abs(reconcile.startTimeUnixNano / 1e6 - Date.now())).toBeLessThan(60_000);
  expect(request).toMatchObject({ name: 'PATCH pods', kind: 3, traceId, parentSpanId: spanId });
  expect(request.attributes).toContainEqual({ key: 'http.response.status_code', value: { intValue: 200 } });
  expect(received.logs![0].resourceLogs[0].scopeLogs[0].logRecords).toMatchObject([
    { body: { stringValue: 'Reconcile failed' }, severityNumber: 17, traceId, spanId },
  ]);
});

test('a sampling rate of 0 sends no span', async () => {
  const { endpoint, received, stop } = await startCollector();
  await reconcileOnce(endpoint, 0);
  await stop();
  expect(Object.keys(received)).toEqual(['logs']);
});

test('when the collector is down, records are dropped and counted, with one warning for each signal', async () => {
  const { endpoint, stop } = await startCollector();
  await stop();
  const { sdk, lines } = await reconcileOnce(endpoint);
  expect(sdk.dropped).toBe(3);
  expect(lines.map(({ level, signal }) => `${level} ${signal}`).sort()).toEqual(['WARN logs', 'WARN traces']);
});

test('log records that overflow the queue are counted as dropped, and the rest arrive', async () => {
  const { endpoint, received, stop } = await startCollector();
  const { sdk } = startSdk(endpoint);
  const log = createLogger({ write() {}, forward: (entry) => sdk.addLog(entry) });
  for (let line = 0; line < 5000; line++) log.info('Hello', { ids: [1, 2] });
  const records = () => received.logs!.flatMap(({ resourceLogs }) => resourceLogs[0].scopeLogs[0].logRecords);
  await eventually(() => records().length + sdk.dropped === 5000);
  await sdk.close();
  await stop();
  expect(sdk.dropped).toBeGreaterThan(0);
  expect(records()[0].attributes).toEqual([{ key: 'ids', value: { stringValue: '[1,2]' } }]);
});
