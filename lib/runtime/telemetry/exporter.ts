import { type DescMethodUnary, fromBinary } from '@bufbuild/protobuf';
import { type ExportResult, ExportResultCode } from '@opentelemetry/core';
import { type GrpcClient, GrpcCode, hasGrpcCode } from '../grpc/client';
import type { Logger } from '../log';

export const EXPORT_TIMEOUT_MS = 3000;

export interface CollectorOptions {
  /** `host:port` */
  readonly endpoint: string;
  /** Sent unchanged in the `Authentication` header. */
  readonly token?: string;
  /** Receives warnings about the collector, so it must not itself forward to the collector. */
  readonly log: Logger;
}

interface OtlpSignal<Item> {
  readonly name: 'traces' | 'logs';
  readonly method: DescMethodUnary;
  readonly serializer: { serializeRequest(items: Item[]): Uint8Array | undefined };
}

/**
 * Sends batches of spans or log records over OTLP gRPC. A batch that fails is dropped, with one warning per outage.
 * OpenTelemetry's own gRPC exporters would add grpc-js to every process.
 */
export class OtlpExporter<Item> {
  private failing = false;

  constructor(
    private readonly signal: OtlpSignal<Item>,
    private readonly client: GrpcClient,
    private readonly options: CollectorOptions,
  ) {}

  export(items: Item[], done: (result: ExportResult) => void): void {
    const { endpoint, log } = this.options;
    const signal = this.signal.name;
    this.send(items).then(
      () => {
        if (this.failing) log.info('The collector answers again', { endpoint, signal });
        this.failing = false;
        done({ code: ExportResultCode.SUCCESS });
      },
      (error: Error) => {
        if (!this.failing) log.warn('Cannot send to the collector; dropping', { endpoint, signal, error });
        this.failing = true;
        // The connection may be dead without the kernel knowing, so the next batch opens a new one.
        if (hasGrpcCode(error, GrpcCode.DeadlineExceeded)) this.client.close();
        done({ code: ExportResultCode.FAILED, error });
      },
    );
  }

  /** The SDK requires this. There is nothing to flush, because batches are sent at once. */
  async forceFlush(): Promise<void> {}

  /** The SDK requires this. The client is shared, and its owner closes it. */
  async shutdown(): Promise<void> {}

  private async send(items: Item[]): Promise<void> {
    const { method, serializer } = this.signal;
    const { token } = this.options;
    const request = fromBinary(method.input, serializer.serializeRequest(items) ?? new Uint8Array());
    const metadata = token ? { authentication: token } : undefined;
    await this.client.call(method, request, { timeoutMs: EXPORT_TIMEOUT_MS, metadata });
  }
}
