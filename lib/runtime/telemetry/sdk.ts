import {
  type Attributes,
  createNoopMeter,
  type Meter,
  type MeterProvider,
  ROOT_CONTEXT,
  trace,
  TraceFlags,
} from '@opentelemetry/api';
import { ProtobufLogsSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchLogRecordProcessor, LoggerProvider } from '@opentelemetry/sdk-logs';
import { BatchSpanProcessor, TraceIdRatioBasedSampler, TracerProvider } from '@opentelemetry/sdk-trace';
import type { Clock } from '../clock';
import { GrpcClient } from '../grpc/client';
import type { LogEntry, LogFields } from '../log';
import { type CollectorOptions, EXPORT_TIMEOUT_MS, OtlpExporter } from './exporter';
import { LogsService } from './logs-service_pb';
import { TraceService } from './trace-service_pb';
import { type DescribeSpan, Tracer } from './tracer';

export interface TelemetryOptions extends CollectorOptions {
  /** Attributes that identify this process, such as `service.name`. */
  readonly resource: Readonly<Record<string, string | undefined>>;
  /** The share of reconciles to trace, from 0 to 1. */
  readonly samplingRate: number;
  readonly describe: DescribeSpan;
  readonly clock: Clock;
}

const SCOPE = 'shardkit';
const BATCHING = { maxExportBatchSize: 512, scheduledDelayMillis: 1000, maxQueueSize: 4096 };

/** OpenTelemetry's SDK, set up to send traces and logs to a collector. Load it with `import()`, only when needed. */
export class TelemetrySdk {
  readonly tracer: Tracer;
  /** The number of spans and log records that did not reach the collector. */
  dropped = 0;
  private readonly client: GrpcClient;
  private readonly traces: TracerProvider;
  private readonly logs: LoggerProvider;

  constructor(private readonly options: TelemetryOptions) {
    this.client = new GrpcClient(options.endpoint);
    const resource = resourceFromAttributes(options.resource);
    const batching = { ...BATCHING, selfObsMeterProvider: this.dropCounter() };
    const spanExporter = new OtlpExporter(
      { name: 'traces', method: TraceService.method.export, serializer: ProtobufTraceSerializer },
      this.client,
      options,
    );
    const logExporter = new OtlpExporter(
      { name: 'logs', method: LogsService.method.export, serializer: ProtobufLogsSerializer },
      this.client,
      options,
    );
    this.traces = new TracerProvider({
      resource,
      sampler: new TraceIdRatioBasedSampler(options.samplingRate),
      spanProcessors: [new BatchSpanProcessor({ ...batching, exporter: spanExporter })],
    });
    this.logs = new LoggerProvider({
      resource,
      processors: [new BatchLogRecordProcessor({ ...batching, exporter: logExporter })],
    });
    this.tracer = new Tracer(this.traces.getTracer(SCOPE), options.describe);
  }

  addLog({ time, level, severity_number, msg, trace_id: traceId, span_id: spanId, ...fields }: LogEntry): void {
    const traced = typeof traceId === 'string' && typeof spanId === 'string';
    this.logs.getLogger(SCOPE).emit({
      timestamp: new Date(time),
      severityNumber: severity_number,
      severityText: level,
      body: msg,
      attributes: attributesOf(fields),
      context: traced
        ? trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags: TraceFlags.SAMPLED })
        : ROOT_CONTEXT,
    });
  }

  /** Sends what is queued and disconnects. It waits no longer than the timeout of one batch. */
  async close(): Promise<void> {
    const done = new AbortController();
    const flushed = Promise.allSettled([this.traces.shutdown(), this.logs.shutdown()]);
    await Promise.race([flushed, this.options.clock.sleep(EXPORT_TIMEOUT_MS, done.signal)]);
    done.abort();
    this.client.close();
  }

  /** The batch processors report a full queue or a failed export only on a counter, with the attribute `error.type`. */
  private dropCounter(): MeterProvider {
    const meter = Object.create(createNoopMeter()) as Meter;
    meter.createCounter = () => ({
      add: (count, attributes) => {
        if (attributes?.['error.type']) this.dropped += count;
      },
    });
    return { getMeter: () => meter };
  }
}

/** Objects and arrays are sent as JSON text. */
function attributesOf(fields: LogFields): Attributes {
  const valueOf = (value: unknown): string | number | boolean =>
    typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
      ? value
      : JSON.stringify(value);
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, valueOf(value)]));
}
