import { refOf } from '../../api/kubernetes/object';
import { systemClock } from '../../runtime/clock';
import { createLogger, type Logger } from '../../runtime/log';
import type { TelemetrySdk } from '../../runtime/telemetry/sdk';
import type { SpanDescription, Tracer } from '../../runtime/telemetry/tracer';
import type { ProcessFlagValues } from './manager-flags';

export interface Telemetry {
  readonly log: Logger;
  readonly tracer?: Tracer | undefined;
  readonly exporter?: TelemetrySdk;
}

/** The names that OpenKruiseGame's traces use for these controllers, so that existing queries keep working. */
const SPAN_NAMES: Record<string, string> = { gameserver: 'game_server', gameserverset: 'game_server_set' };

function describe(controller: string, key: string): SpanDescription {
  const { namespace, name } = refOf(key);
  const spanName = SPAN_NAMES[controller];
  const game = spanName && {
    [`game.kruise.io.${spanName}.namespace`]: namespace,
    [`game.kruise.io.${spanName}.name`]: name,
  };
  return {
    name: `reconcile ${spanName ?? controller}`,
    attributes: { 'k8s.namespace.name': namespace, 'shardkit.key': key, ...game },
  };
}

/** Creates the logger. Loads OpenTelemetry's SDK only if a flag turns on tracing or OTel logs. */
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

  const { TelemetrySdk } = await import('../../runtime/telemetry/sdk.js');
  const {
    'otel-collector-endpoint': endpoint,
    'otel-collector-token': token,
    'otel-sampling-rate': samplingRate,
  } = flags;
  const exporter = new TelemetrySdk({ endpoint, token, resource, log, samplingRate, describe, clock: systemClock });
  const tracer = flags['enable-tracing'] ? exporter.tracer : undefined;
  const forward = flags['enable-otel-logs'] ? exporter.addLog.bind(exporter) : undefined;
  return { log: createLogger({ ...options, forward, context: () => tracer?.logFields() }, bound), tracer, exporter };
}
