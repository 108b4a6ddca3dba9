import { ContainerRecreateRequests as Requests } from '../../lib/api/container-recreate';
import { Pods } from '../../lib/api/kubernetes/resources';
import { StatefulSets } from '../../lib/api/stateful-set';
import { eventually, images, podManifest, statefulSetManifest, usePlatform } from '../support';
import { kruise, podTools } from '../support/daemon';

const scope = usePlatform();
const { condition, container, events, running, sh } = podTools(scope);
const restarts = async (pod: string) =>
  Object.fromEntries(
    (await scope.get(Pods, pod)).status.containerStatuses.map((each: any) => [each.name, each.restartCount]),
  );
const request = (name: string, podName: string, names: string[], spec: object = {}) =>
  kruise('ContainerRecreateRequest', name, { podName, containers: names.map((each) => ({ name: each })), ...spec });
const completed = (name: string) =>
  eventually(async () => {
    const found = await scope.get(Requests, name);
    expect(found.status?.phase).toBe('Completed');
    expect([found.metadata.labels?.['crr.apps.kruise.io/active'], found.metadata.finalizers]).toEqual([
      undefined,
      undefined,
    ]);
    return found;
  });

const volumeMounts = [{ name: 'shared', mountPath: '/shared' }];
const pair = (game: object = {}) => ({
  terminationGracePeriodSeconds: 10,
  volumes: [{ name: 'shared', emptyDir: {} }],
  containers: [
    { name: 'game', image: images.busybox1, volumeMounts, ...game },
    { name: 'voice', image: images.busybox1, volumeMounts },
  ],
});

test.concurrent('restarts one container after its hook, with the pod unready first', async () => {
  const preStop = { exec: { command: ['sh', '-c', 'echo saved >> /shared/log'] } };
  await scope.apply(statefulSetManifest('held', { real: true, podSpec: pair({ lifecycle: { preStop } }) }));
  await eventually(async () => expect((await condition('held-0', 'Ready')).status).toBe('True'));
  const before = await scope.get(Pods, 'held-0');

  await scope.apply(request('held', 'held-0', ['game'], { strategy: { unreadyGracePeriodSeconds: 2 } }));
  await eventually(async () => expect((await condition('held-0', 'KruisePodReady')).message).toContain('/held"'));
  expect((await container('held-0')).containerID).toBe(before.status.containerStatuses[0].containerID);

  const { metadata, status } = await completed('held');
  expect(status.containerRecreateStates).toEqual([{ name: 'game', phase: 'Succeeded', isKilled: true }]);
  expect(status.message).toBeUndefined();
  expect(status.containerStatusSnapshot).toMatchObject([{ name: 'game', ready: true, restartCount: 1 }]);
  expect(metadata.labels['crr.apps.kruise.io/pod-uid']).toBe(before.metadata.uid);
  expect(await restarts('held-0')).toEqual({ game: 1, voice: 0 });
  expect(await sh('held-0', 'cat /shared/log')).toBe('saved\n');
  await eventually(async () => expect((await condition('held-0', 'Ready')).status).toBe('True'));
  expect((await scope.get(Pods, 'held-0')).status.podIP).toBe(before.status.podIP);
});

test.concurrent(
  'runs the requests for a plain pod one at a time, and continues after a failed preStop hook',
  async () => {
    await scope.apply(
      podManifest('plain', { real: true, podSpec: pair({ lifecycle: { preStop: { httpGet: { port: 81 } } } }) }),
    );
    await eventually(async () => expect((await condition('plain', 'Ready')).status).toBe('True'));
    await scope.apply(request('first', 'plain', ['game', 'voice'], { strategy: { orderedRecreate: true } }));
    await scope.apply(request('second', 'plain', ['voice']));

    expect((await completed('first')).status.containerRecreateStates).toMatchObject([
      { isKilled: true },
      { isKilled: true },
    ]);
    // The first request restarted this container after the second was created, so the second has nothing to do.
    expect((await completed('second')).status.containerRecreateStates).toEqual([{ name: 'voice', phase: 'Succeeded' }]);
    expect(await restarts('plain')).toEqual({ game: 1, voice: 1 });
    expect((await events('plain')).join()).toMatch(/FailedPreStopHook: .*ECONNREFUSED .*:81/);
  },
);

test.concurrent(
  'ends a request at its deadline, deletes it after its TTL, and refuses one that cannot work',
  async () => {
    await scope.apply(podManifest('never', { real: true, container: { readinessProbe: { tcpSocket: { port: 81 } } } }));
    await running('never');
    await eventually(() =>
      expect(scope.apply(request('bad', 'absent', ['game']), { dryRun: 'All' })).rejects.toThrow(
        /"absent" does not exist/,
      ),
    );
    await expect(scope.apply(request('bad', 'never', ['gmae']))).rejects.toThrow(/must be one of game, got "gmae"/);

    await scope.apply(request('late', 'never', ['game'], { activeDeadlineSeconds: 3, ttlSecondsAfterFinished: 3 }));
    expect((await completed('late')).status.message).toBe('recreating has exceeded the activeDeadlineSeconds');
    await eventually(async () => expect(await scope.find(Requests, 'late')).toBeUndefined());
  },
);

test.concurrent('an in-place update restarts only the container that reads a changed annotation', async () => {
  const env = [{ name: 'MOTD', valueFrom: { fieldRef: { fieldPath: "metadata.annotations['motd']" } } }];
  const podSpec = { ...pair({ env }), readinessGates: [{ conditionType: 'InPlaceUpdateReady' }] };
  const spec = { updateStrategy: { rollingUpdate: { podUpdatePolicy: 'InPlaceOnly' } } };
  await scope.apply(statefulSetManifest('env', { real: true, podSpec, podAnnotations: { motd: 'old' }, spec }));
  await eventually(async () => expect((await condition('env-0', 'Ready')).status).toBe('True'));
  await scope.patch(Pods, 'env-0', { metadata: { annotations: { motd: 'by hand' } } });

  const motd = 'two\nlines=1';
  await scope.patch(StatefulSets, 'env', { spec: { template: { metadata: { annotations: { motd } } } } });
  await eventually(async () => {
    const { status } = await scope.get(StatefulSets, 'env');
    expect([status.observedGeneration, status.currentRevision]).toEqual([2, status.updateRevision]);
    expect((await condition('env-0', 'InPlaceUpdateReady')).status).toBe('True');
  });
  expect(await sh('env-0', 'printf %s "$MOTD"')).toBe(motd);
  expect(await restarts('env-0')).toEqual({ game: 1, voice: 0 });
});
