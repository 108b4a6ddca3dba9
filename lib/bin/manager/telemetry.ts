import { refOf } from '../../api/kubernetes/object';
import { systemClock } from '../../runtime/clock';
import { createLogger, type Logger } from '../../runtime/log';
import type { Exporter } from '../../runtime/telemetry/exporter';
import type { Description, Tracer } from '../../runtime/telemetry/tracer';
import type { ProcessFlagValues } from './manager-flags';

export interface Telemetry {
  readonly log: Logger;
  readonly tracer?: Tracer | undefined;
  readonly exporter?: Exporter;
}

/** What existing trace queries call these controllers. */
const GAME_SUBJECTS: Record<string, string> = { gameserver: 'game_server', gameserverset: 'game_server_set' };

function describe(controller: string, key: string): Description {
  const { namespace, name } = refOf(key);
  const subject = GAME_SUBJECTS[controller];
  const game = subject && {
    [`game.kruise.io.${subject}.namespace`]: namespace,
    [`game.kruise.io.${subject}.name`]: name,
  };
  return {
    name: `reconcile ${subject ?? controller}`,
    attributes: { 'k8s.namespace.name': namespace, 'shardkit.key': key, ...game },
  };
}

/** The log, and what the flags ask to be sent to a collector. */
export async function telemetryOf(serviceName: string, flags: ProcessFlagValues): Promise<Telemetry> {
  const { POD_NAMESPACE, POD_NAME, POD_UID } = process.env;
  const resource = {
    'service.name': serviceName,
    // The bundler fills this in.
    'service.version': process.env.SHARDKIT_VERSION,
    'service.namespace': POD_NAMESPACE,
    'service.instance.id': POD_UID,
    'k8s.namespace.name': POD_NAMESPACE,
    'k8s.pod.name': POD_NAME,
  };
  const options = { level: flags['log-level'], format: flags['log-format'] };
  const bound = options.format === 'json' ? resource : {};
  const log = createLogger(options, bound);
  if (!flags['enable-tracing'] && !flags['enable-otel-logs']) return { log };

  const { Exporter } = await import('../../runtime/telemetry/exporter.js');
  const { Tracer } = await import('../../runtime/telemetry/tracer.js');
  const clock = systemClock;
  const { 'otel-collector-endpoint': endpoint, 'otel-collector-token': token } = flags;
  const exporter = new Exporter({ endpoint, token, resource, log, clock });
  const tracer = flags['enable-tracing']
    ? new Tracer({ exporter, samplingRate: flags['otel-sampling-rate'], clock, describe })
    : undefined;
  const forward = flags['enable-otel-logs'] ? exporter.addLog.bind(exporter) : undefined;
  return { log: createLogger({ ...options, forward, context: () => tracer?.logFields() }, bound), tracer, exporter };
}
