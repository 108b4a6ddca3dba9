import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Nodes } from '../../lib/api/kubernetes/resources';
import { api } from './api';
import { cluster, needsHarness } from './cluster-facts';
import { attempt, run } from './commands';
import { eventually } from './eventually';
import { SIMULATED, simulatedNode, type SimulatedNodeOptions } from './stand-ins/simulation';

/** Counted here and not by a list, which concurrent tests would both read before either adds its nodes. */
const added = new Map<string, number>();

/** Adds simulated nodes to a pool, and returns their names once pods can be scheduled there. */
export async function addSimulatedNodes(pool: string, count: number, options?: Omit<SimulatedNodeOptions, 'pool'>) {
  const members = () => api.list(Nodes, { labelSelector: `${SIMULATED}=${pool}` });
  const first = added.get(pool) ?? 0;
  added.set(pool, first + count);
  const names = Array.from({ length: count }, (_, index) => `${pool}-${first + index}`);
  for (const name of names) await api.create(Nodes, simulatedNode(name, { ...options, pool }));
  const schedulable = ({ spec }: any) => spec.taints.every(({ key }: any) => key === SIMULATED);
  await eventually(async () =>
    (await members()).filter(({ metadata }) => names.includes(metadata.name)).every(schedulable),
  );
  return names;
}

/** Stops the real node's containerd, runs `meanwhile`, and starts it again. Containers live on. For installed tests only. */
export async function restartContainerd(meanwhile: () => unknown = () => {}) {
  needsHarness('containerd');
  const held = join(cluster.dir, 'containerd.held');
  const ask = ['--connect-timeout', '1s', 'version'];
  writeFileSync(held, '');
  try {
    process.kill(Number(readFileSync(join(cluster.dir, 'containerd.pid'), 'utf8')));
    await eventually(async () => (await attempt('ctr', ask)).code !== 0);
    await meanwhile();
  } finally {
    rmSync(held);
    await eventually(() => run('ctr', ask));
  }
}
