import { App, Chart } from 'cdk8s';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { GameServerSet } from 'shardkit';
import { parse, stringify } from 'yaml';
import { ALLOCATOR } from '../../../lib/api/allocation';
import { GameServers } from '../../../lib/api/game-server';
import { Pods, Secrets } from '../../../lib/api/kubernetes/resources';
import { connect } from '../../../lib/runtime/kube/kubeconfig';
import {
  api,
  cluster,
  eventually,
  gameServerSetManifest,
  hostPortNetwork,
  images,
  kubectl,
  simulate,
  useScope,
} from '../../support';
import { clientOf, endpointOf, matchmakerOf, tokenOf } from '../../support/allocation';
import { startApiProxy } from '../../support/api-proxy';
import { gameSets } from '../../support/game-sets';
import { shardkit } from '../../support/shardkit';

const scope = useScope();
const { make, edit, settled } = gameSets(scope);
const server = (name) => scope.get(GameServers, name);
const reasonOf = (call: Promise<unknown>) =>
  call.then(
    () => 'Allocated',
    (error) => error.reason,
  );
let token, client;

beforeAll(async () => {
  [token] = await Promise.all([
    matchmakerOf(scope),
    make('main', { replicas: 2, spec: { network: hostPortNetwork() } }),
  ]);
  client = await clientOf(scope, token);
});

async function send(method, path, body = '', authorization = `Bearer ${token}`) {
  const { url, ...trust } = await endpointOf(scope);
  return new Promise<{ status: number; body: any }>((resolve, reject) => {
    const call = request(url + path, { method, headers: { authorization }, ...trust }, async (answer) =>
      resolve({ status: answer.statusCode!, body: JSON.parse(Buffer.concat(await answer.toArray()).toString()) }),
    );
    call.on('error', reject).end(body);
  });
}

describe('with one manager', () => {
  test.concurrent('a server that outlives its pod can be released while that pod stops', async () => {
    await make('lasting', { replicas: 1, template: { reclaimPolicy: 'Delete' } });
    const match = await client.allocate({ set: 'lasting', waitSeconds: 30 });
    await scope.steer(Pods, 'lasting-0', simulate.terminating);
    await scope.delete(Pods, 'lasting-0');
    await eventually(async () => (await server('lasting-0')).status.currentState === 'Deleting');
    await client.release(match);
    expect((await server('lasting-0')).spec.opsState).toBe('None');
    await scope.steer(Pods, 'lasting-0', simulate.terminating, false);
    await settled('lasting');
  });

  test.concurrent(
    'an allocated server has its address and labels, is returned again for its key, and can be released or ended',
    async () => {
      const wish = { set: 'main', key: 'match 1', labels: { map: 'dust' } };
      const [first, again] = await Promise.all([client.allocate(wish), client.allocate(wish)]);
      expect(again).toEqual(first);
      const { externalAddresses } = (await server(first.name)).status.networkStatus;
      expect(first).toMatchObject({
        addresses: externalAddresses,
        address: `${externalAddresses[0].ip}:${externalAddresses[0].ports[0].port}`,
      });
      await eventually(async () =>
        expect((await scope.get(Pods, first.name)).metadata.labels['gs-sync/map']).toBe('dust'),
      );

      const second = await client.allocate({ set: 'main' });
      expect(await reasonOf(client.allocate({ set: 'main' }))).toBe('Exhausted');
      const waiting = client.allocate({ set: 'main', waitSeconds: 60 });
      await client.release(first);
      const third = await waiting;
      expect(third.name).toBe(first.name);
      await client.end(first);
      expect((await server(third.name)).spec.opsState).toBe('Allocated');
      expect((await server(third.name)).metadata.labels).not.toHaveProperty(['gs-sync/map']);
      await client.end(second);
      await eventually(async () => expect(await scope.find(Pods, second.name)).toBeUndefined());
    },
  );

  test.concurrent(
    'selectors are tried in order, the newest revision is preferred, and a cordoned node avoided',
    async () => {
      const spec = { updateStrategy: { rollingUpdate: { partition: 1 } } };
      const [node] = await scope.addNodes(1, { pool: `${scope.pool}-cordoned` });
      const cordoned = { replicas: 1, podLabels: { tier: 'gold' }, pool: `${scope.pool}-cordoned` };
      await Promise.all([
        make('gold', { replicas: 2, podLabels: { tier: 'gold' }, spec }),
        make('gilt', { ...cordoned, spec: { shardkit: { protection: { enabled: false } } } }),
        // A match on a cordoned node could be evicted before it is protected.
        make('brass', cordoned),
        make('tin', { replicas: 1, podLabels: { tier: 'tin' } }),
      ]);
      await kubectl(['cordon', node]);
      await make('gold', { replicas: 2, podLabels: { tier: 'gold' }, spec, image: images.busybox2 });
      // A partition would give the new revision only its share.
      const paused = { updateStrategy: { rollingUpdate: { paused: true } } };
      await make('gold', { replicas: 2, podLabels: { tier: 'gold' }, spec: paused, image: images.busybox2 });
      const selectors = ['gold', 'tin'].map((tier) => ({ matchLabels: { tier } }));
      const names = [];
      while (names.length < 4) names.push((await client.allocate({ selectors })).name);
      expect(names).toEqual(['gold-1', 'gold-0', 'gilt-0', 'tin-0']);
    },
  );

  test.concurrent('an allocation that nobody joins expires, and a confirmed one does not', async () => {
    await make('join', { replicas: 2 });
    const confirmed = await client.allocate({ set: 'join', joinTimeoutSeconds: 12 });
    await client.confirm(confirmed);
    const ignored = await client.allocate({ set: 'join', joinTimeoutSeconds: 13 });
    await eventually(async () => expect((await server(ignored.name)).spec.opsState).toBe('None'));
    expect((await server(confirmed.name)).spec.opsState).toBe('Allocated');
  });

  test.concurrent('field ownership is dropped from a server, unless a server-side apply depends on it', async () => {
    await make('owned', { replicas: 2 });
    const metadata = { name: 'owned-0', labels: { mine: 'yes' } };
    await scope.apply({ apiVersion: 'game.kruise.io/v1alpha1', kind: 'GameServer', metadata });
    const applied = await client.allocate({ selectors: [{ matchLabels: metadata.labels }], waitSeconds: 60 });
    const plain = await client.allocate({ set: 'owned' });
    expect((await server(applied.name)).metadata.managedFields).toContainEqual(
      expect.objectContaining({ operation: 'Apply' }),
    );
    expect((await server(plain.name)).metadata.managedFields).toBeUndefined();
  });

  test.concurrent('a grant covers its own set and no other', async () => {
    const chart = new Chart(new App(), 'games', { namespace: scope.namespace });
    new GameServerSet(chart, 'granted', { image: 'unused' }).grantAllocate({
      kind: 'ServiceAccount',
      name: 'matchmaker',
    });
    await scope.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'matchmaker' } });
    for (const object of chart.toJson().filter(({ kind }) => kind.startsWith('Role'))) await scope.apply(object);
    await make('granted', { replicas: 1 });
    const own = await tokenOf(scope.namespace, 'matchmaker');
    expect(await scope.kubectl(['get', 'configmap', ALLOCATOR.configMap, '-oyaml', `--token=${own}`])).toContain(
      'ca.crt',
    );
    const granted = await clientOf(scope, own);
    await granted.release(await granted.allocate({ set: 'granted' }));
    const refused = [
      granted.allocate({ set: 'main' }),
      granted.allocate({ selectors: [{}] }),
      granted.end({ name: 'main-0', id: '' }),
    ];
    expect(await Promise.all(refused.map(reasonOf))).toEqual(Array(3).fill('Forbidden'));
  });

  test.concurrent('each kind of bad request gets its own error, and the OpenAPI document needs no token', async () => {
    const path = `/v1/namespaces/${scope.namespace}/allocations`;
    const answers = await Promise.all([
      send('POST', path, '{"set":"main"}', ''),
      send('POST', path, '{"set":"main"}', 'Bearer nonsense'),
      send('POST', '/v1/namespaces/default/allocations', '{"set":"main"}'),
      send('POST', path, '{"set":'),
      send('POST', path, '{"set":"main","wait":1}'),
      send('POST', path, '{"set":"absent"}'),
      send('POST', path, ' '.repeat(70_000)),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 403, 400, 400, 404, 413]);
    expect((await send('GET', '/openapi.json', '', '')).body.paths).toHaveProperty([
      '/v1/namespaces/{namespace}/allocations',
    ]);
  });

  test.concurrent('the command needs only a kubeconfig, and wakes a set that has scaled to zero', async () => {
    await make('asleep', { spec: { network: hostPortNetwork(), shardkit: { autoscaling: { idle: 0, max: 1 } } } });
    const allocate = (...flags) => shardkit(['allocate', 'asleep', '-n', scope.namespace, ...flags]);
    const woken = JSON.parse((await allocate('--wait', '1m', '--key', 'k', '-o', 'json')).stdout);
    expect(woken).toMatchObject({ name: 'asleep-0', addresses: [{ ports: [{ protocol: 'UDP' }] }] });
    const [again, refused] = await Promise.all([allocate('--key', 'k'), allocate()]);
    expect(again.stdout).toBe(`asleep-0 ${woken.address}\n`);
    expect(refused).toMatchObject({ code: 1, stderr: 'error: no server in set asleep is Ready and idle\n' });
  });

  test.concurrent(
    'the command does not warn about an unanswered request to wake the set, once it has a server',
    async () => {
      await make('sleepy', { spec: { shardkit: { autoscaling: { idle: 0, max: 1 } } } });
      const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
      scope.atEnd(() => proxy.close());
      let wakes = 0;
      // The first request is never answered, and the second wakes the set.
      proxy.intercept = ({ method, url }) => method === 'PATCH' && url!.includes('/gameserversets/') && ++wakes === 1;
      const { server, ca, serverName } = proxy.connection;
      const config = parse(readFileSync(cluster.kubeconfig, 'utf8'));
      const authority = Buffer.from(ca!).toString('base64');
      config.clusters[0].cluster = { server, 'certificate-authority-data': authority, 'tls-server-name': serverName };
      const kubeconfig = join(scope.dir, 'proxied.kubeconfig');
      writeFileSync(kubeconfig, stringify(config));
      expect(
        await shardkit(['allocate', 'sleepy', '-n', scope.namespace, '--wait', '1m', '--kubeconfig', kubeconfig]),
      ).toMatchObject({ code: 0, stderr: 'No server is idle; waiting for the autoscaler to start one\n' });
    },
  );
});

test('a corrupt certificate is replaced, and the new one is published', async () => {
  const { ca } = await endpointOf(scope);
  await api.patch(Secrets, { namespace: scope.home, name: ALLOCATOR.secret }, { data: { 'tls.key': 'AAAA' } });
  await eventually(async () => {
    expect((await endpointOf(scope)).ca).not.toBe(ca);
    expect((await send('GET', '/openapi.json')).status).toBe(200);
  });
});

test('no server is given twice or lost, through a scale-down, a rollout, a drain and the death of the leader', async () => {
  const [drained] = await scope.addNodes(3);
  const updateStrategy = { rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible', maxUnavailable: '50%' } };
  const options = { replicas: 48, pool: scope.pool, spec: { updateStrategy, shardkit: { protection: {} } } };
  const standby = scope.replica('game');
  await Promise.all([make('busy', options), standby.start()]);
  const callers = await clientOf(scope, token, standby);

  const given = new Map<string, { key: string; pod: any }>();
  const take = async (key) => {
    const { name } = await callers.allocate({ set: 'busy', key, waitSeconds: 90 });
    expect(given.get(name)?.key ?? key).toBe(key);
    if (!given.has(name)) given.set(name, { key, pod: await scope.get(Pods, name) });
  };
  const during = (label, disturb) =>
    Promise.all([
      disturb(),
      ...[0, 1, 2, 3].map(async (caller) => {
        for (const round of [0, 1]) await take(`${label}-${caller}-${round}`);
      }),
    ]);

  await during('shrink', () => edit('busy', { replicas: 36 }));
  await during('update', () =>
    scope.apply(gameServerSetManifest('busy', { ...options, replicas: 36, image: images.busybox2 })),
  );
  await settled('busy');
  await kubectl(['cordon', drained]);
  await during('drain', async () => {
    const pods = (await scope.list(Pods)).filter(({ spec }) => spec.nodeName === drained);
    const isGiven = ({ metadata }) => given.has(metadata.name);
    await Promise.all(
      pods
        .filter(isGiven)
        .map(({ metadata }) => expect(scope.evict(metadata.name)).rejects.toMatchObject({ code: 429 })),
    );
    await Promise.all(pods.map(({ metadata }) => scope.evict(metadata.name).catch(() => {})));
  });
  await during('failover', () => scope.game.stop('SIGKILL'));
  for (const { key } of [...given.values()]) await take(key);
  await settled('busy');

  expect(given.size).toBe(32);
  const allocated = (await scope.list(GameServers, 'game.kruise.io/owner-gss=busy')).filter(
    ({ spec }) => spec.opsState === 'Allocated',
  );
  expect(allocated.map(({ metadata }) => metadata.name).sort()).toEqual([...given.keys()].sort());
  for (const [name, { pod }] of given) {
    const { metadata, spec } = await scope.get(Pods, name);
    expect([metadata.uid, metadata.deletionTimestamp, spec.containers[0].image]).toEqual([
      pod.metadata.uid,
      undefined,
      pod.spec.containers[0].image,
    ]);
  }
});
