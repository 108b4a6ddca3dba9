// Tests the game manager on simulated nodes. The tests write the verdicts that a daemon would.
import { GameServers } from '../../../lib/api/game-server';
import { GameServerSets } from '../../../lib/api/game-server-set';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { PodProbeMarkers } from '../../../lib/api/probes/pod-probe-marker';
import { eventually, useScope } from '../../support';
import { kruise } from '../../support/daemon';
import { gameSets } from '../../support/game-sets';

const scope = useScope();
const { edit, make, settled, tell } = gameSets(scope);
const quality = (more = {}) => ({ name: 'idle', permanent: false, exec: { command: ['true'] }, ...more });
const probingIs = (set: string, reason: string | undefined) =>
  eventually(async () => {
    const { conditions } = (await scope.get(GameServerSets, set)).status;
    expect(conditions.find(({ type }: any) => type === 'Probing')?.reason).toBe(reason);
  });

test.concurrent(
  'an invalid probe blocks neither other probes nor scaling, and an empty list removes the marker',
  async () => {
    const grpc = quality({ name: 'grpc', exec: undefined, grpc: { port: 1 } });
    await make('faulty', { replicas: 1, spec: { serviceQualities: [grpc, quality()] } });
    await probingIs('faulty', 'InvalidProbe');
    expect((await scope.get(PodProbeMarkers, 'faulty')).spec.probes).toMatchObject([
      { name: 'idle', containerName: 'game' },
    ]);

    await edit('faulty', { replicas: 2, serviceQualities: [grpc, quality({ name: 'quiet' })] });
    await eventually(async () =>
      expect((await scope.get(PodProbeMarkers, 'faulty')).spec.probes).toMatchObject([{ name: 'quiet' }]),
    );
    await settled('faulty', [0, 1]);
    await edit('faulty', { serviceQualities: [] });
    await probingIs('faulty', undefined);
    await eventually(async () => {
      expect(await scope.find(PodProbeMarkers, 'faulty')).toBeUndefined();
      expect((await scope.get(GameServers, 'faulty-0')).status.serviceQualitiesConditions).toBeUndefined();
    });
  },
);

test.concurrent("a marker with the set's name but another owner is left alone", async () => {
  const probes = [
    { name: 'theirs', containerName: 'a', podConditionType: 'theirs', probe: { tcpSocket: { port: 1 } } },
  ];
  const theirs = await scope.apply(
    kruise('PodProbeMarker', 'taken', { selector: { matchLabels: { a: 'b' } }, probes }),
  );
  await make('taken', { replicas: 1, spec: { serviceQualities: [quality()] } });
  await probingIs('taken', 'NameTaken');
  expect(await scope.get(PodProbeMarkers, 'taken')).toEqual(theirs);
});

test('a manager that is killed repeats no action, and misses no verdict', async () => {
  const serviceQualityAction = [
    { state: true, opsState: 'WaitToBeDeleted' },
    { state: false, opsState: 'Maintaining' },
  ];
  const verdict = (pod: string, status: string) => {
    const now = new Date().toISOString();
    const condition = {
      type: 'game.kruise.io/idle',
      status,
      reason: 'ProbedWhileNone',
      lastProbeTime: now,
      lastTransitionTime: now,
    };
    return scope.patch(
      Pods,
      pod,
      { status: { conditions: [condition] } },
      { type: 'strategic', subresource: 'status' },
    );
  };
  const opsStateOf = async (server: string) => (await scope.get(GameServers, server)).spec.opsState;
  await make('crash', { replicas: 2, spec: { serviceQualities: [quality({ serviceQualityAction })] } });
  await verdict('crash-0', 'True');
  await eventually(async () => expect(await opsStateOf('crash-0')).toBe('WaitToBeDeleted'));

  await scope.crashAndRestart('game', async () => {
    // Without the status, only the record can tell that the action has fired.
    await scope.patch(
      GameServers,
      'crash-0',
      { status: { serviceQualitiesConditions: null } },
      { subresource: 'status' },
    );
    await tell('crash-0', { opsState: 'None' });
    await verdict('crash-1', 'False');
  });
  await eventually(async () => {
    expect(await opsStateOf('crash-1')).toBe('Maintaining');
    expect((await scope.get(GameServers, 'crash-0')).status.serviceQualitiesConditions).toMatchObject([
      { status: 'True' },
    ]);
  });
  expect(await opsStateOf('crash-0')).toBe('None');
});

test('a set without probes or a player query has no marker, and no trace of either on its servers', async () => {
  await make('plain', { replicas: 1 });
  const { metadata, status } = await scope.get(GameServers, 'plain-0');
  const traces = [
    metadata.annotations?.['shardkit.dev/verdicts'],
    status.serviceQualitiesConditions,
    status.shardkit?.players,
  ];
  expect([await scope.find(PodProbeMarkers, 'plain'), ...traces].filter(Boolean)).toEqual([]);
});
