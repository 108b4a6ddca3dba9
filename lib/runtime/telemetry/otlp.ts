import { bool, bytes, double, type Encodable, fixed64, int, message, repeated, string } from '../grpc/protobuf';
import type { Fields } from '../log';
import { LogsService } from './logs-service_pb';
import { TraceService } from './trace-service_pb';

// The parts of opentelemetry-proto that we send.

const AnyValue = message({ string: [1, string], bool: [2, bool], int: [3, int], double: [4, double] });
const KeyValue = message({ key: [1, string], value: [2, AnyValue] });

export const Span = message({
  traceId: [1, bytes],
  spanId: [2, bytes],
  parentSpanId: [4, bytes],
  name: [5, string],
  kind: [6, int],
  startTimeUnixNano: [7, fixed64],
  endTimeUnixNano: [8, fixed64],
  attributes: [9, repeated(KeyValue)],
  status: [15, message({ message: [2, string], code: [3, int] })],
});

export const SpanKind = { Server: 2, Client: 3 } as const;
export const STATUS_ERROR = 2;

export const LogRecord = message({
  timeUnixNano: [1, fixed64],
  severityNumber: [2, int],
  severityText: [3, string],
  body: [5, AnyValue],
  attributes: [6, repeated(KeyValue)],
  traceId: [9, bytes],
  spanId: [10, bytes],
});

/** Requests for traces and for logs have the same layout. Their records are held already encoded. */
const Scoped = message({ scope: [1, message({ name: [1, string] })], records: [2, repeated(bytes)] });
const Batch = message({
  resource: [1, message({ attributes: [1, repeated(KeyValue)] })],
  scopes: [2, repeated(Scoped)],
});
export const ExportRequest = message({ batches: [1, repeated(Batch)] });

export const EXPORT = { traces: TraceService.method.export, logs: LogsService.method.export };

export function attributesOf(fields: Fields): Encodable<typeof KeyValue>[] {
  return Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : { key, value: valueOf(value) }));
}

function valueOf(value: unknown): Encodable<typeof AnyValue> {
  if (typeof value === 'boolean') return { bool: value };
  if (typeof value === 'number') return Number.isSafeInteger(value) ? { int: value } : { double: value };
  return { string: typeof value === 'string' ? value : JSON.stringify(value) };
}

export function nanosecondsOf(epochMs: number): bigint {
  return BigInt(Math.round(epochMs * 1000)) * 1000n;
}
