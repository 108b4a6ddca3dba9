import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GameServers } from '../../lib/api/game-server';
import { Pods } from '../../lib/api/kubernetes/resources';
import { api } from '../support/api';
import { run } from '../support/commands';
import { eventually } from '../support/eventually';
import { InstalledScope } from '../support/installed';
import { gameServerSetManifest, hostPortNetwork, podManifest } from '../support/manifests';
import { shardkit } from '../support/shardkit';
import { BASELINE_NAMESPACE, isServing } from './fleet';
import { median, secondsUntil } from './measure';
import type { Scenario } from './scenario';

/** The kubelet looks at its containers once a second, so each start and exit falls at another point of that second. */
const offBeat = (index: number, count: number) => sleep(2000 + (1000 * index) / count);

export const matchEnd: Scenario = {
  name: 'match-end',
  summary: "From a game's exit until its server is on offer again, against the start of a bare pod on the real node",
  size: 10,
  realNode: true,
  async run({ size, report }) {
    const scope = new InstalledScope('bench');
    await scope.open();
    const path = join(scope.dir, 'out');
    mkdirSync(path);
    await run('mkfifo', [join(path, 'over')]);
    const game = {
      real: true,
      container: { command: ['cat', '/out/over'], volumeMounts: [{ name: 'out', mountPath: '/out' }] },
      podSpec: { volumes: [{ name: 'out', hostPath: { path } }] },
    };
    const SETS = 5;
    const [bare, rounds]: [number[], number[][]] = [[], Array.from({ length: size }, () => [])];
    for (let index = 0; index < SETS; index++) {
      const set = `arena-${'abcde'[index]}`;
      await scope.apply(gameServerSetManifest(set, { ...game, replicas: 1, spec: { network: hostPortNetwork() } }));
      for (const [round, seconds] of rounds.entries()) {
        const [name] = (await shardkit(['allocate', set, '-n', scope.namespace, '--wait', '1m'])).stdout.split(' ');
        const { uid } = (await scope.get(GameServers, name)).metadata;
        await offBeat((index + round) % SETS, SETS);
        const done = (server: any) => server.metadata.uid !== uid && isServing(server);
        const goal = { kind: GameServers, query: { namespace: scope.namespace }, count: 1, done };
        seconds.push(await secondsUntil(goal, () => run('sh', ['-c', ': >over'], { cwd: path })));

        const pod = podManifest(`bare-${index}-${round}`, {
          ...game,
          container: { ...game.container, command: ['sleep', '999'] },
        });
        const ref = { namespace: BASELINE_NAMESPACE, name: pod.metadata!.name! };
        const isReady = ({ status }: any) =>
          status.conditions?.some(({ type, status }: any) => type === 'Ready' && status === 'True');
        await offBeat((index + round) % SETS, SETS);
        const query = { namespace: ref.namespace, fieldSelector: `metadata.name=${ref.name}` };
        bare.push(
          await secondsUntil({ kind: Pods, query, count: 1, done: isReady }, () =>
            api.create(Pods, { ...pod, metadata: ref }),
          ),
        );
        await api.delete(Pods, ref, { gracePeriodSeconds: '0' });
      }
      await scope.kubectl(['delete', 'gss', set]);
      await eventually(async () => (await scope.list(Pods)).length === 0);
    }
    report({ name: 'a bare pod', value: median(bare), unit: 's' });
    report({ name: 'from exit to on offer', value: median(rounds.flat()), unit: 's' });
    for (const [name, seconds] of Object.entries({
      'every match': rounds.flat(),
      'the first match': rounds[0]!,
      'the last match': rounds.at(-1)!,
    })) {
      report({ name: `${name} / a bare pod`, value: median(seconds) / median(bare), unit: '×', atMost: 1.5 });
    }
  },
};
