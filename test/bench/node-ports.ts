import { GameServers } from '../../lib/api/game-server';
import { GameServerSets } from '../../lib/api/game-server-set';
import { Pods, Services } from '../../lib/api/kubernetes/resources';
import { api } from '../support/api';
import { auditMark } from '../support/audit';
import { eventually } from '../support/eventually';
import type { TestNamespace } from '../support/namespace';
import { networkBlock } from '../support/network-block';
import { addNodesFor, startServers } from './fleet';
import { inParallel, reportWrites, secondsUntil, untilQuiet } from './measure';
import { type Scenario, withManagers } from './scenario';

const CLIENT_WIDTH = 32;
const network = networkBlock('Kubernetes-NodePort', { PortProtocols: '8303/UDP' });

/** Deletes what is left itself, since the garbage collector is slow and nothing here is timed. */
async function remove(scope: TestNamespace, set: string) {
  await scope.delete(GameServerSets, set);
  await eventually(
    async () => {
      let left = 0;
      for (const kind of [Pods, GameServers, Services]) {
        const names = await scope.names(kind, `game.kruise.io/owner-gss=${set}`);
        await inParallel(names.length, CLIENT_WIDTH, (index) =>
          scope.delete(kind, names[index]!, { gracePeriodSeconds: '0' }),
        );
        left += names.length;
      }
      return left === 0;
    },
    { timeoutMs: 300_000 },
  );
  await untilQuiet();
}

/** In a namespace that no manager watches. They are removed again. */
async function timeBareServices(count: number) {
  const [namespace, labelSelector] = ['default', 'bare'];
  const create = (index: number) =>
    api.create(Services, {
      metadata: { namespace, name: `bare-${index}`, labels: { bare: 'true' } },
      spec: { type: 'NodePort', selector: { app: `bare-${index}` }, ports: [{ port: 8303, protocol: 'UDP' }] },
    });
  const goal = { kind: Services, query: { namespace, labelSelector }, count, done: () => true };
  const seconds = await secondsUntil(goal, () => inParallel(count, CLIENT_WIDTH, create));
  await inParallel(count, CLIENT_WIDTH, (index) => api.delete(Services, { namespace, name: `bare-${index}` }));
  await untilQuiet();
  return seconds;
}

export const nodePorts: Scenario = {
  name: 'node-ports',
  summary: 'NodePort servers from none to Ready with an address, against HostPort servers plus bare Services',
  size: 500,
  run: (bench) =>
    withManagers({}, async (scope) => {
      const { size, report } = bench;
      await addNodesFor(scope, size);
      // A cold control plane and cold managers would slow the baseline, and flatter the ratio.
      await startServers(scope, 'warm-up', Math.ceil(size / 5), { network });
      await remove(scope, 'warm-up');

      const hostPort = await startServers(scope, 'host', size);
      report({ name: 'HostPort servers', value: hostPort, unit: 's' });
      await remove(scope, 'host');
      const bare = await timeBareServices(size);
      report({ name: 'bare Services', value: bare, unit: 's' });

      const started = auditMark();
      const nodePort = await startServers(scope, 'node', size, { network });
      report({ name: 'NodePort servers', value: nodePort, unit: 's' });
      report({
        name: 'NodePort / (HostPort + bare Services)',
        value: nodePort / (hostPort + bare),
        unit: '×',
        atMost: 1.5,
      });
      await untilQuiet(5_000);
      reportWrites(bench, 'writes per NodePort server, events included', scope.writes(started));
    }),
};
