import { addNodesFor, removeSets, startSets } from './fleet';
import { residentMiB } from './measure';
import { type Scenario, withManagers } from './scenario';

const ROUNDS = 4;
const SERVERS_PER_SET = 3;

export const churn: Scenario = {
  name: 'churn',
  summary: `memory after this many sets have been created and deleted, in ${ROUNDS} rounds`,
  size: 200,
  run: ({ size, report }) =>
    withManagers({}, async (scope) => {
      const managers = [scope.workload, scope.game];
      const resident = () => managers.reduce((sum, { pid }) => sum + residentMiB(pid), 0);
      const sets = Math.ceil(size / ROUNDS);
      await addNodesFor(scope, sets * SERVERS_PER_SET);
      report({ name: 'both managers, before', value: resident(), unit: 'MiB' });
      const after: number[] = [];
      for (let round = 1; round <= ROUNDS; round++) {
        await startSets(scope, sets, SERVERS_PER_SET, `round${round}x`);
        await removeSets(scope);
        after.push(resident());
        report({ name: `both managers, after round ${round}`, value: after.at(-1)!, unit: 'MiB' });
      }
      report({ name: 'after the last round / after the first', value: after.at(-1)! / after[0]!, unit: '×' });
    }),
};
