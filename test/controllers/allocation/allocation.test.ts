import { allocationOn, requestErrors } from '../../../lib/api/allocation';
import { patchedMetadata } from '../../../lib/api/kubernetes/metadata-patch';
import { isAllocatable } from '../../../lib/controllers/allocation/policy/idle';
import { inOrderOfPreference } from '../../../lib/controllers/allocation/policy/preference';
import {
  allocatePatch,
  allocationOf,
  allocationProgressOf,
  answersRepeat,
  expiryActionOf,
  releasePatch,
  repeatPatch,
  returnedAllocationFirst,
} from '../../../lib/controllers/allocation/policy/record';
import { formatFieldError } from '../../../lib/support/field-error';

const networkStatus = { currentNetworkState: 'Ready', externalAddresses: [{ ip: '192.0.2.1' }] };
const server = (spec = {}, status = {}): any => ({
  metadata: {},
  spec: { opsState: 'None', ...spec },
  status: { currentState: 'Ready', networkStatus, ...status },
});
const patched = (before, { metadata = {}, spec }: any) => ({
  ...before,
  metadata: patchedMetadata(before.metadata, metadata),
  spec: { ...before.spec, ...spec },
});

test.each<any>([
  ['a Ready, idle server', server(), true],
  ['one whose players were never counted', server({}, { shardkit: { players: {} } }), true],
  [
    'one with no network but a pod address',
    server({}, { networkStatus: undefined, podStatus: { podIP: '10.0.0.1' } }),
    true,
  ],
  ['one that is starting', server({}, { currentState: 'NotReady' }), false],
  ['one with no address yet', server({}, { networkStatus: { currentNetworkState: 'NotReady' } }), false],
  ['one that is being cut off', server({ networkDisabled: true }), false],
  ['one with an opsState of its own', server({ opsState: 'Warmup' }), false],
  ['one that had players when it last answered', server({}, { shardkit: { players: { lastCount: 1 } } }), false],
  ['one that is waited for', server({}, { shardkit: { drain: { reason: 'Update' } } }), false],
])('%s is allocatable or not: %#', (_, candidate, offered) => expect(isAllocatable(candidate)).toBe(offered));

test.each([
  [{ ip: '2001:db8::1', ports: [{ name: 'game', port: 80 }] }, '[2001:db8::1]:80'],
  [{ ip: '', endPoint: 'play.example', ports: [{ name: '/ws', port: 3000 }] }, 'play.example/ws'],
  [{ ip: '', endPoint: 'a.example/BGP,b.example/PRO', ports: [{ name: 'game', port: 80 }] }, 'a.example:80'],
])('an allocation of a server at %j has the address %s', (address, text) => {
  const allocated = server({}, { networkStatus: { ...networkStatus, externalAddresses: [address] } });
  expect(allocationOf(allocated, undefined).address).toBe(text);
});

describe('preference', () => {
  const on = (name, node, more = {}) => ({ name, node, draining: false, outdated: false, ...more });
  const order = (candidates, placement, loads = {}) =>
    inOrderOfPreference(candidates, placement, (node) => loads[node] ?? 0).map(({ name }) => name);
  const mixed = [on('s-10', 'a'), on('s-1', 'b'), on('s-2', 'a'), on('s-3', 'b')];

  test('packing finishes one node before it starts the next, the busiest first', () => {
    expect(order(mixed, 'Pack')).toEqual(['s-1', 's-3', 's-2', 's-10']);
    expect(order(mixed, 'Pack', { a: 1 })).toEqual(['s-2', 's-10', 's-1', 's-3']);
  });

  test('spreading takes from the node with the fewest matches', () => {
    expect(order(mixed, 'Spread')).toEqual(['s-1', 's-2', 's-3', 's-10']);
    expect(order(mixed, 'Spread', { b: 5 })).toEqual(['s-2', 's-10', 's-1', 's-3']);
  });

  test('a cordoned node comes last, and an old revision before that', () => {
    const candidates = [on('s-0', 'a', { draining: true }), on('s-1', 'b', { outdated: true }), on('s-2', 'c')];
    expect(order(candidates, 'Pack', { a: 9, b: 5 })).toEqual(['s-2', 's-1', 's-0']);
  });
});

describe('an allocation', () => {
  const template = { labels: { 'gs-sync/map': 'lobby' } };
  const idle = { ...server(), metadata: { ...template, annotations: {} } };
  const request = {
    key: 'k',
    labels: { map: 'dust', mode: 'duel' },
    annotations: { note: 'x' },
    joinTimeoutSeconds: 30,
  };
  const taken = patched(idle, allocatePatch(idle, request, { id: 'one', template, nowMs: 0 }));
  const upkeep = (change, nowMs, countsPlayers = false): any =>
    expiryActionOf({ ...taken, ...change }, { template, countsPlayers, nowMs });
  const counted = (players) => ({ status: { shardkit: { players } } });

  test('leaves nothing behind, whether it is released or its opsState is set back', () => {
    expect(taken.metadata.labels).toMatchObject({ 'gs-sync/map': 'dust', 'gs-sync/mode': 'duel' });
    expect(patched(taken, releasePatch(taken, template))).toEqual(idle);
    expect(patched(taken, upkeep({ spec: { opsState: 'None' } }, 0).patch).metadata).toEqual(idle.metadata);
  });

  test('is released without making a server under maintenance allocatable', () => {
    expect(releasePatch({ ...taken, spec: { opsState: 'Maintaining' } }, template).spec).toEqual({
      opsState: 'Maintaining',
    });
  });

  test('expires at its join timeout if the server is known to be empty or does not count players', () => {
    expect(upkeep({}, 29_000)).toEqual({ atMs: 30_000 });
    expect(upkeep({}, 30_000).expired).toBe(true);
    expect(upkeep(counted({ count: 0 }), 30_000, true).expired).toBe(true);
    expect(upkeep(counted({ lastCount: 0 }), 30_000, true)).toBeUndefined();
  });

  test('no longer expires once a player has been seen', () => {
    const joined = patched(taken, upkeep(counted({ count: 1 }), 1000, true).patch);
    expect(upkeep({ ...joined, ...counted({ count: 0 }) }, 60_000, true)).toBeUndefined();
  });
});

test.each<any>([
  [{}, /^set: is required/],
  [{ set: '../x' }, /^set: must be the name/],
  [{ set: 'a', waitSeconds: 601 }, /^waitSeconds: must be 600 or less/],
  [{ set: 'a', lables: {} }, /^lables: is not a known field/],
  [{ set: 'a', labels: { map: 'two words' } }, /^labels\["gs-sync\/map"\]: must be/],
  [{ set: 'a', labels: { 'game.kruise.io/owner-gss': 'b' } }, /is not a valid key/],
  [
    { selectors: [{ matchExpressions: [{ key: 'a', operator: 'In' }] }] },
    /^selectors\[0\].matchExpressions\[0\].values/,
  ],
])('the request %j is refused', (request, message) =>
  expect(requestErrors(request).map(formatFieldError)[0]).toMatch(message),
);

test('a repeated key is answered only by a live allocation in the set that is asked for', () => {
  const idle = { ...server(), metadata: { labels: { 'game.kruise.io/owner-gss': 'lobby' } } };
  const taken = patched(idle, allocatePatch(idle, { key: 'k' }, { id: 'a', template: undefined, nowMs: 0 }));
  expect(['lobby', undefined, 'arena'].map((set) => answersRepeat(taken, { set }))).toEqual([true, true, false]);
  expect(answersRepeat(patched(taken, { spec: { opsState: 'Kill' } }), { set: 'lobby' })).toBe(false);
});

describe('an earlier allocation', () => {
  const allocated = (more: object) =>
    patched(server(), allocatePatch(server(), {}, { id: 'one', template: undefined, nowMs: 0, ...more }));
  const pod = (id?: string, more = {}) => ({
    metadata: { uid: 'first', annotations: id && { 'shardkit.dev/last-allocation': id }, ...more },
  });
  const [match, exposed] = [allocated({ pod: 'first', host: 'first' }), allocated({ host: 'first' })];
  const exited = { ...pod('one'), metadata: { uid: 'first', annotations: { 'shardkit.dev/match': 'Ended' } } };

  test.each<any>([
    ['is complete once its pod is annotated with its id', match, pod('one'), 'complete'],
    ['is unfinished while its pod has the id of the allocation before', match, pod('zero'), 'unfinished'],
    ['ends when its pod is gone', match, undefined, 'ended'],
    ['ends when its pod is terminating', match, pod('one', { deletionTimestamp: 'now' }), 'ended'],
    ['is not taken over by the next pod', match, pod(undefined, { uid: 'second' }), 'ended'],
    ['ends with its game', match, exited, 'ended'],
    ['is complete at once without protection', exposed, pod(), 'complete'],
    ['ends when its pod is gone, without protection too', exposed, undefined, 'ended'],
    ['is complete if it names no pod, as in format version 1', allocated({}), undefined, 'complete'],
  ])('%s', (_, one, itsPod, progress) => expect(allocationProgressOf(one, itsPod)).toBe(progress));
});

test('of two allocations with one key, the later comes first, unless the earlier was returned to a repeat', () => {
  const at = (id, nowMs) =>
    patched(server(), allocatePatch(server(), { key: 'k' }, { id, template: undefined, nowMs }));
  const sorted = [at('timed out', 0), at('answered', 50)].sort(returnedAllocationFirst);
  expect(sorted.map((one) => allocationOn(one)?.id)).toEqual(['answered', 'timed out']);
  const early = at('repeated', 0);
  const repeated = patched(early, repeatPatch(allocationOn(early)!));
  expect([at('late', 50), repeated].sort(returnedAllocationFirst)[0]).toBe(repeated);
});
