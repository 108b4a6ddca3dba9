import { installMode } from '../../api/platform/install-mode';
import { rivalsIn } from '../../api/platform/placement';
import type { Rival } from '../../api/platform/rivals';
import type { Connection } from '../../runtime/kube/connection';
import { connect } from '../../runtime/kube/kubeconfig';
import { listen, textServer } from '../../runtime/listener';
import { createLogger } from '../../runtime/log';
import { Manager, type ManagerOptions } from '../../runtime/manager';
import { StandDown } from '../../runtime/stand-down';
import { sameJson } from '../../support/equality';
import { type Flags, type FlagValues, parseFlags, usageOf } from './flags';
import type { ProcessFlagValues } from './manager-flags';
import { requireRelease } from './release';
import { exit, exitWith, stopSignal } from './shutdown';
import { type Telemetry, telemetryOf } from './telemetry';

export interface ProcessDefinition<F extends Flags> {
  /** The name of its entry file in lib/bin. */
  readonly entry: string;
  /** Its own namespace, unless POD_NAMESPACE or its service account names another. */
  readonly namespace: string;
  /** `processFlags()`, and any of its own. */
  readonly flags: F;
  /** Other products' controllers. The process pauses while any of them is installed. @default - none */
  readonly rivals?: readonly Rival[];
  /** @default - no election */
  readonly election?: (flags: FlagValues<F>, ownNamespace: string) => ManagerOptions['election'];
  /** Registers its controllers. It may return a readiness check, which applies in addition to synced caches. */
  readonly setup: (
    manager: Manager,
    flags: FlagValues<F>,
    connection: Connection,
    standDown: StandDown,
  ) => SetupResult | Promise<SetupResult>;
}

type SetupResult = void | { readonly ready: () => boolean };

/** Existing dashboards know the game manager by this name. */
const SERVICE_NAMES: Record<string, string> = { 'game-manager': 'okg-controller-manager' };

/** Runs an in-cluster process, and handles its flags, log, probes, metrics, signals and exit status. */
export function runProcess<F extends Flags>(definition: ProcessDefinition<F>): void {
  const { entry } = definition;
  const args = process.argv.slice(2);
  if (args.some((arg) => /^--?(h|help)$/.test(arg))) {
    return void process.stdout.write(usageOf(entry, definition.flags));
  }
  let log = createLogger();
  const fail = (error: unknown): void => exitWith(error, entry, log);
  process.on('uncaughtException', fail);
  const main = async (): Promise<void> => {
    const flags = parseFlags(definition.flags, args) as FlagValues<F> & ProcessFlagValues;
    requireRelease(flags);
    const telemetry = await telemetryOf(
      process.env.OKG_SERVICE_NAME || (SERVICE_NAMES[entry] ?? `shardkit-${entry}`),
      flags,
    );
    log = telemetry.log;
    try {
      await serve(definition, flags, telemetry);
      log.info('Stopped');
    } finally {
      await telemetry.exporter?.close();
    }
  };
  main().then(() => exit(0), fail);
}

async function serve<F extends Flags>(
  definition: ProcessDefinition<F>,
  flags: FlagValues<F> & ProcessFlagValues,
  { log, tracer, exporter }: Telemetry,
): Promise<void> {
  const stop = stopSignal(log);
  const mode = installMode(flags['beside-openkruise']);
  const connection = { ...(await connect({ kubeconfig: flags.kubeconfig, env: process.env })), mode };
  // Ignore a kubeconfig's namespace: it is the user's default, not the namespace that the platform is installed in.
  const ownNamespace =
    process.env.POD_NAMESPACE || (!connection.context && connection.namespace) || definition.namespace;
  const perSecond = flags['api-server-qps'];
  const manager = new Manager({
    connection,
    log,
    tracer,
    ownNamespace,
    fieldManager: `shardkit-${definition.entry}`,
    namespace: flags.namespace || undefined,
    election: definition.election?.(flags, ownNamespace),
    rate: perSecond ? { perSecond, burst: flags['api-server-qps-burst'] || Math.ceil(perSecond * 2) } : undefined,
    resyncMs: flags['sync-period'],
  });
  if (exporter) {
    const help = 'Spans and log records that did not reach the collector.';
    const spec = { name: 'shardkit_telemetry_dropped_total', help, type: 'counter', everyReplica: true } as const;
    manager.metrics.collect(spec, () => [{ value: exporter.dropped }]);
  }
  const { POD_NAME: name, POD_UID: uid } = process.env;
  const pod = name ? { metadata: { namespace: ownNamespace, name, uid } } : undefined;
  const standDown = new StandDown(manager, definition.rivals ? rivalsIn(mode, definition.rivals) : [], pod);
  const own = await definition.setup(manager, flags, connection, standDown);

  const { 'health-probe-bind-address': health, 'metrics-bind-address': metrics } = flags;
  const probes = {
    '/healthz': () => ({ text: 'ok\n' }),
    '/readyz': () => (manager.ready && (own?.ready() ?? true) ? { text: 'ok\n' } : { code: 503, text: 'not ready\n' }),
  };
  const scrape = { '/metrics': async () => ({ text: await manager.metrics.render() }) };
  const samePort = health?.port && sameJson(health, metrics);
  if (health) await listen(textServer(samePort ? { ...probes, ...scrape } : probes, log), 'health', health, log);
  if (metrics && !samePort) await listen(textServer(scrape, log), 'metrics', metrics, log);
  await manager.run(stop);
}
