import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KINDS } from '../../lib/api/kinds';
import { crdOf } from '../../lib/api/schema/crd';
import { needsHarness } from './cluster-facts';
import { kubectl, projectRoot } from './commands';
import { eventually } from './eventually';
import { ManagerProcess } from './manager-process';
import type { Scope } from './scope';

/** Any cluster, through `kubectl` as its administrator, in one namespace. */
export function clusterAt(kubeconfig: string, namespace: string) {
  const call = (args: readonly string[], input?: string) =>
    kubectl([`--kubeconfig=${kubeconfig}`, '-n', namespace, ...args], { input });
  return {
    kubeconfig,
    kubectl: call,
    get: async (what: string) => JSON.parse(await call(['get', what, '-o', 'json'])),
    /** An object may name another namespace. */
    apply: (items: readonly any[]) => {
      const placed = items.map((item) => ({ ...item, metadata: { namespace, ...item.metadata } }));
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: placed });
      return kubectl([`--kubeconfig=${kubeconfig}`, 'apply', '--server-side', '-f', '-'], { input });
    },
  };
}
export type AnyCluster = ReturnType<typeof clusterAt>;

/** Starts a second etcd, API server, controller manager and scheduler, which end with the scope. */
export async function startControlPlane(scope: Scope, env: NodeJS.ProcessEnv = {}) {
  needsHarness('a second control plane');
  const dir = join(scope.dir, 'second');
  mkdirSync(dir);
  const [API_PORT, ETCD_PORT, ETCD_PEER_PORT] = [0, 1, 2].map(() => String(scope.takePort()));
  const log = openSync(join(dir, 'boot.log'), 'w');
  const script = join(projectRoot, 'test/support/cluster/second-control-plane');
  const plane = spawn('setpriv', ['--pdeathsig', 'TERM', script, dir], {
    env: { ...process.env, API_PORT, ETCD_PORT, ETCD_PEER_PORT, ...env },
    stdio: ['ignore', log, log],
  });
  scope.atEnd(() => plane.kill());
  const reached = async (file: string) => {
    await eventually(() => plane.exitCode !== null || existsSync(join(dir, file)), { timeoutMs: 120_000 });
    if (plane.exitCode !== null) throw new Error(readFileSync(join(dir, 'boot.log'), 'utf8'));
  };

  await reached('scheduler.log');
  return { dir, reached, cluster: clusterAt(join(dir, 'kubeconfig'), scope.namespace) };
}

/** A second control plane with simulated nodes, both managers and a namespace of the scope's name. */
export async function startSecondCluster(scope: Scope) {
  const { dir, reached, cluster } = await startControlPlane(scope);
  const named = (kind: string, name: string) => ({ apiVersion: 'v1', kind, metadata: { name } });
  await cluster.apply([...KINDS.map(crdOf), named('Namespace', scope.namespace), named('ServiceAccount', 'default')]);
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd/gameserversets.game.kruise.io']);
  const managers = ['workload-manager', 'game-manager'].map(
    (entry) =>
      new ManagerProcess({
        entry,
        logFile: join(dir, `${entry}.log`),
        ports: { metrics: 0, health: scope.takePort() },
        args: [
          `--kubeconfig=${cluster.kubeconfig}`,
          '--webhook-port=0',
          ...(entry === 'game-manager' ? ['--allocator-bind-address=0', '--scale-server-bind-address=0'] : []),
        ],
        env: { POD_NAMESPACE: scope.namespace },
      }),
  );
  for (const manager of managers) scope.atEnd(() => manager.stop('SIGKILL'));
  await Promise.all([reached('stand-ins.ready'), ...managers.map((manager) => manager.start())]);

  return {
    ...cluster,
    /** Freezes its API server while `meanwhile` runs. */
    async frozen(meanwhile: () => Promise<unknown>) {
      const pid = Number(readFileSync(join(dir, 'apiserver.pid'), 'utf8'));
      process.kill(pid, 'SIGSTOP');
      await meanwhile().finally(() => process.kill(pid, 'SIGCONT'));
    },
  };
}
