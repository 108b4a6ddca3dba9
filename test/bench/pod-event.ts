import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { Pods } from '../../lib/api/kubernetes/resources';
import { type AuditEntry, auditMark } from '../support/audit';
import { eventually } from '../support/eventually';
import { simulate } from '../support/stand-ins/simulation';
import { addNodesFor, startServers } from './fleet';
import { cpuSeconds, median, reportWrites, untilQuiet } from './measure';
import { type Scenario, withManagers } from './scenario';

const WARM_UP_ROUNDS = 3;
const ROUNDS = 15;

export const podEvent: Scenario = {
  name: 'pod-event',
  summary: 'what one pod that turns unready or ready costs the managers, in a small set and in a large one',
  size: 1_000,
  run: (bench) =>
    withManagers({}, async (scope) => {
      const { size, report } = bench;
      const sets = [
        { name: 'small', replicas: Math.ceil(size / 100) },
        { name: 'large', replicas: size },
      ].map((set) => ({ ...set, cpuMs: [] as number[], writes: [] as AuditEntry[] }));
      await addNodesFor(scope, size);
      for (const { name, replicas } of sets) await startServers(scope, name, replicas);
      await untilQuiet();
      const cpuMs = () => (cpuSeconds(scope.workload.pid) + cpuSeconds(scope.game.pid)) * 1000;

      // Each event is followed to the set's status before the next begins, so that batching can hide nothing.
      async function flip({ name, replicas }: (typeof sets)[number], server: string, unready: boolean) {
        await scope.steer(Pods, server, simulate.unready, unready);
        await eventually(
          async () => ((await scope.get(GameServers, server)).status.currentState === 'Ready') !== unready,
        );
        await eventually(
          async () => (await scope.get(GameServerSets, name)).status.readyReplicas === replicas - Number(unready),
        );
      }

      // The sets take turns in the same processes, so both meet equally warm code and an equally full heap.
      for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
        for (const set of sets) {
          const [since, before] = [auditMark(), cpuMs()];
          for (const unready of [true, false]) await flip(set, `${set.name}-${round % set.replicas}`, unready);
          if (round < WARM_UP_ROUNDS) continue;
          set.cpuMs.push((cpuMs() - before) / 2);
          set.writes.push(...scope.writes(since));
        }
      }

      for (const { replicas, cpuMs, writes } of sets) {
        report({ name: `set of ${replicas}: CPU time per event, median`, value: median(cpuMs), unit: 'ms' });
        reportWrites(bench, `set of ${replicas}: writes per event`, writes, { per: ROUNDS * 2 });
      }
      const [small, large] = sets.map(({ cpuMs }) => median(cpuMs));
      report({ name: 'CPU time per event, large / small', value: large! / small!, unit: '×', atMost: 1.5 });
    }),
};
