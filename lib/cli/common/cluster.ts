import type { Command } from 'commander';
import type { InstallMode } from '../../api/platform/install-mode';
import { systemClock } from '../../runtime/clock';
import { Kube } from '../../runtime/kube/client';
import type { Connection } from '../../runtime/kube/connection';
import { discoverMode } from '../../runtime/kube/discovery';
import { hasCode } from '../../runtime/kube/error';
import { connect } from '../../runtime/kube/kubeconfig';
import { printWarning } from './print';
import type { Terminal } from './terminal';

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
}

export interface Cluster {
  readonly kube: Kube;
  readonly connection: Connection & { readonly context?: string };
  /** From `-n`, else the context's, else `default`. */
  readonly namespace: string;
}

export const FIELD_MANAGER = 'shardkit';

/** Adds kubectl's flags for choosing a cluster and a namespace. */
export function addClusterFlags(command: Command): Command {
  return command
    .option('-n, --namespace <name>', "the namespace, if not the context's")
    .option('--context <name>', 'the kubeconfig context, if not the current one')
    .option('--kubeconfig <file>', 'the kubeconfig, if not the one in KUBECONFIG');
}

/**
 * Connects, does the work, and closes the connections so that the process can end.
 * `mode` is that of a platform which is about to be installed. By default, it is discovered from the cluster.
 */
export async function withCluster<T>(
  { mode, ...flags }: ClusterFlags & { readonly mode?: InstallMode | undefined },
  terminal: Terminal,
  work: (cluster: Cluster) => Promise<T>,
): Promise<T> {
  const { env, stdin, err } = terminal;
  let connection = await connect({ ...flags, env, interactive: stdin.isTTY === true });
  const warn = (warning: string): void => printWarning(err, warning);
  const options = { fieldManager: FIELD_MANAGER, timeoutMs: 15_000, warn };
  let kube = new Kube(connection, options);
  try {
    const found = await discoverModeOrTimeOut(kube, connection);
    connection = { ...connection, mode: mode ?? found };
    if (connection.mode !== kube.mode) {
      kube.close();
      kube = new Kube(connection, options);
    }
    return await work({ kube, connection, namespace: flags.namespace ?? connection.namespace ?? 'default' });
  } catch (cause) {
    if (!hasCode(cause, 401)) throw cause;
    throw new Error(`the cluster at ${connection.server} refused your credentials; sign in again`, { cause });
  } finally {
    kube.close();
  }
}

const FIRST_RESPONSE_TIMEOUT_MS = 5000;

/** Fails within seconds if the cluster accepts requests and never responds. */
async function discoverModeOrTimeOut(kube: Kube, connection: Connection): Promise<InstallMode> {
  // An interactive login can take long, so the timeout starts after it.
  await connection.credentials();
  return new Promise((resolve, reject) => {
    const message = `cannot reach the cluster at ${connection.server}: no answer within ${FIRST_RESPONSE_TIMEOUT_MS / 1000} s`;
    const cancel = systemClock.after(FIRST_RESPONSE_TIMEOUT_MS, () => reject(new Error(message)));
    void discoverMode(kube).then(resolve, reject).finally(cancel);
  });
}
