import { auditMark } from '../support/audit';
import { addNodesFor, clearPods, startServers, timeBarePods, timeBuiltInStatefulSet } from './fleet';
import { cpuMeter, peakMemoryMiB, reportCpu, reportWrites, untilQuiet } from './measure';
import { type Scenario, withManagers } from './scenario';

export const startUp: Scenario = {
  name: 'start-up',
  summary: 'HostPort servers from none to Ready with an address, against bare pods and the built-in StatefulSet',
  size: 1_000,
  run: (bench) =>
    withManagers({}, async (scope) => {
      const { size, report } = bench;
      await addNodesFor(scope, size);
      // A cold control plane would slow whichever baseline came first, and flatter the ratio.
      await timeBarePods(scope.pool, Math.ceil(size / 5));
      let spent = cpuMeter();
      const bare = await timeBarePods(scope.pool, size, { keep: true });
      report({ name: 'bare pods', value: bare, unit: 's' });
      reportCpu(bench, 'bare pod', spent());
      await clearPods();
      const builtIn = await timeBuiltInStatefulSet(scope.pool, size);
      report({ name: 'built-in StatefulSet', value: builtIn, unit: 's' });

      const started = auditMark();
      spent = cpuMeter();
      const servers = await startServers(scope, 'arena', size);
      report({ name: 'game servers', value: servers, unit: 's' });
      reportCpu(bench, 'server', spent());
      report({ name: 'game servers / bare pods', value: servers / bare, unit: '×', atMost: 3 });
      report({ name: 'game servers / built-in StatefulSet', value: servers / builtIn, unit: '×' });

      await untilQuiet(5_000);
      reportWrites(bench, 'writes per server, events included', scope.writes(started), { atMost: 5.5 });
      const [workload, game] = [peakMemoryMiB(scope.workload.pid), peakMemoryMiB(scope.game.pid)];
      report({ name: 'peak memory of both managers', value: workload + game, unit: 'MiB', atMost: 190 });
      report({ name: '  workload manager', value: workload, unit: 'MiB' });
      report({ name: '  game manager', value: game, unit: 'MiB' });
    }),
};
