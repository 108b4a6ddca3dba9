import { type DescMethodUnary, fromBinary } from '@bufbuild/protobuf';
import type { Clock } from '../clock';
import { GrpcClient } from '../grpc/client';
import type { Fields, LogEntry, Logger } from '../log';
import { attributesOf, EXPORT, ExportRequest, LogRecord, nanosecondsOf } from './otlp';

export interface CollectorOptions {
  /** `host:port` */
  readonly endpoint: string;
  /** Sent as it is in the header `Authentication`. */
  readonly token?: string;
  /** Says which process this is, such as `service.name`. */
  readonly resource: Fields;
  /** Must not forward to this exporter. */
  readonly log: Logger;
  readonly clock: Clock;
}

type Signal = keyof typeof EXPORT;

const BATCH_SIZE = 512;
const BATCH_DELAY_MS = 1000;
const MOST_WAITING = 4096;
const TIMEOUT_MS = 3000;

/** Sends spans and log records to an OTLP collector in batches. What cannot be sent is dropped, never waited for. */
export class Exporter {
  /** Records lost so far. */
  dropped = 0;
  private readonly client: GrpcClient;
  private readonly waiting: Record<Signal, Buffer[]> = { traces: [], logs: [] };
  private readonly failing = new Set<Signal>();
  private cancelTimer: (() => void) | undefined;
  private sending = Promise.resolve();

  constructor(private readonly options: CollectorOptions) {
    this.client = new GrpcClient(options.endpoint);
  }

  add(signal: Signal, record: Buffer): void {
    const waiting = this.waiting[signal];
    if (waiting.length >= MOST_WAITING) return void this.dropped++;
    if (waiting.push(record) === BATCH_SIZE) void this.flush();
    else this.cancelTimer ??= this.options.clock.after(BATCH_DELAY_MS, () => void this.flush());
  }

  addLog({ time, level, severity_number, msg, trace_id, span_id, ...fields }: LogEntry): void {
    const id = (hex: unknown): Buffer | undefined => (typeof hex === 'string' ? Buffer.from(hex, 'hex') : undefined);
    const record = LogRecord.encode({
      timeUnixNano: nanosecondsOf(Date.parse(time)),
      severityNumber: severity_number,
      severityText: level,
      body: { string: msg },
      attributes: attributesOf(fields),
      traceId: id(trace_id),
      spanId: id(span_id),
    });
    this.add('logs', record);
  }

  /** Sends what waits, for as long as one batch may take, and hangs up. */
  async close(): Promise<void> {
    const done = new AbortController();
    await Promise.race([this.flush(), this.options.clock.sleep(TIMEOUT_MS, done.signal)]);
    done.abort();
    this.client.close();
  }

  private flush(): Promise<void> {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    return (this.sending = this.sending.then(() => this.send('traces')).then(() => this.send('logs')));
  }

  private async send(signal: Signal): Promise<void> {
    const { resource, token, log, endpoint } = this.options;
    const waiting = this.waiting[signal];
    while (waiting.length > 0) {
      const records = waiting.splice(0, BATCH_SIZE);
      const scopes = [{ scope: { name: 'shardkit' }, records }];
      const request = { batches: [{ resource: { attributes: attributesOf(resource) }, scopes }] };
      try {
        const metadata = token ? { authentication: token } : undefined;
        const method: DescMethodUnary = EXPORT[signal];
        await this.client.call(method, fromBinary(method.input, ExportRequest.encode(request)), {
          timeoutMs: TIMEOUT_MS,
          metadata,
        });
        if (this.failing.delete(signal)) log.info('The collector answers again', { endpoint, signal });
      } catch (error) {
        this.dropped += records.length + waiting.splice(0).length;
        if (!this.failing.has(signal)) log.warn('Cannot send to the collector; dropping', { endpoint, signal, error });
        this.failing.add(signal);
      }
    }
  }
}
