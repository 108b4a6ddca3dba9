import { setTimeout as sleep } from 'node:timers/promises';
import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { Pods } from '../../lib/api/kubernetes/resources';
import { auditMark } from '../support/audit';
import { images } from '../support/cluster-facts';
import { mirror } from '../support/mirror';
import type { Scope } from '../support/scope';
import { addNodesFor, isServing, startServers, timeBarePods, untilNoServers } from './fleet';
import { median, reportWrites, secondsUntil, untilQuiet } from './measure';
import { type Bench, type Scenario, withManagers } from './scenario';

const REST_SECONDS = 10;
const SAMPLES_AT_REST = 60;
const BETWEEN_SAMPLES_MS = 50;

/** Returns the function that changes a server's opsState, and tells the milliseconds until a watch saw it on the pod. */
export async function opsStateTimer(scope: Scope, name: string) {
  let seen = (_state: string | undefined) => {};
  await mirror(Pods, { namespace: scope.namespace, fieldSelector: `metadata.name=${name}` }, ({ metadata }) =>
    seen(metadata.labels['game.kruise.io/gs-opsState']),
  );
  let changes = 0;
  return async () => {
    const opsState = `Sample${changes++}`;
    const arrived = new Promise<number>(
      (resolve) => (seen = (state) => state === opsState && resolve(performance.now())),
    );
    const started = performance.now();
    await scope.patch(GameServers, name, { spec: { opsState } });
    return (await arrived) - started;
  };
}

export async function medianWhile(goOn: (samples: number) => boolean, sample: () => Promise<number>) {
  const times = [];
  while (goOn(times.length)) {
    times.push(await sample());
    await sleep(BETWEEN_SAMPLES_MS);
  }
  return median(times);
}

async function restart(bench: Bench, scope: Scope) {
  await untilQuiet(5_000);
  const mark = auditMark();
  await Promise.all([scope.crashAndRestart('workload'), scope.crashAndRestart('game')]);
  await sleep(REST_SECONDS * 1000);
  const toServers = scope.writes(mark).filter(({ objectRef }) => objectRef?.namespace === scope.namespace);
  reportWrites(bench, `writes in the ${REST_SECONDS} s after a restart`, toServers, { per: 1, atMost: 0 });
}

async function failOver({ report }: Bench, scope: Scope, change: () => Promise<number>) {
  const standby = scope.replica('game');
  await standby.start();
  const handedOver = scope.game.stop();
  await sleep(BETWEEN_SAMPLES_MS);
  report({ name: 'failing over from a leader that is stopped', value: (await change()) / 1000, unit: 's' });
  await handedOver;
  await scope.game.start();
  await standby.stop('SIGKILL');
  report({ name: 'failing over from a leader that is killed', value: (await change()) / 1000, unit: 's' });
}

function rollOut(scope: Scope, size: number) {
  const image = images.busybox2;
  const query = { namespace: scope.namespace, labelSelector: 'game.kruise.io/owner-gss=arena' };
  const done = (server: any) => isServing(server) && server.status.podStatus.containerStatuses[0].image === image;
  const patch = [{ op: 'replace', path: '/spec/gameServerTemplate/spec/containers/0/image', value: image }];
  return secondsUntil({ kind: GameServers, query, count: size, done }, () =>
    scope.patch(GameServerSets, 'arena', patch, { type: 'json' }),
  );
}

export const lifeCycle: Scenario = {
  name: 'life-cycle',
  summary: 'an opsState change during a scale-up, a restart, failing over, a rollout in place and a scale to zero',
  size: 1_000,
  run: (bench) =>
    withManagers({}, async (scope) => {
      const { size, report } = bench;
      await addNodesFor(scope, size + 1);
      await timeBarePods(scope.pool, Math.ceil(size / 5));
      const bare = await timeBarePods(scope.pool, size);
      report({ name: 'bare pods', value: bare, unit: 's' });

      await startServers(scope, 'lobby', 1);
      const change = await opsStateTimer(scope, 'lobby-0');
      let scaling = true;
      const rollingUpdate = { podUpdatePolicy: 'InPlaceIfPossible', maxUnavailable: '20%' };
      const [busyMs] = await Promise.all([
        medianWhile(() => scaling, change),
        startServers(scope, 'arena', size, { updateStrategy: { rollingUpdate } }).then(() => (scaling = false)),
      ]);
      // Taken afterwards, with warm code, which makes the ratio larger.
      await untilQuiet();
      const restMs = await medianWhile((samples) => samples < SAMPLES_AT_REST, change);
      report({ name: 'an opsState change reaching its pod, at rest', value: restMs, unit: 'ms' });
      report({ name: 'the same during the scale-up', value: busyMs, unit: 'ms' });
      report({ name: 'during the scale-up / at rest', value: busyMs / restMs, unit: '×', atMost: 5 });

      await restart(bench, scope);
      await failOver(bench, scope, change);
      await scope.delete(GameServerSets, 'lobby');

      const phase = async (name: string, run: () => Promise<unknown>) => {
        await untilQuiet();
        const [mark, started] = [auditMark(), performance.now()];
        await run();
        const seconds = (performance.now() - started) / 1000;
        report({ name, value: seconds, unit: 's' });
        report({ name: `${name} / starting bare pods`, value: seconds / bare, unit: '×' });
        await untilQuiet();
        report({ name: `${name}: writes per server`, value: scope.writes(mark).length / size });
      };
      await phase('rollout in place', () => rollOut(scope, size));
      await phase('scale to zero', async () => {
        await scope.patch(GameServerSets, 'arena', { spec: { replicas: 0 } });
        await untilNoServers(scope);
      });
    }),
};
