// Tests an allocator whose cache is frozen, and whose requests fail at the worst moment.
import { json } from 'node:stream/consumers';
import {
  ALLOCATION_ANNOTATION,
  ALLOCATION_ID_ANNOTATION,
  allocationOn,
  REQUEST_LABEL,
} from '../../../lib/api/allocation';
import { GameServers } from '../../../lib/api/game-server';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { Allocator } from '../../../lib/controllers/allocation/allocator';
import { systemClock as clock } from '../../../lib/runtime/clock';
import { connect } from '../../../lib/runtime/kube/kubeconfig';
import { silentLogger as log } from '../../../lib/runtime/log';
import { Manager } from '../../../lib/runtime/manager';
import { cluster, eventually, useScope } from '../../support';
import { startApiProxy } from '../../support/api-proxy';
import { gameSets } from '../../support/game-sets';

const scope = useScope();
const { edit, settled, tell, workload, ...sets } = gameSets(scope);
/** Without protection an allocation is a single write, which is easy to interrupt. */
const make = (set: string, options: object) =>
  sets.make(set, { spec: { shardkit: { protection: { enabled: false } } }, ...options });

/** Starts an allocator that takes over as a new leader does, and then gets no more watch events. */
async function frozenAllocator(set: string, isFrozen?: (watch: string) => boolean) {
  const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
  const { namespace } = scope;
  const manager = new Manager({ connection: proxy.connection, clock, log, namespace, fieldManager: set });
  const allocator = new Allocator(manager, () => () => {});
  const stop = new AbortController();
  scope.atEnd(() => [stop.abort(), proxy.close()]);
  void manager.run(stop.signal);
  await eventually(() => manager.ready && proxy.watchCount() >= 5);
  await allocator.takeOver();
  proxy.muteWatches(isFrozen);
  return {
    proxy,
    allocate: (request = {}, signal?: AbortSignal) =>
      allocator.allocate(namespace, { set, key: set, ...request }, signal),
    allocations: async () =>
      (await scope.list(GameServers, `game.kruise.io/owner-gss=${set}`))
        .filter(({ spec }) => spec.opsState === 'Allocated')
        .map((server) => allocationOn(server)?.id),
  };
}

/** Makes three servers that `only` can select by id, so that a repeat can be offered another server than at first. */
async function makeLabelled(set: string) {
  await make(set, { replicas: 3 });
  for (const id of '012') await scope.patch(GameServers, `${set}-${id}`, { metadata: { labels: { id } } });
}
const only = (id: number) => ({ selectors: [{ matchLabels: { id: String(id) } }] });

/** Drops the first matching write and keeps its body, so that the test can send it to the API server late. */
function delayWrite(proxy, fits: (request) => boolean) {
  const delayed = { body: undefined };
  const before = proxy.intercept;
  proxy.intercept = (request, response) => {
    if (delayed.body || !fits(request)) return before?.(request, response);
    void json(request).then((body) => {
      delayed.body = body;
      response.destroy();
    });
    return true;
  };
  return delayed;
}

const isPodWrite = ({ method, url }) => method === 'PUT' && url.includes('/pods/');
const isAboutPod =
  (name: string) =>
  ({ url }) =>
    url.endsWith(`/pods/${name}`);

/** Holds the first matching request while `meanwhile` runs, and then refuses it with this status code. */
function interrupt(proxy, fits: (request) => boolean, code: number, meanwhile: () => Promise<unknown>) {
  proxy.intercept = (request, response) => {
    if (!fits(request)) return false;
    proxy.intercept = undefined;
    void meanwhile().finally(() => response.writeHead(code).end('{}'));
    return true;
  };
}

/** The first write reaches the API server, and no request after it does. */
function cutAfterWrite(proxy, { losesReply }: { losesReply: boolean }) {
  proxy.losesReply = ({ method }) => {
    if (method !== 'GET') proxy.intercept = (_, response) => !!response.destroy();
    return losesReply && method !== 'GET';
  };
}

test.concurrent('a request that is repeated after its write went unanswered takes no second server', async () => {
  await make('unanswered', { replicas: 3 });
  const { proxy, allocate, allocations } = await frozenAllocator('unanswered');
  cutAfterWrite(proxy, { losesReply: true });
  await expect(allocate()).rejects.toMatchObject({ reason: 'Unreachable' });
  const allocated = await allocations();
  proxy.losesReply = undefined;
  proxy.intercept = undefined;
  expect([(await allocate()).id]).toEqual(allocated);
  expect(await allocations()).toEqual(allocated);
});

test.concurrent(
  'a repeated request takes no second server when its key was used in another set in between',
  async () => {
    await Promise.all([makeLabelled('between'), make('elsewhere', { replicas: 1 })]);
    const { proxy, allocate, allocations } = await frozenAllocator('between');
    cutAfterWrite(proxy, { losesReply: true });
    await expect(allocate(only(0))).rejects.toMatchObject({ reason: 'Unreachable' });
    proxy.losesReply = undefined;
    proxy.intercept = undefined;
    expect(await allocate({ set: 'elsewhere' })).toMatchObject({ name: 'elsewhere-0' });
    const { id, name } = await allocate(only(1));
    expect([name, await allocations()]).toEqual(['between-0', [id]]);
  },
);

test.concurrent(
  'a repeated request takes no second server when the first succeeded despite a lost response',
  async () => {
    await makeLabelled('recovered');
    const { proxy, allocate, allocations } = await frozenAllocator('recovered');
    proxy.losesReply = ({ method }) => method === 'PUT';
    const first = await allocate(only(0));
    expect(await allocate(only(1))).toEqual(first);
    expect(await allocations()).toEqual([first.id]);
  },
);

test.concurrent('an allocation that is written late does not replace the one that was returned', async () => {
  await makeLabelled('late');
  const { proxy, allocate } = await frozenAllocator('late');
  const delayed = delayWrite(proxy, ({ method }) => method === 'PUT');
  await expect(allocate(only(0))).rejects.toMatchObject({ reason: 'Unreachable' });
  const answered = await allocate(only(1));
  const { metadata, spec } = delayed.body!;
  await scope.patch(GameServers, 'late-0', { metadata: { ...metadata, resourceVersion: undefined }, spec });
  expect(await (await frozenAllocator('late')).allocate()).toEqual(answered);
});

test.concurrent('a slow request does not retry the same unavailable server again and again', async () => {
  await make('stale', { replicas: 3 });
  const { proxy, allocate } = await frozenAllocator('stale');
  for (const id of [0, 1]) await tell(`stale-${id}`, { opsState: 'Maintaining' });
  // Each write is throttled once, for longer than a ranking is cached.
  let writes = 0;
  proxy.intercept = ({ method }, response) =>
    method === 'PUT' && writes++ % 2 === 0 && !!response.writeHead(429, { 'retry-after': '1' }).end('{}');
  expect(await allocate()).toMatchObject({ name: 'stale-2' });
});

test.concurrent('a request moves on to its next selector when the first finds only an unavailable server', async () => {
  await makeLabelled('fallback');
  const { allocate } = await frozenAllocator('fallback');
  await tell('fallback-0', { opsState: 'Maintaining' });
  const selectors = [...only(0).selectors, ...only(2).selectors];
  expect(await allocate({ selectors })).toMatchObject({ name: 'fallback-2' });
});

test.concurrent('a waiting request does not block a request with the same key in another set', async () => {
  await Promise.all([make('empty', { replicas: 0 }), make('stocked', { replicas: 1 })]);
  const { allocate } = await frozenAllocator('empty');
  const caller = new AbortController();
  const waiting = allocate({ waitSeconds: 600 }, caller.signal).catch((error) => error);
  scope.atEnd(() => caller.abort());
  expect(await allocate({ set: 'stocked' })).toMatchObject({ name: 'stocked-0' });
  caller.abort();
  expect(await waiting).toMatchObject({ reason: 'Exhausted' });
});

test.concurrent('a repeated request is not given a server that is released while its pod is being read', async () => {
  await make('slipped', { replicas: 2 });
  const first = await (await frozenAllocator('slipped')).allocate();
  const { proxy, allocate, allocations } = await frozenAllocator('slipped');
  interrupt(proxy, isAboutPod(first.name), 429, () => tell(first.name, { opsState: 'None' }));
  const { id } = await allocate();
  expect(await allocations()).toEqual([id]);
});

test.concurrent('a repeated request is not given an allocation that has been released', async () => {
  await make('released', { replicas: 3 });
  const { allocate, allocations } = await frozenAllocator('released');
  const first = await allocate();
  await tell(first.name, { opsState: 'None' });
  const { id } = await allocate();
  expect(id).not.toBe(first.id);
  expect(await allocations()).toEqual([id]);
});

describe('under protection', () => {
  /** By default, the GameServers outlive their pods. */
  const makeRooms = (set: string, reclaimPolicy = 'Delete') =>
    make(set, { replicas: 2, template: { reclaimPolicy }, spec: { shardkit: { protection: {} } } });
  const markOn = async (name: string) => (await scope.get(Pods, name)).metadata.annotations[ALLOCATION_ID_ANNOTATION];
  const allocationIn = async (set: string) => {
    const servers = await scope.list(GameServers, `game.kruise.io/owner-gss=${set}`);
    const server = servers.find(({ spec }) => spec.opsState === 'Allocated');
    return { name: server.metadata.name, id: allocationOn(server)!.id };
  };

  async function replacePod(set: string, name: string) {
    const { uid } = (await scope.get(Pods, name)).metadata;
    await scope.delete(Pods, name);
    await eventually(async () => {
      const { metadata, status } = await scope.get(Pods, name);
      expect(metadata.uid).not.toBe(uid);
      expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Ready', status: 'True' }));
    });
    await settled(set);
  }

  async function giveToAnother(name: string) {
    const record = JSON.stringify({ id: 'next', time: '2030-01-01T00:00:00Z' });
    const metadata = { labels: { [REQUEST_LABEL]: null }, annotations: { [ALLOCATION_ANNOTATION]: record } };
    await scope.patch(GameServers, name, { metadata });
    await scope.patch(Pods, name, { metadata: { annotations: { [ALLOCATION_ID_ANNOTATION]: 'next' } } });
  }

  /** A leader writes an allocation to a server, and fails before it marks the pod. */
  async function abandonedAllocation(set: string, reclaimPolicy?: string) {
    await makeRooms(set, reclaimPolicy);
    const { proxy, allocate } = await frozenAllocator(set);
    cutAfterWrite(proxy, { losesReply: false });
    await expect(allocate()).rejects.toMatchObject({ reason: 'Unreachable' });
    return allocationIn(set);
  }

  test.concurrent.each(['Delete', 'Cascade'])(
    'the next leader finishes a half-made allocation (%s)',
    async (policy) => {
      const set = `halfway-${policy.toLowerCase()}`;
      const allocation = await abandonedAllocation(set, policy);
      expect(await markOn(allocation.name)).toBeUndefined();
      expect(await (await frozenAllocator(set)).allocate()).toMatchObject(allocation);
      expect(await markOn(allocation.name)).toBe(allocation.id);
    },
  );

  test.concurrent('a repeat does not release an allocation that the first request finishes meanwhile', async () => {
    const allocation = await abandonedAllocation('raced');
    const { proxy, allocate, allocations } = await frozenAllocator('raced');
    // The first request marks the pod. A scale-down then drains it, so the repeat cannot mark it again.
    const annotations = { [ALLOCATION_ID_ANNOTATION]: allocation.id };
    interrupt(proxy, isPodWrite, 409, async () => {
      await scope.patch(Pods, allocation.name, { metadata: { annotations } });
      await edit('raced', { replicas: 0 });
      await eventually(async () => (await scope.get(GameServers, allocation.name)).status.shardkit?.drain ?? false);
    });
    expect(await allocate()).toMatchObject(allocation);
    expect(await allocations()).toEqual([allocation.id]);
  });

  test.concurrent('a slow request neither returns nor marks a server that went to another match', async () => {
    await makeRooms('slow', 'Cascade');
    const { proxy, allocate } = await frozenAllocator('slow');
    let overtaken;
    const overtake = async () => {
      overtaken = (await allocationIn('slow')).name;
      await giveToAnother(overtaken);
    };
    interrupt(proxy, isPodWrite, 409, overtake);
    const { name } = await allocate();
    expect(name).not.toBe(overtaken);
    expect(await markOn(overtaken)).toBe('next');
  });

  test.concurrent('a repeat leaves a server alone that goes to another match while its pod is being read', async () => {
    const allocation = await abandonedAllocation('overtaken', 'Cascade');
    const { proxy, allocate } = await frozenAllocator('overtaken');
    interrupt(proxy, isAboutPod(allocation.name), 429, () => giveToAnother(allocation.name));
    expect((await allocate()).name).not.toBe(allocation.name);
    expect(await markOn(allocation.name)).toBe('next');
    expect(allocationOn(await scope.get(GameServers, allocation.name))?.id).toBe('next');
  });

  test.concurrent('a repeat drops a half-made allocation whose pod has been replaced', async () => {
    const allocation = await abandonedAllocation('gone');
    await replacePod('gone', allocation.name);
    const { allocate, allocations } = await frozenAllocator('gone');
    const { id, name } = await allocate();
    expect(id).not.toBe(allocation.id);
    expect(await allocations()).toEqual([id]);
    expect(await markOn(name)).toBe(id);
  });

  test.concurrent('a repeat is not given a completed allocation whose pod has been replaced', async () => {
    await makeRooms('answered');
    const { id, name } = await (await frozenAllocator('answered')).allocate();
    await replacePod('answered', name);
    expect((await (await frozenAllocator('answered')).allocate()).id).not.toBe(id);
  });

  test.concurrent('an allocation is not returned with the address of a pod that was replaced meanwhile', async () => {
    await makeRooms('replaced');
    const { proxy, allocate, allocations } = await frozenAllocator('replaced');
    let first;
    interrupt(proxy, isPodWrite, 409, async () => {
      first = await allocationIn('replaced');
      await replacePod('replaced', first.name);
    });
    const { id } = await allocate();
    expect(id).not.toBe(first.id);
    expect(await allocations()).toEqual([id]);
  });

  test.concurrent('a failing request does not roll back an allocation that was returned to a repeat', async () => {
    await makeRooms('stalled', 'Cascade');
    const { proxy, allocate, allocations } = await frozenAllocator('stalled');
    let answered;
    proxy.intercept = (request, response) => {
      if (!isPodWrite(request)) return false;
      void frozenAllocator('stalled')
        .then(async (other) => {
          answered = await other.allocate();
        })
        .finally(() => response.destroy());
      return true;
    };
    await expect(allocate()).rejects.toMatchObject({ reason: 'Unreachable' });
    expect(await allocations()).toEqual([answered.id]);
  });

  test.concurrent('a rollback that is still in flight cannot undo an allocation returned to a repeat', async () => {
    await makeRooms('undone', 'Cascade');
    const { proxy, allocate } = await frozenAllocator('undone');
    proxy.intercept = (request, response) => isPodWrite(request) && !!response.destroy();
    const delayed = delayWrite(proxy, ({ method }) => method === 'PATCH');
    await expect(allocate()).rejects.toMatchObject({ reason: 'Unreachable' });
    proxy.intercept = undefined;
    const { id, name } = await allocate();
    // Check the record too: an unrelated write by the game manager could cause the conflict below by chance.
    expect(allocationOn(await scope.get(GameServers, name))).toMatchObject({ id, repeated: true });
    await expect(scope.patch(GameServers, name, delayed.body!)).rejects.toMatchObject({ code: 409 });
  });

  // Not concurrent, since it stops a manager.
  test('the next leader does not mark the pod of an id that its set no longer wants', async () => {
    const allocation = await abandonedAllocation('dropped', 'Cascade');
    await scope.workload.stop();
    await edit('dropped', { reserveGameServerIds: [Number(allocation.name.split('-').at(-1))] });
    await eventually(async () => expect((await workload('dropped')).spec.reserveOrdinals).toHaveLength(1));
    expect((await (await frozenAllocator('dropped')).allocate()).name).not.toBe(allocation.name);
    expect(await markOn(allocation.name)).toBeUndefined();
    await scope.workload.start();
  });
});

test('an allocation that is released while it waits for a scale-down is not returned', async () => {
  await make('waited', { replicas: 2 });
  await scope.game.stop();
  await edit('waited', { replicas: 1 });
  const { allocate, allocations } = await frozenAllocator('waited', () => false);
  const answer = allocate({ key: undefined });
  await eventually(async () => expect(await allocations()).toHaveLength(1));
  for (const name of ['waited-0', 'waited-1']) await tell(name, { opsState: 'None' });
  await edit('waited', { replicas: 2 });
  const { id } = await answer;
  expect(await allocations()).toEqual([id]);
  await scope.game.start();
});
