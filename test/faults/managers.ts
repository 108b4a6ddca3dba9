import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { connect } from '../../lib/runtime/kube/kubeconfig';
import { cluster, eventually } from '../support';
import { type Interception, startApiProxy } from '../support/api-proxy';
import type { ManagerProcess } from '../support/manager-process';
import type { ManagerName, Scope } from '../support/scope';
import { MANAGERS } from '../support/synthesised';
import type { Journal } from './journal';
import type { Observer } from './observer';

/** Far below the default, so that a run can go through many leaders. */
export const SHORT_LEASE = [
  '--leader-elect-lease-duration=4s',
  '--leader-elect-renew-deadline=3s',
  '--leader-elect-retry-period=400ms',
];

type Proxy = Awaited<ReturnType<typeof startApiProxy>>;

/** Two replicas of one manager behind a proxy. A replica that exits is restarted, as a kubelet would. */
export class ManagerPair {
  readonly replicas: ManagerProcess[];
  /** The faults that currently apply to requests. */
  readonly interceptions = new Set<Interception>();
  readonly replyLosses = new Set<NonNullable<Proxy['losesReply']>>();
  proxy!: Proxy;
  private restartTimer?: NodeJS.Timeout;

  constructor(
    readonly name: ManagerName,
    private readonly scope: Scope,
    private readonly observer: Observer,
    private readonly journal: Journal,
  ) {
    this.replicas = [scope[name], scope.replica(name)];
  }

  async start() {
    const proxy = await startApiProxy(await connect({ kubeconfig: cluster.kubeconfig, env: {} }));
    this.proxy = proxy;
    proxy.intercept = (request, response) => [...this.interceptions].some((one) => one(request, response));
    proxy.losesReply = (request, reply) => [...this.replyLosses].some((one) => one(request, reply));
    const file = this.scope.kubeconfigOf(this.name);
    const config = parse(readFileSync(file, 'utf8'));
    config.clusters[0].cluster = {
      server: proxy.connection.server,
      'tls-server-name': proxy.connection.serverName,
      'certificate-authority-data': Buffer.from(proxy.connection.ca!).toString('base64'),
    };
    writeFileSync(file, stringify(config));
    await Promise.all(this.replicas.map((replica) => replica.start()));
    this.restartTimer = setInterval(() => this.replicas.forEach((replica) => this.restartIfExited(replica)), 200);
  }

  /** The lease's holder identity, which is unique to one run of one replica. */
  holder = (): string | undefined => this.observer.get('Lease', MANAGERS[this.name].lease)?.spec.holderIdentity;

  /** The replica that next renews the lease. */
  async leader() {
    const version = () => this.observer.get('Lease', MANAGERS[this.name].lease)?.metadata.resourceVersion;
    const stale = version();
    const holds = ({ launch, pid }: ManagerProcess) => pid && this.holder()?.startsWith(`${launch.env.POD_NAME}_`);
    return (await eventually(() => (version() !== stale && this.replicas.find(holds)) || false)) as ManagerProcess;
  }

  async stop() {
    clearInterval(this.restartTimer);
    for (const replica of this.replicas) {
      this.reportCrashes(replica);
      await replica.stop('SIGKILL');
      // The harness keeps the logs at the top of its folder.
      writeFileSync(join(cluster.dir, `${replica.launch.env.POD_NAME}.log`), replica.log());
    }
    this.proxy?.close();
  }

  private restartIfExited(replica: ManagerProcess) {
    if (replica.pid) return;
    this.reportCrashes(replica);
    // It may be killed before it is ready. If it exits by itself, that is recorded as a crash.
    replica.start().catch(() => {});
  }

  /** Reports each crash as a violation, unless the replica exited because it lost the lease. */
  private reportCrashes(replica: ManagerProcess) {
    for (const crash of replica.crashes.splice(0)) {
      // Requests that were under way are logged after the reason.
      if (/"Cannot go on","error":"lost the lease/.test(replica.latestLog())) this.journal.count('leases lost');
      else this.journal.violation('manager crashed', this.name, `${crash}\n${replica.tail(10)}`);
    }
  }
}
