import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { Logger } from '../log';
import type { Metrics } from '../metrics';
import {
  type AdmissionHandler,
  type AdmissionRequest,
  admissionResponse,
  type AdmissionResult,
  attributesOf,
  parseAdmissionRequest,
} from './admission';
import { type KeyPair, parseCertificate } from './certificate';
import type { CertificateConsumer } from './certificate-rotation';

/** The API server takes objects of up to 3 MiB, and an update carries two. */
const MAX_BODY_BYTES = 7 * 2 ** 20;
/**
 * Longer than the API server's 90 s, so that the API server closes idle connections. If we closed one just as a request
 * was sent on it, the request would fail and the write would be admitted unchecked.
 */
const KEEP_ALIVE_TIMEOUT_MS = 120_000;

/** Answers AdmissionReviews over TLS. It fails open: after an internal error the write is allowed. */
export class WebhookServer implements CertificateConsumer {
  readonly server: Server;
  private served: { cert: string; notAfter: number } | undefined;
  private caBundleCurrent: boolean | undefined;
  private readonly observe: (webhook: string, result: string, seconds: number) => void;

  constructor(
    private readonly reviewers: ReadonlyMap<string, AdmissionHandler>,
    private readonly log: Logger,
    metrics: Metrics,
  ) {
    this.server = createServer({ keepAliveTimeout: KEEP_ALIVE_TIMEOUT_MS }, (request, response) => {
      this.handle(request, response).catch(() => response.destroy());
    });
    const reviews = metrics.counter({
      name: 'shardkit_webhook_reviews_total',
      help: 'Writes reviewed, by result: allowed, refused or error. An error lets the write through.',
      labels: ['webhook', 'result'],
    });
    const duration = metrics.histogram({
      name: 'shardkit_webhook_duration_seconds',
      help: 'Time that a review took.',
      labels: ['webhook'],
    });
    this.observe = (webhook, result, seconds) => {
      reviews.inc({ webhook, result });
      duration.observe({ webhook }, seconds);
    };
    const gauge = (name: string, help: string, read: () => number | boolean | undefined): void =>
      metrics.collect({ name, help, everyReplica: true }, () =>
        read() === undefined ? [] : [{ value: Number(read()) }],
      );
    gauge(
      'shardkit_webhook_certificate_expiry_timestamp_seconds',
      'When the certificate that this replica serves expires.',
      () => this.served && this.served.notAfter / 1000,
    );
    gauge(
      'shardkit_webhook_ca_bundle_current',
      '1 while the webhook configuration exists and trusts the certificate.',
      () => this.caBundleCurrent,
    );
  }

  get serving(): boolean {
    return this.served !== undefined;
  }

  serve({ cert, key }: KeyPair): void {
    if (cert === this.served?.cert) return;
    this.server.setSecureContext({ cert, key });
    this.served = { cert, notAfter: parseCertificate({ cert, key })?.notAfter ?? 0 };
    this.log.info('Serving a webhook certificate', { expires: new Date(this.served.notAfter) });
  }

  trusted(trusted: boolean): void {
    this.caBundleCurrent = trusted;
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (code: number, text: string): void =>
      void response.writeHead(code, { connection: 'close' }).end(text);
    const path = request.url?.split('?')[0] ?? '';
    const reviewer = this.reviewers.get(path);
    if (!reviewer) return refuse(404, 'no webhook has this path\n');
    if (request.method !== 'POST') return refuse(405, 'POST an AdmissionReview\n');
    const chunks: Buffer[] = [];
    let length = 0;
    for await (const chunk of request as AsyncIterable<Buffer>) {
      length += chunk.length;
      if (length <= MAX_BODY_BYTES) chunks.push(chunk);
    }
    if (length > MAX_BODY_BYTES) return refuse(413, 'the body is larger than 7 MiB\n');
    const admission = parseAdmissionRequest(Buffer.concat(chunks).toString());
    if (!admission) return refuse(400, 'the body is not an AdmissionReview\n');
    const answer = admissionResponse(admission, await this.review(path, reviewer, admission));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  }

  private async review(
    webhook: string,
    reviewer: AdmissionHandler,
    admission: AdmissionRequest,
  ): Promise<AdmissionResult> {
    const startedAt = performance.now();
    let result = 'error';
    try {
      const verdict = await reviewer(attributesOf(admission));
      result = verdict.errors?.length || verdict.retryLater ? 'refused' : 'allowed';
      return verdict;
    } catch (error) {
      this.log.error('Cannot review a write; letting it through', { webhook, name: admission.name, error });
      return { warnings: ["this object could not be checked; the manager's log says why"] };
    } finally {
      this.observe(webhook, result, (performance.now() - startedAt) / 1000);
    }
  }
}
