import fc from 'fast-check';
import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { Events, Pods } from '../../../lib/api/kubernetes/resources';
import { StatefulSets } from '../../../lib/api/stateful-set';
import { IdSet } from '../../../lib/support/id-set';
import { eventually, expectKstatus, gameServerSetManifest, simulate, useScope } from '../../support';
import { gameSets } from '../../support/game-sets';
import { SCALING_EXAMPLES } from './scaling-examples';

const scope = useScope();
const { ids, make, edit, tell, settled, workload } = gameSets(scope);
const HOOK = { 'gs-sync/busy': 'true' };
const hooked = { podLabels: HOOK, spec: { lifecycle: { preDelete: { labelsHandler: HOOK } } } };
const release = (name) => scope.patch(GameServers, name, { metadata: { labels: { 'gs-sync/busy': 'false' } } });
const stateOf = async (name) => (await scope.get(GameServers, name)).status?.currentState;

test.concurrent.each(SCALING_EXAMPLES.map((example, index) => ({ ...example, name: `example${index}` })))(
  '$rule',
  async ({ name, steps, running, holes, reserve, replicas = running.length }) => {
    for (const [index, step] of steps.entries()) {
      const scaleStrategy = step.strategy && { scaleDownStrategyType: step.strategy };
      const spec = { replicas: step.replicas, reserveGameServerIds: step.reserve, scaleStrategy };
      // Do not wait between the two writes: a scale-down must see a server edit that was made just before it.
      for (const [id, serverSpec] of Object.entries(step.servers ?? {})) await tell(`${name}-${id}`, serverSpec);
      await (index === 0 ? scope.apply(gameServerSetManifest(name, { spec })) : edit(name, spec));
      await settled(name);
    }
    await settled(name, running);
    const set = await scope.get(GameServerSets, name);
    const reserved = IdSet.of(set.spec.reserveGameServerIds);
    expect(set.spec).toMatchObject({ replicas, ...(reserve && { reserveGameServerIds: reserve }) });
    expect(set.metadata.annotations?.['game.kruise.io/reserve-ids'] ?? '').toBe(reserved.toString());
    expect([...IdSet.of((await workload(name)).spec.reserveOrdinals).minus(reserved)]).toEqual(holes);
  },
);

test.concurrent('a scale-up does not reuse a draining pod, and its Kill counts once', async () => {
  await make('drain', { replicas: 6, ...hooked });
  await tell('drain-2', { opsState: 'Kill' });
  await eventually(async () => expect(await stateOf('drain-2')).toBe('PreDelete'));
  await edit('drain', { replicas: 6 });
  await eventually(async () => {
    const { status } = await scope.get(GameServerSets, 'drain');
    expect(status).toMatchObject({ replicas: 6, currentReplicas: 7, preDeleteReplicas: 1 });
  });
  await release('drain-2');
  await settled('drain', [0, 1, 3, 4, 5, 6]);
  await eventually(async () =>
    expect((await scope.get(GameServerSets, 'drain')).metadata.annotations ?? {}).not.toHaveProperty([
      'shardkit.dev/counted-kills',
    ]),
  );
});

test.concurrent.each(['Cascade', 'Delete'])(
  'under %s, an id that is reused while its pod terminates gets a new GameServer',
  async (policy) => {
    const name = `reuse-${policy.toLowerCase()}`;
    await make(name, { replicas: 3, template: { reclaimPolicy: policy } });
    await scope.steer(Pods, `${name}-1`, simulate.terminating);
    await tell(`${name}-1`, { opsState: 'Kill' });
    await eventually(async () => expect(await stateOf(`${name}-1`)).toBe('Deleting'));
    await edit(name, { replicas: 3 });
    await eventually(async () => expect((await workload(name)).spec.replicas).toBe(3));
    await scope.steer(Pods, `${name}-1`, simulate.terminating, false);
    await settled(name, [0, 1, 2]);
    expect((await scope.get(GameServers, `${name}-1`)).spec.opsState).toBe('None');
  },
);

test.concurrent('a scale-down removes an evicted pod before an Allocated server', async () => {
  await make('evict', { replicas: 7 });
  await tell('evict-6', { opsState: 'Allocated' });
  await scope.steer(Pods, 'evict-3', simulate.terminating);
  await scope.evict('evict-3');
  await eventually(async () => expect(await stateOf('evict-3')).toBe('Deleting'));
  await edit('evict', { replicas: 6 });
  await eventually(async () => expect((await workload('evict')).spec.replicas).toBe(6));
  await scope.steer(Pods, 'evict-3', simulate.terminating, false);
  await settled('evict', [0, 1, 2, 4, 5, 6]);
});

test.concurrent.each(['Cascade', 'Delete'])(
  'under %s, onKill: Replace swaps the server and leaves the spec alone',
  async (policy) => {
    const name = `swap-${policy.toLowerCase()}`;
    const spec = { ...hooked.spec, shardkit: { onKill: 'Replace' } };
    await make(name, { ...hooked, replicas: 2, template: { reclaimPolicy: policy }, spec });
    const before = await scope.get(Pods, `${name}-0`);
    await tell(`${name}-0`, { opsState: 'Kill' });
    await eventually(async () => expect(await stateOf(`${name}-0`)).toBe('PreDelete'));
    await eventually(async () => expectKstatus(await scope.get(GameServerSets, name), 'reconciling'));
    await release(`${name}-0`);
    await settled(name, [0, 1]);
    expect((await scope.get(Pods, `${name}-0`)).metadata.uid).not.toBe(before.metadata.uid);
    expect((await scope.get(GameServers, `${name}-0`)).spec.opsState).toBe('None');
    expect((await scope.get(GameServerSets, name)).metadata.generation).toBe(1);
  },
);

test.concurrent('an absent replicas starts as 1, can be scaled, and is kept when a manifest drops it', async () => {
  await make('free', {});
  expect(await ids('free')).toEqual([0]);
  await scope.kubectl(['scale', 'gss/free', '--replicas=3']);
  await settled('free', [0, 1, 2]);
  await edit('free', { replicas: null });
  await eventually(async () => expect((await scope.get(GameServerSets, 'free')).spec.replicas).toBe(3));
  await settled('free', [0, 1, 2]);
  await eventually(async () => {
    const events = (await scope.list(Events)).filter(
      ({ involvedObject: { kind, name } }) => kind === 'GameServerSet' && name === 'free',
    );
    expect(events.map(({ reason, message }) => `${reason}: ${message}`)).toContain('Scale: scale from 1 to 3');
  });
});

test.concurrent('a workload deleted without its pods is recreated with the same pods and ids', async () => {
  await make('orphan', { replicas: 3 });
  await tell('orphan-0', { opsState: 'Kill' });
  await settled('orphan', [1, 2]);
  const uids = async () =>
    (await scope.list(Pods, 'game.kruise.io/owner-gss=orphan')).map(({ metadata }) => metadata.uid);
  const [pods, { metadata }] = [await uids(), await workload('orphan')];
  await scope.delete(StatefulSets, 'orphan', { propagationPolicy: 'Orphan' });
  await eventually(async () => expect((await workload('orphan')).metadata.uid).not.toBe(metadata.uid));
  await settled('orphan', [1, 2]);
  expect(await uids()).toEqual(pods);

  // A held id has no pod to recover it from. A held id that the set never had must not be added.
  await edit('orphan', { shardkit: { heldIds: [2, 7] } });
  await eventually(async () => expect(await ids('orphan')).toEqual([1]));
  const holding = await workload('orphan');
  await scope.delete(StatefulSets, 'orphan', { propagationPolicy: 'Orphan' });
  await eventually(async () => expect((await workload('orphan')).metadata.uid).not.toBe(holding.metadata.uid));
  expect((await workload('orphan')).spec).toEqual(holding.spec);
  await edit('orphan', { shardkit: null });
  await settled('orphan', [1, 2]);
});

describe('with the game manager killed now and then', () => {
  test('random edits never remove an Allocated server, and the workload runs the chosen ids', async () => {
    const step = fc.record({
      replicas: fc.integer({ min: 2, max: 8 }),
      reserve: fc.subarray([2, 3, 4, 5]),
      evict: fc.nat(7),
    });
    await make('random', { replicas: 6 });
    await Promise.all([0, 1].map((id) => tell(`random-${id}`, { opsState: 'Allocated' })));
    const allocated = () => Promise.all([0, 1].map(async (id) => (await scope.get(Pods, `random-${id}`)).metadata.uid));
    const before = await allocated();
    for (const [index, { replicas, reserve, evict }] of fc.sample(step, { seed: 31, numRuns: 12 }).entries()) {
      await scope.delete(Pods, `random-${evict + 2}`).catch(() => {});
      await edit('random', { replicas, reserveGameServerIds: reserve });
      if (index % 4 === 1) await scope.crashAndRestart('game');
      if (index % 2 === 0) continue;
      await settled('random');
      const chosen = IdSet.of((await workload('random')).spec.reserveOrdinals).lowestFree(replicas);
      expect(await ids('random')).toEqual([...chosen]);
      expect(reserve.filter((id) => chosen.has(id))).toEqual([]);
    }
    expect(await allocated()).toEqual(before);
  });
});
