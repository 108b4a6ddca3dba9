import { ConfigMaps, Leases, Pods, Secrets } from '../../lib/api/kubernetes/resources';
import { WORKLOAD_MANAGER } from '../../lib/api/platform/workload-manager';
import { systemClock } from '../../lib/runtime/clock';
import { connect } from '../../lib/runtime/kube/kubeconfig';
import { silentLogger } from '../../lib/runtime/log';
import { Manager } from '../../lib/runtime/manager';
import { api, attempt, cluster, eventually, statefulSetManifest, useScope } from '../support';
import { startApiProxy } from '../support/api-proxy';

const SHORT_LEASE = ['--leader-elect-lease-duration=6s', '--leader-elect-renew-deadline=5s'];
const scope = useScope({ managers: [], args: { workload: [...SHORT_LEASE, '--leader-elect-retry-period=300ms'] } });

test.concurrent('one of two processes leads; a frozen leader is replaced, and exits when it resumes', async () => {
  const [a, b] = [scope.replica('workload'), scope.replica('workload')];
  const lease = { namespace: scope.home, name: WORKLOAD_MANAGER.lease };
  const holder = async () => (await api.get(Leases, lease)).spec.holderIdentity?.split('_')[0] ?? '';
  const runs = async (name: string) => {
    await scope.apply(statefulSetManifest(name, { replicas: 1 }));
    await eventually(() => scope.get(Pods, `${name}-0`));
  };

  // Both are ready, and serve one certificate, though they raced to make it.
  await Promise.all([a.start(), b.start()]);
  await runs('first');
  const [leader, standby] = (await holder()) === a.launch.env.POD_NAME ? [a, b] : [b, a];
  const [leading, waiting] = [await leader.metrics(), await standby.metrics()];
  expect(leading).toMatch(/^shardkit_leader 1$/m);
  expect(leading).toMatch(/^shardkit_api_writes_total{method="POST",resource="pods"} 1$/m);
  expect(leading).toMatch(/^shardkit_queue_depth{controller="statefulset"} \d+$/m);
  expect(waiting).toMatch(/^shardkit_leader 0$/m);
  expect(waiting).not.toMatch(/shardkit_queue_depth|shardkit_reconcile_duration_seconds_count/);
  expect(await api.list(Secrets, { namespace: scope.home })).toHaveLength(1);
  expect((a.log() + b.log()).match(/Stored a certificate/g)).toHaveLength(1);
  for (const input of [leading, waiting]) {
    expect(await attempt('promtool', ['check', 'metrics'], { input })).toEqual({ code: 0, stdout: '', stderr: '' });
  }

  process.kill(leader.pid!, 'SIGSTOP');
  await runs('second');
  expect(await holder()).toBe(standby.launch.env.POD_NAME);
  await standby.stop();
  expect(await holder()).toBe('');

  // The frozen process is now the only one that could act on a new set.
  await api.patch(Leases, lease, { spec: { holderIdentity: 'elsewhere', leaseDurationSeconds: 3600 } });
  await scope.apply(statefulSetManifest('third', { replicas: 1 }));
  process.kill(leader.pid!, 'SIGCONT');
  await eventually(() => leader.crashes.length > 0);
  expect(leader.crashes.splice(0)).toEqual([expect.stringContaining('exit code 1')]);
  expect([await scope.find(Pods, 'third-0'), await holder()]).toEqual([undefined, 'elsewhere']);
  const lines = leader.log().trim().split('\n');
  expect(lines.map((line) => JSON.parse(line)).at(-1)).toMatchObject({
    error: expect.stringContaining('lost the lease'),
  });
});

/** A manager in this process, behind a proxy, with a clock that can jump to simulate a freeze. */
async function managerOf(name: string) {
  const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
  const frozen = { forMs: 0 };
  const clock = { ...systemClock, monotonic: () => performance.now() + frozen.forMs };
  const timing = { durationMs: 900_000, renewDeadlineMs: 600_000, retryMs: 300_000 };
  const election = { lease: scope.ref(name), identity: name, timing };
  const { connection } = proxy;
  const manager = new Manager({
    connection,
    clock,
    election,
    fieldManager: name,
    log: silentLogger,
    namespace: scope.namespace,
  });
  const stop = new AbortController();
  scope.atEnd(() => [stop.abort(), proxy.close()]);
  const create = (map: string) => manager.kube.create(ConfigMaps, { metadata: scope.ref(map) });
  return { manager, proxy, frozen, stop, create };
}

test.concurrent('no write is sent before the lease is held or after its deadline, not even a retry', async () => {
  const { manager, proxy, frozen, stop, create } = await managerOf('fenced');
  await expect(create('early')).rejects.toMatchObject({ reason: 'NotLeader' });
  void manager.run(stop.signal);
  await eventually(() => manager.leading);
  await create('in-time');

  proxy.intercept = (_, response) => {
    [proxy.intercept, frozen.forMs] = [undefined, 600_000];
    return !!response.writeHead(429).end();
  };
  await expect(create('retried')).rejects.toMatchObject({ reason: 'NotLeader' });
  await expect(manager.kube.delete(ConfigMaps, scope.ref('in-time'))).rejects.toMatchObject({ reason: 'NotLeader' });
  const found = await Promise.all(
    ['early', 'in-time', 'retried'].map((name) => manager.kube.get(ConfigMaps, scope.ref(name))),
  );
  expect(found.map(Boolean)).toEqual([false, true, false]);
});

test.concurrent('controllers wait for every cache, and finish before the lease is released at shutdown', async () => {
  const { manager, proxy, stop, create } = await managerOf('orderly');
  const [confined, everywhere] = [manager.watch(ConfigMaps), manager.watch(ConfigMaps, { allNamespaces: true })];
  expect(manager.watch(ConfigMaps, {})).toBe(confined);
  let finish: (() => void) | undefined;
  const reconcile = async () => {
    await new Promise<void>((resolve) => {
      finish = resolve;
    });
    await create('last-word');
    return { on: 'change' } as const;
  };
  manager.control({ name: 'slow', reconcile }).add('key');
  proxy.intercept = ({ url }, response) => url!.startsWith('/api/v1/configmaps') && !!response.writeHead(403).end();
  const running = manager.run(stop.signal);
  await eventually(() => proxy.requests.filter((request) => request.includes('/v1/configmaps')).length > 2);
  expect([manager.ready, finish, await scope.find(Leases, 'orderly')]).toEqual([false, undefined, undefined]);

  proxy.intercept = undefined;
  await eventually(() => finish !== undefined);
  const elsewhere = (cache: typeof confined) =>
    cache.values().some(({ metadata }) => metadata.namespace !== scope.namespace);
  expect([elsewhere(confined), elsewhere(everywhere)]).toEqual([false, true]);

  const brief = new AbortController();
  await manager.watch(Secrets, { signal: brief.signal }).synced;
  await eventually(() => proxy.watchCount() === 3);
  brief.abort();
  await eventually(() => proxy.watchCount() === 2);

  stop.abort();
  await eventually(() => !manager.ready);
  expect((await scope.get(Leases, 'orderly')).spec.holderIdentity).toBe('orderly');
  finish!();
  await running;
  expect(await scope.find(ConfigMaps, 'last-word')).toBeDefined();
  expect((await scope.get(Leases, 'orderly')).spec.holderIdentity).toBeFalsy();
});
