import { GameServers } from '../../../lib/api/game-server';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { eventually, gameServerSetManifest, images, useScope } from '../../support';
import { gameSets } from '../../support/game-sets';

const scope = useScope();
const { make, edit, tell, settled } = gameSets(scope);

test('real containers are updated by priority, two at a time, up to a partition and not while paused', async () => {
  const rollingUpdate = { podUpdatePolicy: 'InPlaceIfPossible', maxUnavailable: 2, partition: 2, paused: true };
  const options = { replicas: 5, real: true, spec: { updateStrategy: { rollingUpdate } } };
  const strategy = (rollingUpdate) => edit('arena', { updateStrategy: { rollingUpdate } });
  const restarts = async () => (await scope.list(Pods)).map(({ status }) => status.containerStatuses[0].restartCount);
  await make('arena', options);
  for (const [name, updatePriority] of Object.entries({ 'arena-1': 40, 'arena-2': 15 })) {
    await tell(name, { updatePriority });
    await eventually(async () =>
      expect((await scope.get(GameServers, name)).status.updatePriority).toBe(`${updatePriority}`),
    );
  }
  const updating = new Set<string>();
  const started: string[] = [];
  let mostAtOnce = 0;
  await scope.watch(Pods, ({ metadata: { name, labels } }) => {
    if (labels['lifecycle.apps.kruise.io/state'] !== 'Updating') return void updating.delete(name);
    if (!started.includes(name)) started.push(name);
    mostAtOnce = Math.max(mostAtOnce, updating.add(name).size);
  });

  await scope.apply(gameServerSetManifest('arena', { ...options, image: images.busybox2 }));
  await settled('arena');
  expect(await restarts()).toEqual([0, 0, 0, 0, 0]);

  await strategy({ paused: false });
  await settled('arena');
  expect([started.slice(0, 2).sort(), started.slice(2)]).toEqual([['arena-1', 'arena-2'], ['arena-4']]);
  expect(await restarts()).toEqual([0, 1, 1, 0, 1]);

  await strategy({ partition: 0 });
  await settled('arena');
  expect(await restarts()).toEqual([1, 1, 1, 1, 1]);
  expect(mostAtOnce).toBe(2);
});
