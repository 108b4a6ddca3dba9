import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { Logger } from '../log';
import type { Metrics } from '../metrics';
import { type AdmissionRequest, requestOf, responseTo, reviewOf } from './admission';
import { factsOf, type KeyPair } from './certificate';
import type { CertificateUser } from './certificate-keeper';
import type { Reviewer, Verdict } from './review';

/** The API server takes objects of up to 3 MiB, and an update carries two. */
const LARGEST_BODY_BYTES = 7 * 2 ** 20;
/** Over the API server's 90 s, so that it is the one to close an idle connection. A race here admits unchecked. */
const IDLE_MS = 120_000;

/** Answers AdmissionReviews over TLS. Whatever goes wrong in it, the write is let through. */
export class WebhookServer implements CertificateUser {
  readonly server: Server;
  private served: { cert: string; notAfter: number } | undefined;
  private bundleCurrent: boolean | undefined;
  private readonly observe: (webhook: string, result: string, seconds: number) => void;

  constructor(
    private readonly reviewers: ReadonlyMap<string, Reviewer>,
    private readonly log: Logger,
    metrics: Metrics,
  ) {
    this.server = createServer({ keepAliveTimeout: IDLE_MS }, (request, response) => {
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
      () => this.bundleCurrent,
    );
  }

  get serving(): boolean {
    return this.served !== undefined;
  }

  serve({ cert, key }: KeyPair): void {
    if (cert === this.served?.cert) return;
    this.server.setSecureContext({ cert, key });
    this.served = { cert, notAfter: factsOf({ cert, key })?.notAfter ?? 0 };
    this.log.info('Serving a webhook certificate', { expires: new Date(this.served.notAfter) });
  }

  trusted(trusted: boolean): void {
    this.bundleCurrent = trusted;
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
      if ((length += chunk.length) <= LARGEST_BODY_BYTES) chunks.push(chunk);
    }
    if (length > LARGEST_BODY_BYTES) return refuse(413, 'the body is larger than 7 MiB\n');
    const asked = requestOf(Buffer.concat(chunks).toString());
    if (!asked) return refuse(400, 'the body is not an AdmissionReview\n');
    const answer = responseTo(asked, await this.review(path, reviewer, asked));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  }

  private async review(webhook: string, reviewer: Reviewer, asked: AdmissionRequest): Promise<Verdict> {
    const startedAt = performance.now();
    let result = 'error';
    try {
      const verdict = await reviewer(reviewOf(asked));
      result = verdict.errors?.length ? 'refused' : 'allowed';
      return verdict;
    } catch (error) {
      this.log.error('Cannot review a write; letting it through', { webhook, name: asked.name, error });
      return { warnings: ["this object could not be checked; the manager's log says why"] };
    } finally {
      this.observe(webhook, result, (performance.now() - startedAt) / 1000);
    }
  }
}
