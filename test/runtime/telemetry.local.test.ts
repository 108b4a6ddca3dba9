import { systemClock as clock } from '../../lib/runtime/clock';
import { createLogger } from '../../lib/runtime/log';
import { WorkQueue } from '../../lib/runtime/queue';
import { Exporter } from '../../lib/runtime/telemetry/exporter';
import { Tracer } from '../../lib/runtime/telemetry/tracer';
import { startCollector } from '../support/collector';
import { eventually } from '../support/eventually';
import { recordedLog } from '../support/recorded-log';

/** Reconciles one key, which makes one request and fails. */
async function reconcileOnce(endpoint: string, samplingRate = 1) {
  const own = recordedLog();
  const exporter = new Exporter({ endpoint, token: 't0k', resource: { 'service.name': 'm' }, log: own.log, clock });
  const describe = (controller: string, key: string) => ({ name: `reconcile ${controller}`, attributes: { key } });
  const tracer = new Tracer({ exporter, samplingRate, clock, describe });
  const log = createLogger({
    write() {},
    forward: (entry) => exporter.addLog(entry),
    context: () => tracer.logFields(),
  });
  const reconcile = async () => {
    await clock.sleep(1);
    tracer.request({ method: 'PATCH', path: '/api/v1/pods/a?x=1', resource: 'pods' }, 200, 0.5);
    throw new Error('boom');
  };
  const queue = new WorkQueue({ name: 'sets', reconcile }, { log, clock, around: tracer.reconcile.bind(tracer) });
  const observed = jest.spyOn(exporter, 'addLog').mockImplementationOnce((entry) => {
    exporter.addLog(entry);
    void queue.stop();
  });
  queue.add('games/a');
  queue.start();
  await eventually(() => observed.mock.calls.length > 0 && queue.active === 0);
  await exporter.close();
  return { exporter, lines: own.lines };
}

test('a collector gets the reconcile, its request and its log line as one trace', async () => {
  const { endpoint, received, stop } = await startCollector();
  const { exporter } = await reconcileOnce(endpoint);
  await stop();

  const [{ resource, scopeSpans }] = received.trace![0].resourceSpans;
  const [request, reconcile] = scopeSpans[0].spans;
  const { traceId, spanId } = reconcile;
  expect([received.trace![0].token, exporter.dropped]).toEqual(['t0k', 0]);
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

test('a collector that is down costs its records and a warning', async () => {
  const { endpoint, stop } = await startCollector();
  await stop();
  const { exporter, lines } = await reconcileOnce(endpoint);
  expect(exporter.dropped).toBe(3);
  expect(lines).toMatchObject(['traces', 'logs'].map((signal) => ({ level: 'WARN', signal })));
});
