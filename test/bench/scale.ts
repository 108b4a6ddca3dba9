import type { Scope } from '../support/scope';
import { addNodesFor, removeSets, startServers, startSets, timeBarePods } from './fleet';
import { cpuMeter, peakMemoryMiB } from './measure';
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
  run: ({ size, part, report }) =>
    withManagers({}, async (scope) => {
      const start = SHAPES[part as keyof typeof SHAPES];
      const small = Math.ceil(size / 10);
      await addNodesFor(scope, small);
      // Cold code would slow the small phase most, and flatter the ratio.
      await start(scope, Math.ceil(small / 5), false);
      await removeSets(scope);
      report({ name: `${part}, a tenth`, value: await start(scope, small, false), unit: 's' });
      await removeSets(scope);

      await addNodesFor(scope, size - small);
      const spent = cpuMeter();
      report({ name: `${part}, all`, value: await start(scope, size, true), unit: 's' });
      if (part === BARE) return;
      const cpu = spent();
      for (const manager of ['workload', 'game'] as const) {
        const name = `${manager} manager`;
        report({ name: `${part}: ${name}, peak memory`, value: peakMemoryMiB(scope[manager].pid), unit: 'MiB' });
        report({ name: `${part}: ${name}, CPU time per server`, value: (1000 * cpu.get(name)!) / size, unit: 'ms' });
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
