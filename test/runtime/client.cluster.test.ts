import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GameServerSets } from '../../lib/api/game-server-set';
import { ConfigMaps, Events, Pods } from '../../lib/api/kubernetes/resources';
import { systemClock } from '../../lib/runtime/clock';
import { EventSink } from '../../lib/runtime/events';
import { Kube } from '../../lib/runtime/kube/client';
import { type Connection, tokenFile } from '../../lib/runtime/kube/connection';
import { connect } from '../../lib/runtime/kube/kubeconfig';
import type { TransportOptions } from '../../lib/runtime/kube/transport';
import { silentLogger } from '../../lib/runtime/log';
import { api, cluster, gameServerSetManifest, useScope } from '../support';
import { startApiProxy } from '../support/api-proxy';

const scope = useScope({ managers: [] });
const map = (name: string, data = {}) => ({ metadata: scope.ref(name), data });

async function client(options: Partial<TransportOptions> = {}, changes: Partial<Connection> = {}) {
  const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
  const kube = new Kube({ ...proxy.connection, ...changes }, { fieldManager: 'runtime-test', ...options });
  scope.atEnd(() => [kube.close(), proxy.close()]);
  return { kube, proxy };
}

test.concurrent('reads and writes conditionally, all on one connection', async () => {
  const { kube, proxy } = await client();
  const ref = scope.ref('verbs');
  expect(await kube.get(ConfigMaps, ref)).toBeUndefined();
  const first = await kube.create(ConfigMaps, map('verbs', { a: 'ü' }));
  expect(await kube.createIfAbsent(ConfigMaps, map('verbs'))).toBeUndefined();
  await kube.patchIfUnchanged(ConfigMaps, first, { data: { b: '2' } });
  await kube.patch(ConfigMaps, ref, [{ op: 'add', path: '/data/c', value: '3' }], { type: 'json' });

  const conflict = { code: 409, reason: 'Conflict' };
  const { resourceVersion, uid } = first.metadata;
  await expect(kube.patchIfUnchanged(ConfigMaps, first, { data: { b: 'x' } })).rejects.toMatchObject(conflict);
  await expect(kube.replace(ConfigMaps, first)).rejects.toMatchObject(conflict);
  await expect(kube.delete(ConfigMaps, ref, { resourceVersion })).rejects.toMatchObject(conflict);
  await expect(kube.patch(ConfigMaps, ref, map('verbs', { b: '4' }), { type: 'apply' })).rejects.toMatchObject(
    conflict,
  );
  await kube.patch(ConfigMaps, ref, map('verbs', { b: '4' }), { type: 'apply', force: true });
  await kube.patch(ConfigMaps, ref, { data: { dry: 'run' } }, { dryRun: true });
  await kube.delete(ConfigMaps, ref, { dryRun: true });
  await expect(kube.delete(ConfigMaps, scope.ref(''))).rejects.toThrow('is not the name of an object');
  expect((await scope.get(ConfigMaps, 'verbs')).data).toEqual({ a: 'ü', b: '4', c: '3' });

  expect([await kube.delete(ConfigMaps, ref, { uid }), await kube.delete(ConfigMaps, ref)]).toEqual([true, false]);
  expect(proxy.connections).toBe(1);
});

test.concurrent('writes a status only when it differs, and passes on warnings', async () => {
  const warnings: string[] = [];
  const { kube, proxy } = await client({ warn: (warning) => warnings.push(warning) });
  const set = await kube.create(GameServerSets, {
    ...gameServerSetManifest('', { spec: { typo: 1 } }),
    metadata: scope.ref('set'),
  });
  const status: any = { replicas: 1, readyReplicas: 0, availableReplicas: 0, currentReplicas: 0, updatedReplicas: 0 };
  await kube.writeStatus(GameServerSets, await kube.writeStatus(GameServerSets, set, status), { ...status });
  expect((await scope.get(GameServerSets, 'set')).status).toEqual(status);
  expect(proxy.requests.filter((request) => request.includes('/status'))).toHaveLength(1);
  expect(warnings).toEqual(['unknown field "spec.typo"']);
});

test.concurrent('a burst takes few connections, and a long list comes in pages', async () => {
  const { kube, proxy } = await client();
  const labels = { burst: 'yes' };
  const names = Array.from({ length: 260 }, (_, i) => `burst-${i}`);
  const data = { padding: 'x'.repeat(600) };
  await Promise.all(names.map((name) => kube.create(ConfigMaps, { metadata: { ...scope.ref(name), labels }, data })));
  const listed = await kube.list(ConfigMaps, { namespace: scope.namespace, labelSelector: 'burst=yes' });
  expect(listed.map(({ metadata }) => metadata.name).sort()).toEqual(names.sort());
  expect(listed[0]).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap' });
  expect(proxy.requests.filter((request) => request.includes('continue='))).toHaveLength(1);
  expect(proxy.connections).toBeLessThanOrEqual(40);
});

test.concurrent('waits as long as a 429 asks, and fails after too many attempts', async () => {
  const waits: number[] = [];
  const { kube, proxy } = await client({ clock: { ...systemClock, sleep: async (ms) => void waits.push(ms) } });
  let refusals = 2;
  proxy.intercept = (_, response) => refusals-- > 0 && !!response.writeHead(429, { 'retry-after': 7 }).end('Too many');
  await kube.create(ConfigMaps, map('throttled'));
  expect(waits.map((ms) => Math.floor(ms / 1000))).toEqual([7, 7]);
  expect(await scope.find(ConfigMaps, 'throttled')).toBeDefined();

  refusals = Infinity;
  await expect(kube.get(ConfigMaps, scope.ref('throttled'))).rejects.toMatchObject({ code: 429 });
  const sent = proxy.requests.length;
  await expect(kube.request({ method: 'POST', path: '/eviction', retry: false })).rejects.toThrow('429: Too many');
  expect(proxy.requests).toHaveLength(sent + 1);
});

test.concurrent('retries a read whose connection is reset, but never a write', async () => {
  const { kube, proxy } = await client();
  let cuts = 1;
  proxy.intercept = ({ socket }) => cuts-- > 0 && !!socket.destroy();
  expect(await kube.get(ConfigMaps, scope.ref('cut'))).toBeUndefined();
  cuts = 1;
  await expect(kube.create(ConfigMaps, map('cut'))).rejects.toMatchObject({ code: 0, reason: 'Unreachable' });
  expect(proxy.requests.map((request) => request.split(' ')[0])).toEqual(['GET', 'GET', 'POST']);
});

test.concurrent('a rate limit delays the requests that exceed its burst', async () => {
  const waits: number[] = [];
  const clock = { ...systemClock, monotonic: () => 0, sleep: async (ms: number) => void waits.push(ms) };
  const { kube } = await client({ clock, rate: { perSecond: 5, burst: 2 } });
  await Promise.all([1, 2, 3, 4].map(() => kube.get(ConfigMaps, scope.ref('absent'))));
  expect(waits).toEqual([200, 400]);
});

test.concurrent(
  'rereads the token file at once when the old one is refused, and otherwise within a minute',
  async () => {
    const file = join(scope.dir, 'token');
    const rotateTo = async (name: string) => {
      await scope.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } });
      const path = `/api/v1/namespaces/${scope.namespace}/serviceaccounts/${name}/token`;
      writeFileSync(file, (await api.request('POST', path, { body: { spec: {} } })).status.token);
    };
    let now = 0;
    const { kube } = await client({}, { credentials: tokenFile(file, { ...systemClock, now: () => now }) });
    // The accounts have no rights, and the 403 names the caller.
    const ask = () => kube.get(ConfigMaps, scope.ref('any'));
    writeFileSync(file, 'expired');
    await expect(ask()).rejects.toMatchObject({ code: 401 });
    await rotateTo('first');
    await expect(ask()).rejects.toThrow(':first" cannot get');
    await rotateTo('second');
    await expect(ask()).rejects.toThrow(':first" cannot get');
    now += 60_000;
    await expect(ask()).rejects.toThrow(':second" cannot get');
  },
);

test.concurrent('repeats of an event become one event with a count', async () => {
  const { kube } = await client();
  const sink = new EventSink({ kube, log: silentLogger, clock: systemClock });
  for (let i = 0; i < 5; i++) {
    sink.recorder('tester').warning(Pods, { metadata: scope.ref('arena-0') }, 'Stuck', 'no room');
    if (i === 0) await sink.flush();
  }
  await sink.flush();
  expect(await api.list(Events, { namespace: scope.namespace, fieldSelector: 'reason=Stuck' })).toMatchObject([
    { count: 5, type: 'Warning', source: { component: 'tester' }, involvedObject: { kind: 'Pod', name: 'arena-0' } },
  ]);
});

test.each(['pod/a', '100%', '.', '..'])('no object has the name %s', async (name) => {
  const { kube } = await client();
  expect(await kube.get(ConfigMaps, scope.ref(name))).toBeUndefined();
});
