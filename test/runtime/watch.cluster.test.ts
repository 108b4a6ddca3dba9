import { GameServerSets } from '../../lib/api/game-server-set';
import type { Resource } from '../../lib/api/kubernetes/object';
import { ConfigMaps, Pods, resource, Services } from '../../lib/api/kubernetes/resources';
import { Watcher, type WatchOptions } from '../../lib/runtime/cache/watcher';
import { systemClock } from '../../lib/runtime/clock';
import { Kube } from '../../lib/runtime/kube/client';
import { connect } from '../../lib/runtime/kube/kubeconfig';
import { silentLogger } from '../../lib/runtime/log';
import { api, cluster, eventually, gameServerSetManifest, installCrds, podManifest, useScope } from '../support';
import { startApiProxy } from '../support/api-proxy';
import { Crds } from '../support/crds';

const scope = useScope({ managers: [] });
const meta = (topic: string, name: string, more = {}) => ({
  ...scope.ref(`${topic}-${name}`),
  labels: { topic },
  ...more,
});
const add = (topic: string, name: string) => api.create(ConfigMaps, { metadata: meta(topic, name) });

/** Watches the objects of one topic through a proxy of its own. */
async function watch(kind: Resource<any>, topic: string, options: WatchOptions<any, any> = {}) {
  const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
  const kube = new Kube(proxy.connection, { fieldManager: 'runtime-test' });
  const clock = { ...systemClock, sleep: (ms: number) => systemClock.sleep(Math.min(ms, 100)) };
  const restarts: string[] = [];
  const context = { kube, clock, log: silentLogger, onRestart: (_: unknown, cause: string) => restarts.push(cause) };
  const cache = new Watcher(kind, { namespace: scope.namespace, labelSelector: `topic=${topic}`, ...options }, context);
  const changes: string[] = [];
  const nameOf = ({ metadata }: any): string => metadata.name.slice(topic.length + 1);
  cache.onChange((now, before) => changes.push(`${!before ? '+' : now ? '~' : '-'}${nameOf(now ?? before)}`));
  const stop = new AbortController();
  const running = cache.run(stop.signal);
  scope.atEnd(() => (stop.abort(), kube.close(), proxy.close(), running));
  await cache.synced;
  if (cache.available) await eventually(() => proxy.watchCount() === 1);
  const holds = (...names: string[]) => eventually(() => expect(cache.values().map(nameOf).sort()).toEqual(names));
  const lists = () => proxy.requests.filter((request) => request.includes('limit=')).length;
  return { kube, proxy, cache, changes, restarts, holds, lists };
}

test.concurrent('sees changes by others, and resumes without a relist when its connection is cut', async () => {
  await add('cut', 'a');
  const { proxy, cache, changes, holds, lists } = await watch(ConfigMaps, 'cut');
  await api.create(ConfigMaps, { metadata: meta('cut', 'b'), data: { long: '✓'.repeat(100_000) } });
  await holds('a', 'b');
  expect(cache.get(`${scope.namespace}/cut-b`).data.long).toBe('✓'.repeat(100_000));
  expect(cache.values().map(({ metadata }) => metadata.managedFields)).toEqual([undefined, undefined]);
  proxy.cutWatches();
  await scope.patch(ConfigMaps, 'cut-a', { metadata: { labels: null } });
  await holds('b');
  expect([changes, lists()]).toEqual([['+a', '+b', '-a'], 1]);
});

test.concurrent('lists again when the API server no longer has its position', async () => {
  // A built-in kind's history may reach back to version 1. That of a custom kind starts with its CRD.
  const add = (name: string) => scope.apply({ ...gameServerSetManifest(name), metadata: meta('old', name) });
  await Promise.all([add('kept'), add('gone')]);
  const { proxy, changes, restarts, holds, lists } = await watch(GameServerSets, 'old');
  proxy.muteWatches();
  await Promise.all([add('new'), scope.delete(GameServerSets, 'old-gone')]);
  proxy.intercept = (request) => {
    request.url = request.url!.replace(/resourceVersion=\d+/, 'resourceVersion=1');
    proxy.intercept = undefined;
  };
  proxy.cutWatches();
  await holds('kept', 'new');
  expect([changes.slice(2), restarts.at(-1), lists()]).toEqual([['+new', '-gone'], 'expired', 2]);
});

test.concurrent('reconnects when its connection goes silent', async () => {
  const { proxy, restarts, holds, lists } = await watch(ConfigMaps, 'mute', { silenceMs: 1000 });
  proxy.muteWatches();
  await add('mute', 'a');
  await holds('a');
  expect([restarts[0], lists()]).toEqual(['silent', 1]);
});

test.concurrent('a bookmark moves its position though nothing that it selects has changed', async () => {
  const { proxy, cache, changes } = await watch(ConfigMaps, 'marks');
  // The API server sends one shortly before it ends a watch.
  proxy.intercept = (request) => {
    request.url = request.url!.replace(/timeoutSeconds=\d+/, 'timeoutSeconds=4');
  };
  proxy.cutWatches();
  const { metadata } = await add('unrelated', 'a');
  await eventually(() => Number(cache.position) >= Number(metadata.resourceVersion));
  expect(changes).toEqual([]);
});

test.concurrent('shows our own writes at once, and late watch events do not undo them', async () => {
  const { kube, proxy, cache, changes, holds } = await watch(ConfigMaps, 'own');
  const unmute = proxy.muteWatches();
  const [a, b] = [meta('own', 'a'), meta('own', 'b', { finalizers: ['shardkit.dev/test'] })];
  await kube.create(ConfigMaps, { metadata: a });
  await kube.patch(ConfigMaps, a, { data: { n: '1' } });
  await kube.delete(ConfigMaps, a);
  await kube.create(ConfigMaps, { metadata: a });
  await kube.patch(ConfigMaps, a, { metadata: { labels: null } });
  await kube.create(ConfigMaps, { metadata: b });
  await kube.delete(ConfigMaps, b);
  expect(cache.values()).toMatchObject([{ metadata: { deletionTimestamp: expect.any(String) } }]);
  await kube.patch(ConfigMaps, b, { metadata: { finalizers: null } });
  await kube.create(ConfigMaps, { metadata: meta('own', 'dry') }, { dryRun: true });
  const ours = ['+a', '~a', '-a', '+a', '-a', '+b', '~b', '-b'];
  expect(changes).toEqual(ours);

  unmute();
  await add('own', 'last');
  await holds('last');
  expect(changes).toEqual([...ours, '+last']);
});

test.concurrent.each([
  {
    topic: 'unscheduled',
    kind: Pods,
    spec: podManifest('', { podSpec: { schedulerName: 'none' } }).spec,
    stays: false,
  },
  { topic: 'graceful', kind: Pods, spec: podManifest('', { podSpec: { nodeName: 'none' } }).spec, stays: true },
  { topic: 'service', kind: Services, spec: { clusterIP: 'None' }, stays: false },
])(
  'the response to a deletion decides whether the object stays cached: $topic',
  async ({ topic, kind, spec, stays }) => {
    const { kube, proxy, cache } = await watch(kind, topic);
    proxy.muteWatches();
    const { metadata } = await kube.create(kind as Resource<any>, { metadata: meta(topic, 'a'), spec });
    await kube.delete(kind, metadata);
    expect(cache.values().map(({ metadata }) => !!metadata.deletionTimestamp)).toEqual(stays ? [true] : []);
  },
);

test.concurrent('keeps only what its transform returns', async () => {
  const transform = ({ metadata: { name }, data }: any) => data && { metadata: { name } };
  const { cache, holds } = await watch(ConfigMaps, 'slim', { transform });
  await Promise.all([add('slim', 'empty'), api.create(ConfigMaps, { metadata: meta('slim', 'a'), data: { n: '1' } })]);
  await holds('a');
  expect(cache.values()).toEqual([{ metadata: { name: 'slim-a' } }]);
  await scope.patch(ConfigMaps, 'slim-a', { data: null });
  await holds();
});

test.concurrent('an optional kind can be installed later, and removed again', async () => {
  const group = `${scope.namespace}.example.com`;
  const Widgets = resource(`${group}/v1`, 'Widget', 'widgets');
  const { cache, holds } = await watch(Widgets, 'late', { optional: true });
  expect(cache.available).toBe(false);

  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  const metadata = { name: `widgets.${group}` };
  const spec = { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions };
  scope.atEnd(() => api.delete(Crds, metadata));
  await installCrds([{ apiVersion: 'apiextensions.k8s.io/v1', kind: Crds.kind, metadata, spec }]);
  await api.create(Widgets, { metadata: meta('late', 'a') });
  await holds('a');
  expect(cache.available).toBe(true);

  await api.delete(Crds, metadata);
  await eventually(() => !cache.available && cache.size === 0);
});
