// What docs/gitops.md promises of Argo CD and Flux alike. Each test goes on from where the last has left the cluster.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, type App, Chart } from 'cdk8s';
import { GamePlatform, GamePlatformCrds, GameServerSet, type GameServerSetProps, Network } from 'shardkit';
import { DisruptionBudgets, Pods } from '../../lib/api/kubernetes/resources';
import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { isProtected } from '../../lib/api/protection';
import { eventually, gameServerSetManifest, images, kubectl, platformPods, projectRoot } from '../support';
import { removePlatform, usePlatform } from '../support';
import { gameSets } from '../support/game-sets';
import type { InstalledScope } from '../support/installed';
import { startRepository } from '../support/neighbours/repository';
import { endBundlesWith } from '../support/other-build';
import { shardkit } from '../support/shardkit';

export interface Tool {
  /** Starts the tool, and applies the example's files for this repository. */
  start(scope: InstalledScope, url: string): Promise<void>;
  /** Has it look at the repository now, and not at its next interval. */
  refresh(): Promise<unknown>;
  /** Throws unless it has applied this commit and calls the result healthy. */
  expectHealthy(commit: string): Promise<void>;
  /** Throws unless it has applied this commit and reports a failure of this set. */
  expectFailure(commit: string, set: string): Promise<void>;
}

interface Content {
  readonly arena?: Partial<GameServerSetProps>;
  readonly more?: object;
  readonly platform?: boolean;
}

const PATIENT = { timeoutMs: 150_000 };

export const example = (name: string, url = '') =>
  readFileSync(join(projectRoot, 'examples/gitops', name), 'utf8').replace(/https:\/\/git\.example\.com\S+/, url);

export function followGuide(tool: Tool) {
  const scope = usePlatform({ install: false });
  const sets = gameSets(scope);
  let repository: Awaited<ReturnType<typeof startRepository>>;
  let held: Content = {};

  const program = (app: App) => {
    if (held.platform ?? true) {
      new GamePlatformCrds(new Chart(app, 'crds'), 'crds');
      new GamePlatform(new Chart(app, 'platform'), 'platform', { crds: false });
    }
    const games = new Chart(app, 'games', { namespace: scope.namespace });
    const ports = [{ name: 'game', port: 8303, protocol: 'UDP' } as const];
    const arena = { image: images.busybox1, ports, network: Network.hostPort(), protection: {}, ...held.arena };
    new GameServerSet(games, 'arena', arena);
    if (held.more) new ApiObject(games, 'more', held.more as any);
  };
  const push = async (change: Content = {}) => {
    held = { ...held, ...change };
    const commit = await repository.commit(program);
    await tool.refresh();
    return commit;
  };
  const sync = async (change?: Content) => {
    const commit = await push(change);
    await eventually(() => tool.expectHealthy(commit), PATIENT);
  };
  const containers = async () => (await scope.list(Pods)).map(({ status }) => status.containerStatuses[0].containerID);
  const caBundles = () => kubectl(['get', 'validatingwebhookconfigurations', '-o', 'jsonpath={..caBundle}']);

  beforeAll(async () => {
    await removePlatform({ bare: true });
    repository = await startRepository(scope);
  });

  beforeEach(() => {
    if ('somethingFailed' in globalThis) throw new Error('An earlier step has failed');
  });

  test('one sync takes an empty cluster to the platform and a Ready server', async () => {
    const commit = await repository.commit(program);
    await tool.start(scope, repository.url);
    await eventually(() => tool.expectHealthy(commit), PATIENT);
    expect((await scope.get(GameServers, 'arena-0')).status.currentState).toBe('Ready');
  });

  test('a later sync undoes neither kubectl scale nor what the managers wrote', async () => {
    await scope.kubectl(['scale', 'gss', 'arena', '--replicas=2']);
    await sets.settled('arena', [0, 1]);
    const before = { containers: await containers(), caBundles: await caBundles() };
    expect(before.caBundles).not.toBe('');
    await sync({ arena: { updateStrategy: { maxUnavailable: 2 } } });
    expect((await scope.get(GameServerSets, 'arena')).spec.replicas).toBe(2);
    expect({ containers: await containers(), caBundles: await caBundles() }).toEqual(before);
  });

  test('a rollout that waits only for a match is healthy, and ends after it', async () => {
    const imagesRun = async () => (await scope.list(Pods)).map(({ spec }) => spec.containers[0].image);
    await sets.tell('arena-0', { opsState: 'Allocated' });
    await eventually(async () => isProtected(await scope.get(Pods, 'arena-0')));
    await sync({ arena: { ...held.arena, image: images.busybox2 } });
    expect(await imagesRun()).toEqual([images.busybox1, images.busybox2]);
    await sets.tell('arena-0', { opsState: 'None' });
    await eventually(async () => expect(await imagesRun()).toEqual([images.busybox2, images.busybox2]));
    await sets.settled('arena');
  });

  test('a stalled set is a failure, and is pruned when it leaves Git', async () => {
    const commit = await push({ more: gameServerSetManifest('ill', { podSpec: { serviceAccountName: 'absent' } }) });
    await eventually(() => tool.expectFailure(commit, 'ill'), PATIENT);
    await sync({ more: undefined });
    await eventually(async () => expect(await scope.names(GameServerSets)).toEqual(['arena']));
  });

  test('an upgrade of inline code replaces the platform, and no game container', async () => {
    const uids = async () => (await platformPods()).map(({ metadata }) => metadata.uid);
    const [before, earlier] = [await containers(), await uids()];
    endBundlesWith('\n// A later build.\n');
    await sync();
    await eventually(async () => expect((await uids()).filter((uid) => earlier.includes(uid))).toEqual([]));
    expect(await containers()).toEqual(before);
  });

  /** To be declared last. */
  const testRemoval = () =>
    test('the platform can leave Git without its CRDs, and so the servers, going too', async () => {
      const before = await containers();
      scope.expectRightsToGo();
      await push({ platform: false });
      await eventually(async () => expect(await platformPods()).toEqual([]), PATIENT);
      expect(await containers()).toEqual(before);
      expect(await scope.names(GameServers)).toHaveLength(before.length);

      expect(await scope.names(DisruptionBudgets)).not.toEqual([]);
      expect(await shardkit(['uninstall', '--yes'])).toMatchObject({ code: 0 });
      expect(await scope.names(DisruptionBudgets)).toEqual([]);
    });

  return { scope, sets, sync, testRemoval };
}
