// The first release used OpenKruise's object names, so an upgrade from it replaces objects instead of updating them.
import * as cdk8s from 'cdk8s';
import { createRequire } from 'node:module';
import * as thisBuild from 'shardkit';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { DaemonSets, Deployments, Leases, Pods, Services } from '../../../lib/api/kubernetes/resources';
import {
  api,
  auditMark,
  consistently,
  eventually,
  gameServerSetManifest,
  kubectl,
  platformPods,
  platformReady,
  removePlatform,
  usePlatform,
} from '../../support';
import { missingRights } from '../../support/audit';
import { gameSets } from '../../support/game-sets';
import { reach } from '../../support/openkruise';
import { operate, operateForJson } from '../../support/operations';

const scope = usePlatform({ install: false });
const sets = gameSets(scope);
const load = (id: string) => createRequire(`${process.env.RELEASES}/8a58a50/package.json`)(id);
const GAME_HOME = 'kruise-game-system';
const OLD_MANAGER = { namespace: 'kruise-system', name: 'kruise-controller-manager' };

function platformOf({ App, Chart }: typeof cdk8s, { GamePlatform }: typeof thisBuild): any[] {
  const chart = new Chart(new App(), 'platform');
  new GamePlatform(chart, 'platform', { gameManager: { replicas: 1 }, workloadManager: { replicas: 1 } });
  return chart.toJson();
}

const first = () => platformOf(load('cdk8s'), load('./build/lib'));
const current = platformOf(cdk8s, thisBuild);

const list = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const titleOf = ({ kind, name, metadata }: any) => `${kind} ${name ?? metadata.name}`;

/** Deploys the objects, and returns those that were pruned. */
async function deploy(objects: object[], ...flags: string[]) {
  const result = await operateForJson(['deploy', '-', '--timeout', '100s', ...flags], { input: list(objects) });
  return result.objects
    .filter(({ action }: any) => action === 'pruned')
    .map(titleOf)
    .sort();
}

async function workloads() {
  const labelSelector = 'app.kubernetes.io/part-of=shardkit';
  const found = await Promise.all([Deployments, DaemonSets].map((kind) => api.list(kind, { labelSelector })));
  return found.flat().map(({ metadata }) => metadata.name);
}
const NEW_WORKLOADS = ['shardkit-game-manager', 'shardkit-workload-manager', 'shardkit-daemon'];

const game = async () => {
  const { metadata, status } = await scope.get(Pods, 'arena-0');
  return [metadata.uid, status.containerStatuses[0].containerID];
};
let running: unknown;

/** A release that has lost its RBAC rules cannot release its leases. Deleting them saves waiting for their expiry. */
async function dropLeases(...names: string[]) {
  for (const namespace of [OLD_MANAGER.namespace, GAME_HOME]) {
    for (const name of names) await api.delete(Leases, { namespace, name });
  }
}

async function expectServed(replicas: number) {
  await sets.edit('arena', { replicas });
  await sets.settled('arena');
  expect(await game()).toEqual(running);
  const keda = { namespace: GAME_HOME, name: 'kruise-game-external-scaler' };
  await eventually(async () => reach((await api.get(Services, keda)).spec.clusterIP, 6000));
}

test('every construct id of the first release is kept', () => {
  const idsOf = ({ App, Chart }: typeof cdk8s, { GamePlatform, ControllerImage }: typeof thisBuild) => {
    const props = {
      image: ControllerImage.fromRegistry('shardkit:1'),
      monitoring: {},
      networkPolicies: { metricsFrom: ['monitoring'] },
    };
    return new GamePlatform(new Chart(new App(), 'platform'), 'platform', props).node
      .findAll()
      .map(({ node }) => node.path);
  };
  expect(idsOf(cdk8s, thisBuild)).toEqual(expect.arrayContaining(idsOf(load('cdk8s'), load('./build/lib'))));
});

test('deploy prunes what the program no longer has, and restarts no game', async () => {
  // Each release removes the RBAC rules of the other's processes.
  scope.expectRightsToGo();
  await removePlatform();
  await deploy(first());
  await scope.apply(gameServerSetManifest('arena', { replicas: 1, real: true }));
  await sets.settled('arena');
  running = await game();

  // An agent from another program, in one of the platform's namespaces, must not be pruned.
  const chart = new cdk8s.Chart(new cdk8s.App(), 'agent', { namespace: GAME_HOME });
  const image = thisBuild.ControllerImage.fromRegistry('registry.example.com/shardkit:1');
  new thisBuild.HubAgent(chart, 'agent', {
    hubUrl: 'https://hub.example.com',
    tokenSecret: 'token',
    namespaces: [GAME_HOME],
    image,
  });
  const agent = chart
    .toJson()
    .map((one) => (one.kind === Deployments.kind ? { ...one, spec: { ...one.spec, replicas: 0 } } : one));
  scope.atEnd(() => kubectl(['delete', '--ignore-not-found', '-f', '-'], { input: list(agent) }));
  expect(await deploy(agent)).toEqual([]);

  const isCode = ({ metadata }: any) => metadata.labels['shardkit.dev/inline-code'];
  const gone = first()
    .filter((one) => !isCode(one) && !current.map(titleOf).includes(titleOf(one)))
    .map(titleOf)
    .sort();
  expect(
    await deploy(
      current.filter(({ kind }) => kind === Deployments.kind),
      '--dry-run',
    ),
  ).toEqual([]);
  expect(await deploy(current, '--dry-run', '--no-prune')).toEqual([]);
  expect(await deploy(current, '--dry-run')).toEqual(gone);
  expect(await workloads()).toContain(OLD_MANAGER.name);

  expect(await deploy(current)).toEqual(gone);
  await kubectl(['delete', '-f', '-'], { input: list(agent) });
  expect(await workloads()).toEqual(NEW_WORKLOADS);
  expect((await platformPods()).filter(({ metadata }) => metadata.labels['control-plane'])).toEqual([]);
  await expectServed(2);
  expect(await deploy(current, '--dry-run')).toEqual([]);
});

test("deploying the earlier release's manifests rolls back", async () => {
  await dropLeases('kruise-manager', 'game-kruise-manager');
  await deploy(first());
  expect(await workloads()).toEqual(['kruise-game-controller-manager', OLD_MANAGER.name, 'kruise-daemon']);
  await expectServed(1);
});

test('after kubectl apply, the new managers delete the old ones, and do nothing until those are gone', async () => {
  const hold = (finalizers: string[] | null) => api.patch(Deployments, OLD_MANAGER, { metadata: { finalizers } });
  await dropLeases('shardkit-workload-manager', 'shardkit-game-manager');
  await hold(['example.com/hold']);
  await kubectl(['apply', '-f', '-'], { input: list(current) });
  const mark = auditMark();
  await eventually(async () =>
    expect((await platformPods()).map(({ metadata }) => metadata.labels['control-plane'])).toEqual([
      undefined,
      undefined,
      undefined,
    ]),
  );
  await eventually(async () =>
    expect((await operate(['status'])).stdout).toMatch(
      /workload-manager +standing-down .*earlier release.*kruise-controller-manager/,
    ),
  );
  await scope.patch(GameServerSets, 'arena', { spec: { replicas: 2 } });
  await consistently(async () => expect(await scope.names(Pods)).not.toContain('arena-1'));

  await hold(null);
  await expectServed(2);
  await platformReady();
  expect(await workloads()).toEqual(NEW_WORKLOADS);
  expect(missingRights(scope.requests(mark).filter(({ user }) => user.username.includes(':shardkit-')))).toEqual([]);

  await operateForJson(['uninstall', '--yes']);
  for (const namespace of [OLD_MANAGER.namespace, GAME_HOME]) {
    expect(await kubectl(['-n', namespace, 'get', 'leases,secrets,services', '-o', 'name'])).toBe('');
  }
});
