import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { readBundle } from '../../../lib/image/bundles';
import { projectRoot } from '../../support/commands';
import { HubClient, serverView, startHub, type TestHub } from '../../support/hub';

jest.setTimeout(30_000);

let hub: TestHub;
beforeAll(async () => {
  hub = await startHub({ bundle: true });
});
afterAll(() => hub.close());

test("the hub's bundle holds no Kubernetes client", () => {
  const [ofHub, ofAgent] = ['hub', 'agent'].map((name) => readBundle(name).toString());
  for (const mark of ['serviceaccount', 'found no kubeconfig']) {
    expect([ofHub.includes(mark), ofAgent.includes(mark)]).toEqual([false, true]);
  }
});

test('the hub serves the dashboard, probes and metrics, stops cleanly, and rebuilds its view from the agents', async () => {
  const [eu, viewer] = [await hub.agent('eu', { servers: [serverView('arena-0')] }), hub.client('viewer')];
  expect((await hub.client().get('/')).text).toContain('<script');
  const health = new HubClient(`http://127.0.0.1:${hub.lines.find(({ listener }) => listener === 'health')!.port}`);
  expect([(await health.get('/readyz')).status, (await viewer.get('/metrics')).status]).toEqual([200, 404]);
  expect((await health.get('/metrics')).text).toMatch(
    /cluster_live\{cluster="eu"\} 1\n.*cluster_live\{cluster="us"\} 0/,
  );
  expect((await health.get('/metrics')).text).toContain('shardkit_hub_requests_total{route="other",code="404"} 1');

  const watch = await viewer.stream('watch');
  const { version } = await watch.first('synced');
  await hub.stop();
  expect([(await watch.first('end')).error.code, await eu.closed]).toEqual(['Unavailable', 'the hub is stopping']);
  expect(hub.lines.at(-1)!.msg).toBe('Stopped');

  await eu.put({ servers: [serverView('arena-1')] });
  await hub.start();
  expect((await viewer.get('servers')).body).toMatchObject({ total: 0, stale: [{ cluster: 'eu' }, { cluster: 'us' }] });
  await hub.agent('eu', eu);
  const resumed = await viewer.stream(`watch?since=${version}`);
  await resumed.first('synced');
  expect([resumed.events[0].event, resumed.of('changes')[0].servers.put.length]).toEqual(['reset', 2]);
});

test('the hub refuses to start without TLS unless a proxy is configured', () => {
  const config = hub.write('plain.json', JSON.stringify({ clusters: [{ name: 'eu', tokenFile: 'eu' }] }));
  const flags = [`--config=${config}`, '--bind-address=127.0.0.1:0', '--health-probe-bind-address=0'];
  const { status, stderr } = spawnSync(process.execPath, [join(projectRoot, 'build/bundles/hub.js'), ...flags], {
    timeout: 10_000,
  });
  expect([status, `${stderr}`]).toEqual([2, `hub: ${config}: tls: is required\n`]);
});
