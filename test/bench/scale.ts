import { auditMark } from '../support/audit';
import type { Scope } from '../support/scope';
import { addNodesFor, removeSets, startServers, startSets, timeBarePods } from './fleet';
import { cpuMeter, peakMemoryMiB, reportCpu } from './measure';
import { type Scenario, withManagers } from './scenario';

const BARE = 'bare pods';
const SHAPES = {
  [BARE]: (scope: Scope, count: number, keep: boolean) => timeBarePods(scope.pool, count, { keep }),
  'one set': (scope: Scope, count: number) => startServers(scope, `arena${count}`, count),
  'sets of 10': (scope: Scope, count: number) => startSets(scope, Math.ceil(count / 10), 10, `set${count}x`),
};

export const scale: Scenario = {
  name: 'scale',
  summary: 'time per server at this size over that at a tenth of it, corrected by the same ratio for bare pods',
  size: 10_000,
  parts: Object.keys(SHAPES),
  run: (bench) =>
    withManagers({}, async (scope) => {
      const { size, part, report } = bench;
      const start = SHAPES[part as keyof typeof SHAPES];
      const small = Math.ceil(size / 10);
      await addNodesFor(scope, small);
      // Cold code would slow the small phase most, and flatter the ratio.
      await start(scope, Math.ceil(small / 5), false);
      await removeSets(scope);
      report({ name: `${part}, a tenth`, value: await start(scope, small, false), unit: 's' });
      await removeSets(scope);

      await addNodesFor(scope, size - small);
      const [spent, mark] = [cpuMeter(), auditMark()];
      report({ name: `${part}, all`, value: await start(scope, size, true), unit: 's' });
      reportCpu(bench, part === BARE ? 'bare pod' : `server in ${part}`, spent());
      if (part === BARE) return;
      report({ name: `${part}: writes per server`, value: scope.writes(mark).length / size });
      for (const manager of ['workload', 'game'] as const) {
        const value = peakMemoryMiB(scope[manager].pid);
        report({ name: `${part}: ${manager} manager, peak memory`, value, unit: 'MiB' });
      }
    }),
  conclude(valueOf) {
    const growth = (part: string) => valueOf(`${part}, all`) / valueOf(`${part}, a tenth`);
    return Object.keys(SHAPES)
      .filter((part) => part !== BARE)
      .map((part) => ({
        name: `${part}: growth of the time per server / bare pods'`,
        value: growth(part) / growth(BARE),
        unit: '×',
        atMost: 1.2,
      }));
  },
};
