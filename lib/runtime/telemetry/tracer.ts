import {
  type Attributes,
  type Tracer as OtelTracer,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { AsyncLocalStorage } from 'node:async_hooks';
import type { ApiRequest } from '../kube/transport';
import { type LogFields, messageOf } from '../log';
import type { ReconcileAttempt } from '../queue';

export interface SpanDescription {
  readonly name: string;
  readonly attributes: Attributes;
}

/** Returns the name and attributes of a reconcile's span. */
export type DescribeSpan = (controller: string, key: string) => SpanDescription;

/** Records a trace for each reconcile, with a child span for each API request that it makes. */
export class Tracer {
  private readonly storage = new AsyncLocalStorage<Span>();

  constructor(
    private readonly otel: OtelTracer,
    private readonly describe: DescribeSpan,
  ) {}

  async reconcile(controller: string, key: string, run: () => Promise<ReconcileAttempt>): Promise<ReconcileAttempt> {
    const { name, attributes } = this.describe(controller, key);
    const span = this.otel.startSpan(name, { kind: SpanKind.SERVER, attributes }, ROOT_CONTEXT);
    const attempt = await this.storage.run(span, run);
    span.setAttribute('shardkit.result', attempt.outcome);
    if (attempt.outcome === 'error') span.setStatus({ code: SpanStatusCode.ERROR, message: messageOf(attempt.error) });
    span.end();
    return attempt;
  }

  /** Records an API request that has just ended. The status code is 0 if there was no response. */
  request({ method, path, resource }: ApiRequest, code: number, durationMs: number): void {
    const parent = this.activeSpan();
    if (!parent) return;
    const nowMs = Date.now();
    const attributes = {
      'http.request.method': method,
      'http.response.status_code': code || undefined,
      'url.path': path.split('?')[0],
    };
    const span = this.otel.startSpan(
      resource ? `${method} ${resource}` : method,
      { kind: SpanKind.CLIENT, startTime: nowMs - durationMs, attributes },
      trace.setSpan(ROOT_CONTEXT, parent),
    );
    if (code === 0 || code >= 400) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(nowMs);
  }

  /** The fields that link a log line to the reconcile that wrote it. */
  logFields(): LogFields {
    const context = this.activeSpan()?.spanContext();
    return context ? { trace_id: context.traceId, span_id: context.spanId } : {};
  }

  /** Timers and sockets created during a reconcile keep its context after it ends, so an ended span is ignored. */
  private activeSpan(): Span | undefined {
    const span = this.storage.getStore();
    return span?.isRecording() ? span : undefined;
  }
}
