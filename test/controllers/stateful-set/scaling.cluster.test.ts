import { Label } from '../../../lib/api/game-server/keys';
import { Claims, Events, Pods, Revisions } from '../../../lib/api/kubernetes/resources';
import { StatefulSets } from '../../../lib/api/stateful-set';
import { auditMark, consistently, eventually, podManifest, requestKind, simulate, useScope } from '../../support';
import { claimTemplate, conditionOf, statefulSet } from '../../support/stateful-sets';

const scope = useScope({ managers: ['workload'] });

describe('concurrent sets', () => {
  test.concurrent(
    'uses a claim that was created beforehand, and picks another name for a revision whose name is taken',
    async () => {
      const template = claimTemplate();
      const made = await scope.apply({
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata: { name: 'world-latecomer-0' },
        spec: template.spec,
      });
      const set = statefulSet(scope, 'latecomer', { replicas: 0, spec: { volumeClaimTemplates: [template] } });
      const { updateRevision: name } = await set.settle();
      await scope.delete(StatefulSets, 'latecomer');
      await eventually(async () => expect(await scope.find(Revisions, name)).toBeUndefined());
      await scope.apply({
        apiVersion: 'apps/v1',
        kind: 'ControllerRevision',
        metadata: { name },
        revision: 1,
        data: {},
      });

      const status = await set.settle({ replicas: 1 });
      expect([status.collisionCount, status.updateRevision === name]).toEqual([1, false]);
      const { metadata } = await scope.get(Claims, 'world-latecomer-0');
      expect(metadata).toMatchObject({ uid: made.metadata.uid, labels: { [Label.workload]: 'latecomer' } });
    },
  );

  test.concurrent(
    'runs the wanted ordinals, and replaces pods that are lost, finished or labelled for deletion',
    async () => {
      const set = statefulSet(scope, 'ids', { replicas: 4, spec: { reserveOrdinals: [1, '3-5'], serviceName: 'net' } });
      const status = await set.settle();
      expect(await set.ordinals()).toEqual([0, 2, 6, 7]);
      expect(status).toMatchObject({
        ...{ replicas: 4, readyReplicas: 4, availableReplicas: 4, currentReplicas: 4, updatedAvailableReplicas: 4 },
        labelSelector: 'app=ids',
        currentRevision: status.updateRevision,
      });
      expect(await set.pod(6)).toMatchObject({
        metadata: {
          labels: {
            [Label.podName]: 'ids-6',
            [Label.revision]: status.updateRevision,
            [Label.lifecycleState]: 'Normal',
          },
          ownerReferences: [{ apiVersion: 'apps.kruise.io/v1beta1', name: 'ids', controller: true }],
        },
        spec: { hostname: 'ids-6', subdomain: 'net', containers: [{ imagePullPolicy: 'Always' }] },
      });

      await set.settle({ spec: { reserveOrdinals: [1, '3-6'] } });
      const before = await set.uids();
      expect(Object.keys(before)).toEqual(['0', '2', '7', '8']);

      await scope.delete(Pods, 'ids-0');
      await scope.steer(Pods, 'ids-2', simulate.failed);
      await set.label(7, { [Label.specifiedDelete]: 'true' });
      await set.label(8, { [Label.podName]: 'other', [Label.workload]: null });
      await eventually(async () => {
        const now = await set.uids();
        expect([0, 2, 7, 8].map((id) => now[id] && now[id] === before[id])).toEqual([false, false, false, true]);
        expect((await set.pod(8)).metadata.labels).toMatchObject({ [Label.podName]: 'ids-8', [Label.workload]: 'ids' });
      });

      await scope.kubectl(['scale', 'asts/ids', '--replicas=1']);
      await set.becomes('ready');
      expect(await set.ordinals()).toEqual([0]);
      await scope.delete(StatefulSets, 'ids');
      await eventually(async () => expect(await set.ordinals()).toEqual([]));
    },
  );

  test.concurrent(
    'OrderedReady starts and stops one pod at a time, and a fix reaches its broken first pod',
    async () => {
      const spec = { podManagementPolicy: 'OrderedReady' };
      const set = statefulSet(scope, 'ordered', { replicas: 3, image: 'missing:1', spec });
      await set.apply();
      await set.becomes('stalled', { reason: 'BadImage', message: expect.stringContaining('pod ordered-0 ') });
      expect(await set.ordinals()).toEqual([0]);

      const seen = new Set<string>();
      await set.watch(({ metadata, spec, status }, gone) => {
        if (spec.containers[0].image !== 'game:1') return;
        const ready = conditionOf(status, 'Ready')?.status === 'True';
        const step = gone ? 'gone' : metadata.deletionTimestamp ? 'stopping' : ready ? 'ready' : 'made';
        seen.add(`${step} ${metadata.name.at(-1)}`);
      });
      await set.settle({ image: 'game:1' });
      await set.settle({ replicas: 1 });
      await eventually(() =>
        expect([...seen].join(', ')).toBe(
          'made 0, ready 0, made 1, ready 1, made 2, ready 2, stopping 2, gone 2, stopping 1, gone 1',
        ),
      );
    },
  );

  test.concurrent(
    'adopts matching pods and revisions, releases a pod that stops matching, and reports the name as taken',
    async () => {
      const set = statefulSet(scope, 'heir', { replicas: 2, spec: { updateStrategy: { type: 'OnDelete' } } });
      const found = await scope.apply(podManifest('heir-1', { podLabels: { app: 'heir' } }));
      await scope.apply(podManifest('heir-9', { podLabels: { app: 'heir' } }));
      const { updateRevision } = await set.settle();
      const uids = await set.uids();
      expect(uids).toEqual({ 0: expect.any(String), 1: found.metadata.uid });
      expect(await scope.find(Pods, 'heir-9')).toBeUndefined();

      await scope.kubectl(['delete', 'asts/heir', '--cascade=orphan', '--timeout=60s']);
      expect(await set.settle()).toMatchObject({ updateRevision, updatedReplicas: 1 });
      expect(await set.uids()).toEqual(uids);
      expect(await scope.names(Revisions, 'app=heir')).toEqual([updateRevision]);

      await set.label(0, { app: 'debugging' });
      await set.becomes('stalled', { reason: 'NameTaken', message: expect.stringContaining('heir-0') });
      expect((await set.pod(0)).metadata.ownerReferences ?? []).toEqual([]);
      await scope.delete(Pods, 'heir-0');
      await set.becomes('ready');
    },
  );

  test.concurrent('reports the cause of a stall, and continues once it is fixed', async () => {
    const refused = statefulSet(scope, 'refused', { replicas: 40, container: { ports: [{ containerPort: 70000 }] } });
    const invalid = statefulSet(scope, 'invalid', { replicas: 1, podSpec: { restartPolicy: 'Never' } });
    const homeless = statefulSet(scope, 'homeless', { replicas: 1, pool: 'nowhere' });
    await Promise.all([refused.apply(), invalid.apply(), homeless.apply()]);

    const message = expect.stringMatching(/cannot create pod refused-0: .*containerPort/);
    const status = await refused.becomes('stalled', { reason: 'FailedCreate', message });
    expect(conditionOf(status, 'FailedCreatePod')).toMatchObject({ status: 'True', message });
    expect(conditionOf(await refused.settle({ container: {}, replicas: 1 }), 'FailedCreatePod')).toBeUndefined();

    await invalid.becomes('stalled', { message: expect.stringContaining('spec.template.spec.restartPolicy') });
    await invalid.settle({ podSpec: {} });

    await homeless.becomes('stalled', { reason: 'Unschedulable', message: expect.stringContaining('pod homeless-0') });
    await homeless.settle({ pool: undefined });
    const warnings = (await scope.list(Events)).filter(({ type }) => type === 'Warning').map(({ reason }) => reason);
    expect(warnings).toEqual(expect.arrayContaining(['FailedCreate', 'InvalidSpec', 'Unschedulable']));
  });
});

describe('one set at a time', () => {
  test('when Pod Security refuses host ports, the message names the label to change', async () => {
    const level = (value: string) =>
      scope.kubectl(['label', '--overwrite', `ns/${scope.namespace}`, `pod-security.kubernetes.io/enforce=${value}`]);
    await level('baseline');
    const ports = [{ containerPort: 7777, hostPort: scope.hostPorts.min }];
    const set = statefulSet(scope, 'ports', { replicas: 1, container: { ports } });
    await set.apply();
    const remedy = `pod-security.kubernetes.io/enforce=privileged on namespace ${scope.namespace}`;
    await set.becomes('stalled', { reason: 'PodSecurity', message: expect.stringContaining(remedy) });
    await level('privileged');
    await set.becomes('ready');
  });

  test('a new pod costs two writes, and an idle or restarted manager writes nothing', async () => {
    const start = auditMark();
    await statefulSet(scope, 'cheap', { replicas: 30 }).settle();
    await eventually(async () =>
      expect((await scope.list(Events)).map(({ message }) => message)).toContain('Created 30 pods: ordinals 0-29'),
    );
    const writes = scope.writes(start).filter(({ objectRef }) => objectRef?.name?.startsWith('cheap'));
    const count = (kind: string) => writes.filter((write) => requestKind(write) === kind).length;
    expect([count('create pods'), count('patch pods/status'), count('patch pods')]).toEqual([30, 30, 0]);
    expect(count('update statefulsets/status')).toBeLessThan(15);

    const rest = auditMark();
    await scope.crashAndRestart('workload');
    await eventually(async () => expect(await scope.workload.metrics()).toMatch(/reconciles_total\{.*statefulset/));
    await consistently(() => expect(scope.writes(rest).map(requestKind)).toEqual([]));
  });
});
