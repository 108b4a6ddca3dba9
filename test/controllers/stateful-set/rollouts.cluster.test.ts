import { GameServerSets } from '../../../lib/api/game-server-set';
import { Annotation, Label } from '../../../lib/api/game-server/keys';
import { Claims, Pods, Revisions } from '../../../lib/api/kubernetes/resources';
import { StatefulSets } from '../../../lib/api/stateful-set';
import { consistently, eventually, expectKstatus, gameServerSetManifest, useScope } from '../../support';
import { gameSets } from '../../support/game-sets';
import { claimTemplate, conditionOf, statefulSet } from '../../support/stateful-sets';

const scope = useScope();
const games = gameSets(scope);
const inPlace = { podUpdatePolicy: 'InPlaceIfPossible' };
const isReady = ({ metadata, status }: any) =>
  !metadata.deletionTimestamp && conditionOf(status, 'Ready')?.status === 'True';

/** Records from now on the order in which pods become unavailable, and the most that are unavailable at once. */
async function outages(selector: string) {
  const seen = { order: [] as string[], most: 0 };
  const out = new Set<string>();
  await scope.watch(
    Pods,
    (pod, gone) => {
      const { name } = pod.metadata;
      if (!gone && isReady(pod)) return void out.delete(name);
      if (!out.has(name)) seen.order.push(name);
      seen.most = Math.max(seen.most, out.add(name).size);
    },
    selector,
  );
  return seen;
}

describe('concurrent sets', () => {
  test.concurrent('servers are updated by priority, within partition, pause and maxUnavailable', async () => {
    const deploy = async (image: string, more: object) => {
      const spec = { updateStrategy: { rollingUpdate: { ...inPlace, ...more } } };
      await scope.apply(gameServerSetManifest('rank', { replicas: 7, image, spec }));
      await games.settled('rank');
      return conditionOf((await scope.get(GameServerSets, 'rank')).status, 'RolledOut');
    };
    await deploy('game:1', {});
    for (const [id, updatePriority] of Object.entries({ 1: 40, 4: 15, 6: -1 })) {
      await games.tell(`rank-${id}`, { updatePriority });
      await eventually(async () => {
        const { labels, annotations } = (await scope.get(Pods, `rank-${id}`)).metadata;
        expect(annotations[Annotation.updatePriority] ?? labels[Label.updatePriority]).toBe(String(updatePriority));
      });
    }
    const seen = await outages(`${Label.ownerSet}=rank`);

    expect(await deploy('game:2', { partition: 4 })).toMatchObject({ status: 'False', reason: 'Partitioned' });
    expect(await deploy('game:2', { paused: true })).toMatchObject({ status: 'False', reason: 'Paused' });
    expect(seen).toEqual({ order: ['rank-1', 'rank-4', 'rank-5'], most: 1 });

    const inPlaceUpdateStrategy = { gracePeriodSeconds: 1 };
    expect(await deploy('game:2', { maxUnavailable: '45%', inPlaceUpdateStrategy })).toMatchObject({ status: 'True' });
    expect([seen.order.length, seen.order.at(-1), seen.most]).toEqual([7, 'rank-6', 3]);
  });

  test.concurrent("an update in place leaves a server's own image and its pod's other labels alone", async () => {
    const spec = { updateStrategy: { rollingUpdate: inPlace } };
    const deploy = (image: string, podLabels: Record<string, string>) =>
      games.make('pin', { replicas: 2, image, podLabels, spec });
    await deploy('game:1', { kept: 'template', dropped: 'yes' });
    await games.tell('pin-1', { containers: [{ name: 'game', image: 'game:special' }] });
    await scope.patch(Pods, 'pin-1', { metadata: { labels: { kept: 'edited' } } });
    await eventually(async () => (await scope.get(Pods, 'pin-1')).status.containerStatuses[0].restartCount === 1);

    await deploy('game:2', { kept: 'template' });
    const [plain, pinned] = await scope.list(Pods, `${Label.ownerSet}=pin`);
    expect([plain, pinned].map(({ spec }) => spec.containers[0].image)).toEqual(['game:2', 'game:special']);
    expect(pinned.status.containerStatuses[0].restartCount).toBe(1);
    expect([pinned.metadata.labels.kept, pinned.metadata.labels.dropped]).toEqual(['edited', undefined]);
    expect(pinned.metadata.labels[Label.revision]).toBe(plain.metadata.labels[Label.revision]);
  });

  test.concurrent(
    'a rollback reuses its revision, old revisions are pruned, and writing out defaults restarts nothing',
    async () => {
      const podAnnotations = { motd: '<b>Tom & Jerry</b> \u2028é', 10: 'ten', 9: 'nine' };
      const spec = { revisionHistoryLimit: 1 };
      const set = statefulSet(scope, 'history', { replicas: 2, image: 'game:1', podAnnotations, spec });
      const first = await set.settle();
      const seen = await outages('app=history');
      await set.settle({ image: 'game:2' });
      expect((await set.settle({ image: 'game:1' })).updateRevision).toBe(first.updateRevision);
      expect((await scope.get(Revisions, first.updateRevision)).revision).toBe(3);
      await set.settle({ container: { imagePullPolicy: 'Always', env: [] }, podSpec: { dnsPolicy: 'ClusterFirst' } });
      expect(seen).toEqual({ order: ['history-1', 'history-0', 'history-1', 'history-0'], most: 1 });

      const last = await set.settle({ image: 'game:3' });
      await eventually(async () => expect(await scope.names(Revisions, 'app=history')).toHaveLength(2));
      expect(await scope.names(Revisions, 'app=history')).toEqual(
        expect.arrayContaining([first.updateRevision, last.updateRevision]),
      );
    },
  );

  test.concurrent('InPlaceOnly reports a change that needs a new pod, and deletes none', async () => {
    const set = statefulSet(scope, 'only', { replicas: 2, rollingUpdate: { podUpdatePolicy: 'InPlaceOnly' } });
    await set.settle();
    const uids = await set.uids();
    await set.apply({ container: { args: ['--hard'] } });
    const message = expect.stringContaining('template.spec.containers[0].args');
    const status = await set.becomes('stalled', { reason: 'CannotUpdateInPlace', message });
    expect(conditionOf(status, 'FailedUpdatePod')).toMatchObject({ status: 'True', message });
    await set.settle({ container: {} });
    expect(await set.uids()).toEqual(uids);
  });

  test.concurrent(
    'hooks hold a pod before it is available, before it is updated and before it is deleted',
    async () => {
      const hook = (label: string) => ({ labelsHandler: { [label]: 'true' }, markPodNotReady: true });
      const lifecycle = { preNormal: hook('warm'), inPlaceUpdate: hook('busy'), preDelete: hook('match') };
      const podLabels = { busy: 'true', match: 'true' };
      const options = { replicas: 1, image: 'game:1', podLabels, rollingUpdate: inPlace, spec: { lifecycle } };
      const set = statefulSet(scope, 'hooks', options);
      const waits = async (state: string, text: string, ready: boolean) => {
        await set.becomes('reconciling', { reason: 'WaitingForHook', message: expect.stringContaining(text) });
        await eventually(async () =>
          expect([(await set.states())[0], isReady(await set.pod(0))]).toEqual([state, ready]),
        );
      };

      await set.apply();
      await waits('PreparingNormal', 'until it has label warm=true', true);
      await set.label(0, { warm: 'true' });
      await set.becomes('ready');
      const uids = await set.uids();

      await set.apply({ image: 'game:2' });
      await waits('PreparingUpdate', 'until it loses label busy=true', false);
      expect(await set.images()).toEqual({ 0: 'game:1' });
      await set.label(0, { busy: 'false' });
      await waits('Updated', 'until it has label busy=true', true);
      expect(await set.images()).toEqual({ 0: 'game:2' });
      await set.label(0, { busy: 'true' });
      await set.becomes('ready');

      await set.apply({ replicas: 0 });
      await waits('PreparingDelete', 'until it loses label match=true', false);
      await set.settle({ replicas: 1 });
      expect([await set.uids(), await set.states()]).toEqual([uids, { 0: 'Normal' }]);

      await set.apply({ replicas: 0 });
      await waits('PreparingDelete', 'preDelete', false);
      await set.label(0, { match: 'false' });
      await set.becomes('ready');
      expect(await set.ordinals()).toEqual([]);
      expect(await scope.workload.metrics()).toContain('lifecycle_state_seconds_count{state="PreparingDelete"} 2');
    },
  );

  test.concurrent('claims are deleted only as the retention policy says, and never for a held ordinal', async () => {
    const retain = (whenDeleted: string, whenScaled: string) => ({
      persistentVolumeClaimRetentionPolicy: { whenDeleted, whenScaled },
    });
    const spec = { volumeClaimTemplates: [claimTemplate()], ...retain('Retain', 'Delete') };
    const set = statefulSet(scope, 'keep', { replicas: 3, image: 'game:1', spec });
    const claims = async () => (await scope.list(Claims, 'app=keep')).map(({ metadata }) => metadata.uid);
    await set.settle();
    const [first, held, last] = await claims();

    await set.settle({ image: 'game:2', spec: { shardkit: { heldOrdinals: [1] } } });
    expect([await set.ordinals(), await claims()]).toEqual([
      [0, 2],
      [first, held, last],
    ]);
    await set.settle({ replicas: 1 });
    await eventually(async () => expect(await claims()).toEqual([first, held]));

    await set.settle({ replicas: 3, spec: { shardkit: undefined, ...retain('Delete', 'Retain') } });
    expect(await claims()).toEqual([first, held, expect.not.stringContaining(last)]);
    await set.settle({ replicas: 2, spec: retain('Retain', 'Retain') });
    await scope.kubectl(['delete', 'asts/keep', '--cascade=foreground', '--timeout=60s']);
    await consistently(async () => expect(await claims()).toHaveLength(3), { forMs: 1000 });

    await set.settle({ spec: retain('Delete', 'Retain') });
    await scope.delete(StatefulSets, 'keep');
    await eventually(async () => expect(await claims()).toEqual([]));
  });

  test.concurrent('claims grow with a rolling update, if their class lets them', async () => {
    const sized = (storage: string, className: string) => ({
      volumeClaimTemplates: [claimTemplate(storage, className)],
      volumeClaimUpdateStrategy: { type: 'OnPodRollingUpdate' },
    });
    const grows = statefulSet(scope, 'grows', { replicas: 2, image: 'game:1', spec: sized('1Gi', 'expandable') });
    const fixed = statefulSet(scope, 'fixed', { replicas: 1, image: 'game:1', spec: sized('1Gi', 'standard') });
    await Promise.all([grows.settle(), fixed.settle()]);

    const { volumeClaims } = await grows.settle({ image: 'game:2', spec: sized('2Gi', 'expandable') });
    expect(volumeClaims).toEqual([{ volumeClaimName: 'world', compatibleReplicas: 2, compatibleReadyReplicas: 2 }]);
    expect((await scope.get(Claims, 'world-grows-0')).status.capacity.storage).toBe('2Gi');

    await fixed.apply({ image: 'game:2', spec: sized('2Gi', 'standard') });
    await fixed.becomes('stalled', { reason: 'FailedResize', message: expect.stringContaining('fixed-0') });
    await fixed.apply({ spec: sized('2Gi', 'expandable') });
    await fixed.becomes('stalled', { reason: 'FailedUpdatePVC', message: expect.stringContaining('storageClassName') });
    expect(await fixed.images()).toEqual({ 0: 'game:1' });
  });
});

test('when the manager is killed during a rollout, the next one finishes it within maxUnavailable', async () => {
  const rollingUpdate = { ...inPlace, maxUnavailable: 2, inPlaceUpdateStrategy: { gracePeriodSeconds: 1 } };
  const deploy = (image: string) =>
    scope.apply(gameServerSetManifest('crash', { replicas: 6, image, spec: { updateStrategy: { rollingUpdate } } }));
  const selector = `${Label.ownerSet}=crash`;
  await deploy('game:1');
  await games.settled('crash');
  const seen = await outages(selector);

  await deploy('game:2');
  for (const begun of [1, 3]) {
    await eventually(() => seen.order.length >= begun);
    await scope.crashAndRestart('workload');
  }
  await eventually(async () => expectKstatus(await scope.get(GameServerSets, 'crash'), 'ready'));
  const containers = (await scope.list(Pods, selector)).map(({ status }) => status.containerStatuses[0]);
  expect(containers).toMatchObject(Array(6).fill({ image: 'game:2', restartCount: 1 }));
  expect([seen.order.length, seen.most]).toEqual([6, 2]);
});
