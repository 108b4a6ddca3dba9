// Tests an allocator whose cache is frozen, and whose requests fail at the worst moment.
import { json } from 'node:stream/consumers';
import { Allocator } from '../../../lib/controllers/allocation/allocator';
import {
  ALLOCATION_ID_ANNOTATION,
  allocationOn,
  ALLOCATION_ANNOTATION,
  REQUEST_LABEL,
} from '../../../lib/api/allocation';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { GameServers } from '../../../lib/api/game-server/schema';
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
async function blindAllocator(set: string, isBlindTo?: (watch: string) => boolean) {
  const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
  const { namespace } = scope;
  const manager = new Manager({ connection: proxy.connection, clock, log, namespace, fieldManager: set });
  const allocator = new Allocator(manager, () => () => {});
  const stop = new AbortController();
  scope.atEnd(() => [stop.abort(), proxy.close()]);
  void manager.run(stop.signal);
  await eventually(() => manager.ready && proxy.watchCount() >= 5);
  await allocator.takeOver();
  proxy.muteWatches(isBlindTo);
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
    void json(request).then((body) => ((delayed.body = body), response.destroy()));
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
  const { proxy, allocate, allocations } = await blindAllocator('unanswered');
  cutAfterWrite(proxy, { losesReply: true });
  await expect(allocate()).rejects.toMatchObject({ reason: 'Unreachable' });
  const claimed = await allocations();
  proxy.losesReply = proxy.intercept = undefined;
  expect([(await allocate()).id]).toEqual(claimed);
  expect(await allocations()).toEqual(claimed);
});

test.concurrent('a repeated request takes no second server when its key was used in another set in between', async () => {
  await Promise.all([makeLabelled('between'), make('elsewhere', { replicas: 1 })]);
  const { proxy, allocate, allocations } = await blindAllocator('between');
  cutAfterWrite(proxy, { losesReply: true });
  await expect(allocate(only(0))).rejects.toMatchObject({ reason: 'Unreachable' });
  proxy.losesReply = proxy.intercept = undefined;
  expect(await allocate({ set: 'elsewhere' })).toMatchObject({ name: 'elsewhere-0' });
  const { id, name } = await allocate(only(1));
  expect([name, await allocations()]).toEqual(['between-0', [id]]);
});

test.concurrent('a repeated request takes no second server when the first succeeded despite a lost response', async () => {
  await makeLabelled('recovered');
  const { proxy, allocate, allocations } = await blindAllocator('recovered');
  proxy.losesReply = ({ method }) => method === 'PUT';
  const first = await allocate(only(0));
  expect(await allocate(only(1))).toEqual(first);
  expect(await allocations()).toEqual([first.id]);
});

test.concurrent('an allocation that is written late does not replace the one that was returned', async () => {
  await makeLabelled('late');
  const { proxy, allocate } = await blindAllocator('late');
  const delayed = delayWrite(proxy, ({ method }) => method === 'PUT');
  await expect(allocate(only(0))).rejects.toMatchObject({ reason: 'Unreachable' });
  const answered = await allocate(only(1));
  const { metadata, spec } = delayed.body!;
  await scope.patch(GameServers, 'late-0', { metadata: { ...metadata, resourceVersion: undefined }, spec });
  expect(await (await blindAllocator('late')).allocate()).toEqual(answered);
});

test.concurrent('a slow request does not retry the same unavailable server again and again', async () => {
  await make('stale', { replicas: 3 });
  const { proxy, allocate } = await blindAllocator('stale');
  for (const id of [0, 1]) await tell(`stale-${id}`, { opsState: 'Maintaining' });
  // Each write is throttled once, for longer than a ranking is cached.
  let writes = 0;
  proxy.intercept = ({ method }, response) =>
    method === 'PUT' && writes++ % 2 === 0 && !!response.writeHead(429, { 'retry-after': '1' }).end('{}');
  expect(await allocate()).toMatchObject({ name: 'stale-2' });
});

test.concurrent('a request moves on to its next selector when the first finds only an unavailable server', async () => {
  await makeLabelled('fallback');
  const { allocate } = await blindAllocator('fallback');
  await tell('fallback-0', { opsState: 'Maintaining' });
  const selectors = [...only(0).selectors, ...only(2).selectors];
  expect(await allocate({ selectors })).toMatchObject({ name: 'fallback-2' });
});

test.concurrent('a waiting request does not block a request with the same key in another set', async () => {
  await Promise.all([make('empty', { replicas: 0 }), make('stocked', { replicas: 1 })]);
  const { allocate } = await blindAllocator('empty');
  const caller = new AbortController();
  const waiting = allocate({ waitSeconds: 600 }, caller.signal).catch((error) => error);
  scope.atEnd(() => caller.abort());
  expect(await allocate({ set: 'stocked' })).toMatchObject({ name: 'stocked-0' });
  caller.abort();
  expect(await waiting).toMatchObject({ reason: 'Exhausted' });
});

test.concurrent('a repeated request is not given a server that is released while its pod is being read', async () => {
  await make('slipped', { replicas: 2 });
  const first = await (await blindAllocator('slipped')).allocate();
  const { proxy, allocate, allocations } = await blindAllocator('slipped');
  interrupt(proxy, isAboutPod(first.name), 429, () => tell(first.name, { opsState: 'None' }));
  const { id } = await allocate();
  expect(await allocations()).toEqual([id]);
});

test.concurrent('a repeated request is not given an allocation that has been released', async () => {
  await make('released', { replicas: 3 });
  const { allocate, allocations } = await blindAllocator('released');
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
  const claimIn = async (set: string) => {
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
  async function abandonedClaim(set: string, reclaimPolicy?: string) {
    await makeRooms(set, reclaimPolicy);
    const { proxy, allocate } = await blindAllocator(set);
    cutAfterWrite(proxy, { losesReply: false });
    await expect(allocate()).rejects.toMatchObject({ reason: 'Unreachable' });
    return claimIn(set);
  }

  test.concurrent.each(['Delete', 'Cascade'])('the next leader finishes a half-made allocation (%s)', async (policy) => {
    const set = `halfway-${policy.toLowerCase()}`;
    const claim = await abandonedClaim(set, policy);
    expect(await markOn(claim.name)).toBeUndefined();
    expect(await (await blindAllocator(set)).allocate()).toMatchObject(claim);
    expect(await markOn(claim.name)).toBe(claim.id);
  });

  test.concurrent('a repeat does not release an allocation that the first request finishes meanwhile', async () => {
    const claim = await abandonedClaim('raced');
    const { proxy, allocate, allocations } = await blindAllocator('raced');
    // The first request marks the pod. A scale-down then drains it, so the repeat cannot mark it again.
    const annotations = { [ALLOCATION_ID_ANNOTATION]: claim.id };
    interrupt(proxy, isPodWrite, 409, async () => {
      await scope.patch(Pods, claim.name, { metadata: { annotations } });
      await edit('raced', { replicas: 0 });
      await eventually(async () => (await scope.get(GameServers, claim.name)).status.shardkit?.drain ?? false);
    });
    expect(await allocate()).toMatchObject(claim);
    expect(await allocations()).toEqual([claim.id]);
  });

  test.concurrent('a slow request neither returns nor marks a server that went to another match', async () => {
    await makeRooms('slow', 'Cascade');
    const { proxy, allocate } = await blindAllocator('slow');
    let overtaken;
    const overtake = async () => giveToAnother((overtaken = (await claimIn('slow')).name));
    interrupt(proxy, isPodWrite, 409, overtake);
    const { name } = await allocate();
    expect(name).not.toBe(overtaken);
    expect(await markOn(overtaken)).toBe('next');
  });

  test.concurrent('a repeat leaves a server alone that goes to another match while its pod is being read', async () => {
    const claim = await abandonedClaim('overtaken', 'Cascade');
    const { proxy, allocate } = await blindAllocator('overtaken');
    interrupt(proxy, isAboutPod(claim.name), 429, () => giveToAnother(claim.name));
    expect((await allocate()).name).not.toBe(claim.name);
    expect(await markOn(claim.name)).toBe('next');
    expect(allocationOn(await scope.get(GameServers, claim.name))?.id).toBe('next');
  });

  test.concurrent('a repeat drops a half-made allocation whose pod has been replaced', async () => {
    const claim = await abandonedClaim('gone');
    await replacePod('gone', claim.name);
    const { allocate, allocations } = await blindAllocator('gone');
    const { id, name } = await allocate();
    expect(id).not.toBe(claim.id);
    expect(await allocations()).toEqual([id]);
    expect(await markOn(name)).toBe(id);
  });

  test.concurrent('a repeat is not given a completed allocation whose pod has been replaced', async () => {
    await makeRooms('answered');
    const { id, name } = await (await blindAllocator('answered')).allocate();
    await replacePod('answered', name);
    expect((await (await blindAllocator('answered')).allocate()).id).not.toBe(id);
  });

  test.concurrent('an allocation is not returned with the address of a pod that was replaced meanwhile', async () => {
    await makeRooms('replaced');
    const { proxy, allocate, allocations } = await blindAllocator('replaced');
    let first;
    interrupt(proxy, isPodWrite, 409, () =>
      claimIn('replaced').then((claim) => replacePod('replaced', (first = claim).name)),
    );
    const { id } = await allocate();
    expect(id).not.toBe(first.id);
    expect(await allocations()).toEqual([id]);
  });

  test.concurrent('a failing request does not roll back an allocation that was returned to a repeat', async () => {
    await makeRooms('stalled', 'Cascade');
    const { proxy, allocate, allocations } = await blindAllocator('stalled');
    let answered;
    proxy.intercept = (request, response) => {
      if (!isPodWrite(request)) return false;
      void blindAllocator('stalled')
        .then(async (other) => (answered = await other.allocate()))
        .finally(() => response.destroy());
      return true;
    };
    await expect(allocate()).rejects.toMatchObject({ reason: 'Unreachable' });
    expect(await allocations()).toEqual([answered.id]);
  });

  test.concurrent('a rollback that is still in flight cannot undo an allocation returned to a repeat', async () => {
    await makeRooms('undone', 'Cascade');
    const { proxy, allocate } = await blindAllocator('undone');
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
    const claim = await abandonedClaim('dropped', 'Cascade');
    await scope.workload.stop();
    await edit('dropped', { reserveGameServerIds: [Number(claim.name.split('-').at(-1))] });
    await eventually(async () => expect((await workload('dropped')).spec.reserveOrdinals).toHaveLength(1));
    expect((await (await blindAllocator('dropped')).allocate()).name).not.toBe(claim.name);
    expect(await markOn(claim.name)).toBeUndefined();
    await scope.workload.start();
  });
});

test('an allocation that is released while it waits for a scale-down is not returned', async () => {
  await make('waited', { replicas: 2 });
  await scope.game.stop();
  await edit('waited', { replicas: 1 });
  const { allocate, allocations } = await blindAllocator('waited', () => false);
  const answer = allocate({ key: undefined });
  await eventually(async () => expect(await allocations()).toHaveLength(1));
  for (const name of ['waited-0', 'waited-1']) await tell(name, { opsState: 'None' });
  await edit('waited', { replicas: 2 });
  const { id } = await answer;
  expect(await allocations()).toEqual([id]);
  await scope.game.start();
});
