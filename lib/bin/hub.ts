import { readFile } from 'node:fs/promises';
import { HUB, type HubConfig, hubConfigErrors } from '../api/hub/config';
import { dashboardAssets } from '../hub/assets';
import { serveHub } from '../hub/server/serve';
import { systemClock } from '../runtime/clock';
import { listen, type TextResponse, textServer } from '../runtime/listener';
import { createLogger, messageOf } from '../runtime/log';
import { Metrics } from '../runtime/metrics';
import { formatFieldError } from '../support/field-error';
import { decodeText } from '../support/saved-text';
import { flag, parseFlags, UsageError, usageOf } from './manager/flags';
import { releaseFlags, requireRelease } from './manager/release';
import { exit, exitWith, stopSignal } from './manager/shutdown';

// There is no flag for the log's level, since the log is also the audit log.
const FLAGS = {
  ...releaseFlags,
  config: flag.string(
    `${HUB.folder}/${HUB.configFile}`,
    'The clusters, the roles, and where the secrets are, as JSON.',
  ),
  'bind-address': flag.address(`:${HUB.port}`, 'Where to serve people, programs and agents.'),
  'health-probe-bind-address': flag.address(
    `:${HUB.healthPort}`,
    'Where to serve /healthz, /readyz and /metrics; 0 for nowhere.',
  ),
  'secret-reload-period': flag.duration('5s', 'How often tokens and the certificate are read again.'),
};

const log = createLogger();

async function readConfig(file: string): Promise<HubConfig> {
  let config: unknown;
  try {
    config = JSON.parse(decodeText(await readFile(file)));
  } catch (cause) {
    throw new UsageError(`--config must name a JSON file; ${file}: ${messageOf(cause)}`, { cause });
  }
  const errors = hubConfigErrors(config);
  if (errors.length > 0) throw new UsageError(errors.map((error) => `${file}: ${formatFieldError(error)}`).join('\n'));
  return config as HubConfig;
}

async function main(args: readonly string[]): Promise<void> {
  if (args.some((arg) => /^--?(h|help)$/.test(arg))) return void process.stdout.write(usageOf(HUB.entry, FLAGS));
  const flags = parseFlags(FLAGS, args);
  requireRelease(flags);
  const { 'bind-address': address, 'health-probe-bind-address': health, 'secret-reload-period': reloadMs } = flags;
  if (!address) throw new UsageError('--bind-address must be PORT, :PORT or HOST:PORT');
  if (reloadMs === 0) throw new UsageError('--secret-reload-period must be more than 0');
  const [stop, metrics, config] = [stopSignal(log), new Metrics(), await readConfig(flags.config)];
  const hub = await serveHub({
    config,
    address,
    reloadMs,
    assets: dashboardAssets(),
    clock: systemClock,
    log,
    metrics,
  });
  // The hub is ready even with no agent connected, since agents can only reach a ready pod.
  const pages = {
    '/healthz': (): TextResponse => ({ text: 'ok\n' }),
    '/readyz': (): TextResponse => (stop.aborted ? { code: 503, text: 'stopping\n' } : { text: 'ok\n' }),
    '/metrics': async (): Promise<TextResponse> => ({ text: await metrics.render() }),
  };
  if (health) await listen(textServer(pages, log), 'health', health, log);
  await systemClock.sleep(Infinity, stop);
  await hub.close();
  log.info('Stopped');
}

const fail = (error: unknown): void => exitWith(error, HUB.entry, log);
process.on('uncaughtException', fail);
main(process.argv.slice(2)).then(() => exit(0), fail);
