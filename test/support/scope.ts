import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Leases, Secrets, ValidatingWebhooks } from '../../lib/api/kubernetes/resources';
import { may, WATCH } from '../../lib/api/platform/process';
import type { GamePlatformProps } from '../../lib/constructs/platform';
import { createAccount } from './accounts';
import { api } from './api';
import { auditMark, missingRights, requestsFrom, writesAmong } from './audit';
import { inHarness, needsHarness } from './cluster-facts';
import { platformPods } from './installed';
import { ManagerProcess } from './manager-process';
import { TestNamespace } from './namespace';
import { MANAGERS, platformOutline, rulesOf } from './synthesised';

export type ManagerName = keyof typeof MANAGERS;

export interface ScopeOptions {
  /** Those to start. @default both */
  readonly managers?: readonly ManagerName[];
  /** Props of the GamePlatform whose RBAC the managers get. */
  readonly platform?: GamePlatformProps;
  /** TOML to add to the provider config, after its `[kubernetes]` tables. */
  readonly providerConfig?: string;
  /** How many host ports the range holds, up to the default. @default 150 */
  readonly hostPortCount?: number;
  /** A range of your own, when nothing else runs in the cluster. @default - one that no other scope has */
  readonly hostPorts?: Scope['hostPorts'];
  /** A folder of bundles to run in place of the built ones. */
  readonly bundles?: string;
  /** More flags. */
  readonly args?: Partial<Record<ManagerName, readonly string[]>>;
  readonly env?: NodeJS.ProcessEnv;
}

/** The first release keeps its leases, certificates and webhooks under other names. */
const FIRST_RELEASE_RULES = [
  ...['kruise-manager', 'game-kruise-manager'].map((name) => may(['get', 'update'], Leases, { name })),
  ...['kruise-webhook-certs', 'kruise-game-webhook-certs'].map((name) =>
    may(['get', ...WATCH, 'update'], Secrets, { name }),
  ),
  ...['kruise-validating-webhook-configuration', 'kruise-game-validating-webhook'].map((name) =>
    may(['get', ...WATCH], ValidatingWebhooks, { name }),
  ),
];

// Each scope has a slot of ports. All lie below the node ports, which start at 30000.
const SLOTS = 100;
const HOST_PORTS = { first: 10_000, each: 150 };
const LISTENING_PORTS = { first: 25_000, each: 40 };

/** A namespace with managers of its own, which run from the bundles and see nothing outside it. */
export class Scope extends TestNamespace {
  /** Stands in for both managers' own namespaces: it holds their accounts, leases and certificates. */
  readonly home = `${this.namespace}-system`;
  /** Both ends are included. */
  readonly hostPorts: { readonly min: number; readonly max: number };
  readonly workload: ManagerProcess;
  readonly game: ManagerProcess;
  private readonly processes: ManagerProcess[] = [];
  private readonly opened = auditMark();
  private portsTaken = 0;

  constructor(
    name: string,
    private readonly options: ScopeOptions = {},
  ) {
    super(name);
    const min = HOST_PORTS.first + (this.number % SLOTS) * HOST_PORTS.each;
    this.hostPorts = options.hostPorts ?? { min, max: min + (options.hostPortCount ?? HOST_PORTS.each) - 1 };
    this.workload = this.replica('workload');
    this.game = this.replica('game');
  }

  /** A TCP port that nothing else in the cluster listens on. */
  takePort() {
    if (this.portsTaken === LISTENING_PORTS.each) throw new Error(`A scope has only ${LISTENING_PORTS.each} ports`);
    return LISTENING_PORTS.first + (this.number % SLOTS) * LISTENING_PORTS.each + this.portsTaken++;
  }

  /** The kubeconfig of a manager's service account. */
  kubeconfigOf(manager: ManagerName) {
    return join(this.dir, `${manager}.kubeconfig`);
  }

  /** One more process of a manager, not yet started. */
  replica(manager: ManagerName) {
    const { entry } = MANAGERS[manager];
    const name = `${entry}-${this.processes.length}`;
    const served = manager === 'game' ? { allocator: this.takePort(), scaler: this.takePort() } : undefined;
    const replica = new ManagerProcess({
      entry,
      bundles: this.options.bundles,
      logFile: join(this.dir, `${name}.log`),
      ports: { metrics: this.takePort(), health: this.takePort(), webhook: this.takePort(), ...served },
      args: [
        `--kubeconfig=${this.kubeconfigOf(manager)}`,
        `--namespace=${this.namespace}`,
        `--provider-config=${join(this.dir, 'config.toml')}`,
        '--leader-elect',
        ...(served
          ? [
              `--allocator-bind-address=127.0.0.1:${served.allocator}`,
              `--scale-server-bind-address=127.0.0.1:${served.scaler}`,
            ]
          : []),
        ...(this.options.args?.[manager] ?? []),
      ],
      env: { POD_NAMESPACE: this.home, POD_NAME: name, ...this.options.env },
    });
    this.processes.push(replica);
    return replica;
  }

  /** Has another of our processes stopped at the end, its crashes reported and its log shown. */
  adopt(process: ManagerProcess) {
    this.processes.push(process);
    return process;
  }

  override async open() {
    if (this.options.bundles) needsHarness('the build of an earlier release');
    if ((await platformPods()).length > 0) {
      throw new Error(
        'The installed platform would compete with these managers; call removePlatform() or use a fresh cluster',
      );
    }
    const { managers = ['workload', 'game'], providerConfig = '', platform } = this.options;
    const { min, max } = this.hostPorts;
    const hostPorts = `[kubernetes]\nenable = true\n[kubernetes.hostPort]\nmin_port = ${min}\nmax_port = ${max}\n`;
    writeFileSync(join(this.dir, 'config.toml'), hostPorts + providerConfig);
    await super.open();
    await this.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: this.home } });
    const outline = platformOutline(platform);
    await Promise.all(
      (Object.keys(MANAGERS) as ManagerName[]).map(async (manager) => {
        const definition = MANAGERS[manager];
        const rules = rulesOf(outline, definition);
        if (this.options.bundles) rules.cluster.push(...FIRST_RELEASE_RULES);
        const account = { namespace: this.home, name: definition.serviceAccount, rules };
        await createAccount(account, this.kubeconfigOf(manager), this.apply);
        if (managers.includes(manager)) await this[manager].start();
      }),
    );
  }

  /** Kills a manager outright, runs `meanwhile`, and starts it again, without the wait for its lease to run out. */
  async crashAndRestart(manager: ManagerName, meanwhile: () => unknown = () => {}) {
    await this[manager].stop('SIGKILL');
    await api.delete(Leases, { namespace: this.home, name: MANAGERS[manager].lease });
    await meanwhile();
    await this[manager].start();
  }

  /** The managers' requests since an `auditMark()`, by default all of them. */
  requests(since = this.opened) {
    return requestsFrom([this.home], since);
  }

  /** Their writes, leases aside. */
  writes(since?: number) {
    return writesAmong(this.requests(since));
  }

  /** Stops the managers, and lists their crashes and the rights that they lacked. */
  async finish() {
    await Promise.all(this.processes.map((replica) => replica.stop()));
    return [...this.processes.flatMap(({ crashes }) => crashes), ...(inHarness ? missingRights(this.requests()) : [])];
  }

  override async report() {
    const logs = this.processes
      .filter((replica) => replica.log())
      .map((replica) => `--- ${replica.launch.env.POD_NAME}\n${replica.tail()}`);
    return [await super.report(), ...logs].join('\n');
  }
}
