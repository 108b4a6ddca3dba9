import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GameServerBackups } from '../../../lib/api/backup/game-server-backup';
import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { NodeImages } from '../../../lib/api/image-pull/node-image';
import type { Resource } from '../../../lib/api/kubernetes/object';
import { Claims, Pods, ValidatingWebhooks } from '../../../lib/api/kubernetes/resources';
import { CRD_GUARD } from '../../../lib/api/platform/workload-manager';
import { NodePodProbes } from '../../../lib/api/probes/node-pod-probe';
import { crdNameOf } from '../../../lib/api/schema/crd';
import { ServerTemplates } from '../../../lib/api/server-template';
import { StatefulSets } from '../../../lib/api/stateful-set';
import {
  api,
  attempt,
  auditMark,
  consistently,
  eventually,
  installCrds,
  installPlatform,
  kubectl,
  projectRoot,
  requestKind,
  usePlatform,
} from '../../support';
import { Crds } from '../../support/crds';
import { gameSets } from '../../support/game-sets';
import { codeBlocksOf } from '../../support/markdown';
import { operate, operateForJson } from '../../support/operations';
import { platformYaml } from '../../support/synthesised';

const scope = usePlatform();
const sets = gameSets(scope);

const GUARD = { name: CRD_GUARD };
const OURS = 'app.kubernetes.io/part-of=shardkit';
const WITH_MANAGER = /denied the request: .*shardkit uninstall.*kubectl delete /;
const WITHOUT_MANAGER = /delete-its-objects-first\.then-run-shardkit-uninstall/;

const crds = async () => (await api.list(Crds, { labelSelector: OURS })).map(({ metadata }) => metadata.name).sort();
const tryToDelete = (kind: Resource) => attempt('kubectl', ['delete', 'crd', crdNameOf(kind), '--dry-run=server']);
const deletePlatform = () => attempt('kubectl', ['delete', '--ignore-not-found', '-f', '-'], { input: platformYaml() });
const refusal = (words: RegExp) => ({ code: 1, stderr: expect.stringMatching(words) });
const nodeListsMade = () =>
  eventually(async () => (await api.list(NodeImages)).length > 0 && (await api.list(NodePodProbes)).length > 0);
const guardGone = () => eventually(async () => expect(await api.find(ValidatingWebhooks, GUARD)).toBeUndefined());

const template = (name: string) => ({
  apiVersion: 'shardkit.dev/v1alpha1',
  kind: ServerTemplates.kind,
  metadata: { name },
  spec: { set: {}, service: {} },
});

/** Runs the commands of the code block in docs/operations.md that contains these words. */
async function followManual(words: string) {
  const page = readFileSync(join(projectRoot, 'docs/operations.md'), 'utf8');
  const { code } = codeBlocksOf(page, ['sh']).find(({ code }) => code.includes(words))!;
  for (const line of code.trim().split('\n')) {
    const [program, ...args] = line.split(' ');
    if (program === 'kubectl') await kubectl(args);
    else expect(await operate([...args, '--yes'])).toMatchObject({ code: 0 });
  }
}

/** Changes whenever an object is recreated or marked for deletion, or a container restarts. */
async function identities() {
  const lists = await Promise.all([GameServerSets, GameServers, Pods, Claims].map((kind) => scope.list(kind)));
  return lists
    .flat()
    .map(({ metadata, status }) => [
      metadata.uid,
      metadata.deletionTimestamp,
      status.containerStatuses?.[0].containerID,
    ]);
}

// Later files expect the CRDs.
afterAll(() => installCrds());

// Each test continues from the cluster state that the previous one left.
beforeEach(() => {
  if ('somethingFailed' in globalThis) throw new Error('An earlier step has failed');
});

test('a CRD cannot be deleted while it has any object', async () => {
  // The objects of earlier files change the guard as they go.
  await guardGone();
  await eventually(async () => expect(await tryToDelete(ServerTemplates)).toMatchObject({ code: 0 }));
  for (const name of ['a', 'b']) await scope.apply(template(name));
  await eventually(async () => expect(await tryToDelete(ServerTemplates)).toMatchObject(refusal(WITH_MANAGER)));

  // The manager recreates a deleted guard. Until then, its own webhook refuses the deletion.
  const { metadata } = await eventually(() => api.get(ValidatingWebhooks, GUARD));
  await api.delete(ValidatingWebhooks, GUARD);
  await expect(api.delete(Crds, { name: crdNameOf(ServerTemplates) }, { dryRun: 'All' })).rejects.toThrow(WITH_MANAGER);
  await eventually(async () => (await api.get(ValidatingWebhooks, GUARD)).metadata.uid !== metadata.uid);

  const mark = auditMark();
  await scope.delete(ServerTemplates, 'a');
  expect(await tryToDelete(ServerTemplates)).toMatchObject(refusal(WITH_MANAGER));
  await consistently(() => expect(scope.writes(mark).map(requestKind).join()).not.toContain(ValidatingWebhooks.plural));

  await scope.delete(ServerTemplates, 'b');
  expect(await tryToDelete(ServerTemplates)).toMatchObject({ code: 0 });
  await guardGone();
});

test('deleting the platform twice with kubectl ends no game, and applying it again manages the games again', async () => {
  const claim = {
    metadata: { name: 'world' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  };
  await sets.make('arena', {
    real: true,
    replicas: 1,
    container: { command: ['sleep', '3600'] },
    template: { volumeClaimTemplates: [claim] },
  });
  await nodeListsMade();
  const running = await identities();
  const inUse = [GameServerSets, GameServers, StatefulSets, NodeImages, NodePodProbes].map(crdNameOf).sort();

  scope.expectRightsToGo();
  const first = await deletePlatform();
  expect(await crds()).toEqual(inUse);
  expect(first).toMatchObject(refusal(WITH_MANAGER));

  await followManual('kubectl wait --for=delete');
  expect(await deletePlatform()).toMatchObject(refusal(WITHOUT_MANAGER));
  const collection = `/apis/${Crds.group}/v1/${Crds.plural}`;
  await expect(api.request('DELETE', collection, { query: { labelSelector: OURS } })).rejects.toThrow(WITHOUT_MANAGER);
  expect(await operate(['uninstall', '--yes'])).toMatchObject({ code: 0 });
  expect(await deletePlatform()).toMatchObject(refusal(WITHOUT_MANAGER));
  expect(await crds()).toEqual(inUse);
  expect(await identities()).toEqual(running);

  await installPlatform();
  await sets.edit('arena', { replicas: 2 });
  await sets.settled('arena', [0, 1]);
  expect(await identities()).toEqual(expect.arrayContaining(running));
  // The new managers have another certificate.
  await eventually(async () => expect(await tryToDelete(GameServerSets)).toMatchObject(refusal(WITH_MANAGER)));
}, 240_000);

test('the full removal in the manual leaves nothing', async () => {
  await api.create(GameServerBackups, { metadata: scope.ref('kept'), spec: { server: 'arena-0' } });
  await followManual('kubectl delete crd');
  expect([await crds(), await api.list(ValidatingWebhooks), await scope.list(Pods)]).toEqual([[], [], []]);
}, 180_000);

test('kubectl delete -f of a platform whose games are gone leaves nothing', async () => {
  await installPlatform();
  await sets.make('lobby', { replicas: 1 });
  await nodeListsMade();
  await eventually(() => api.get(ValidatingWebhooks, GUARD));
  await scope.kubectl(['delete', 'gameserverset', 'lobby', '--cascade=foreground']);
  // The garbage collector may not be watching such new CRDs yet, and then deletes the set before its dependents.
  for (const kind of [StatefulSets, Pods, GameServers])
    await eventually(async () => expect(await scope.names(kind)).toEqual([]));
  expect(await deletePlatform()).toMatchObject({ code: 0 });
  expect([await crds(), await api.list(ValidatingWebhooks)]).toEqual([[], []]);
}, 180_000);

test('uninstall guards a CRD that has objects, and unguards it once they are gone, with no manager running', async () => {
  await installCrds();
  await scope.apply(template('a'));
  expect((await operate(['uninstall', '--yes'])).stdout).toContain(`cannot be deleted: ${crdNameOf(ServerTemplates)}.`);
  await eventually(async () => expect(await tryToDelete(ServerTemplates)).toMatchObject(refusal(WITHOUT_MANAGER)));
  expect(await tryToDelete(GameServerSets)).toMatchObject({ code: 0 });

  await scope.delete(ServerTemplates, 'a');
  expect((await operateForJson(['uninstall', '--yes'])).deleted).toEqual([{ kind: ValidatingWebhooks.kind, ...GUARD }]);
  await eventually(async () => expect(await tryToDelete(ServerTemplates)).toMatchObject({ code: 0 }));
});
