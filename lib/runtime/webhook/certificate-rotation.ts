import type { Secret } from 'kubernetes-types/core/v1';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { KubeObject, Ref, Resource } from '../../api/kubernetes/object';
import { Secrets, ValidatingWebhooks } from '../../api/kubernetes/resources';
import { type WatchContext, Watcher } from '../cache/watcher';
import { type Next, WorkQueue } from '../queue';
import { parseCertificate } from './certificate';
import { renewIfNeeded, type ServingCertificate } from './renewal';

export interface CertificateRotationOptions {
  readonly secret: Ref;
  /** The ValidatingWebhookConfiguration. It need not exist. @default - the certificate is not a webhook's */
  readonly configuration?: string;
  /** The name that the API server expects: `service.namespace.svc`. */
  readonly dnsName: string;
}

/** A TLS server that is given each new certificate. */
export interface CertificateConsumer {
  readonly serving: boolean;
  serve(certificate: ServingCertificate): void;
  /** Reports whether the webhook configuration's `caBundle` is known to hold the certificate. */
  trusted(trusted: boolean): void;
}

const RENEWAL_CHECK_MS = 3_600_000;
const FILE_POLL_MS = 10_000;

/**
 * Keeps a valid certificate in the Secret, and its CA bundle in the webhook configuration, until the signal aborts.
 * Every replica runs this, without a lease: each write is conditional, so after a conflict a replica reads the Secret
 * again and uses what the other wrote.
 */
export async function rotateCertificate(
  options: CertificateRotationOptions,
  consumer: CertificateConsumer,
  context: WatchContext,
  signal: AbortSignal,
): Promise<void> {
  const reconcile = (): Promise<Next> => reconcileCertificate(options, consumer, context);
  const queue = new WorkQueue({ name: 'webhook-certificate', reconcile }, context);
  const watch = (resource: Resource<KubeObject>, { namespace, name }: Ref): Promise<void> => {
    const watcher = new Watcher(resource, { namespace, fieldSelector: `metadata.name=${name}` }, context);
    watcher.onChange(() => queue.add(options.secret.name));
    return watcher.run(signal);
  };
  queue.add(options.secret.name);
  queue.start();
  const { secret, configuration: name } = options;
  await Promise.all([watch(Secrets, secret), name && watch(ValidatingWebhooks, { name })]);
  await queue.stop();
}

async function reconcileCertificate(
  options: CertificateRotationOptions,
  consumer: CertificateConsumer,
  context: WatchContext,
): Promise<Next> {
  const { kube, log } = context;
  // Read the configuration and then the Secret, both uncached, so that a caBundle is never replaced from an older Secret.
  const configuration = options.configuration
    ? await kube.get(ValidatingWebhooks, { name: options.configuration })
    : undefined;
  const certificate = await ensureCertificate(options, context);
  const caBundle = base64(certificate.bundle);
  const stale = (configuration?.webhooks ?? []).filter(({ clientConfig }) => clientConfig.caBundle !== caBundle);
  try {
    if (configuration && stale.length > 0) {
      consumer.trusted(false);
      const webhooks = stale.map(({ name }) => ({ name, clientConfig: { caBundle } }));
      await kube.patchIfUnchanged(ValidatingWebhooks, configuration, { webhooks }, { type: 'strategic' });
      log.info('Wrote caBundle', { configuration: options.configuration });
    }
  } catch (error) {
    // The API server does not trust the new certificate yet, so keep serving the old one if there is one.
    if (!consumer.serving) consumer.serve(certificate);
    throw error;
  }
  consumer.trusted(configuration !== undefined);
  consumer.serve(certificate);
  return { on: 'timer', afterMs: RENEWAL_CHECK_MS };
}

async function ensureCertificate(
  { secret: ref, dnsName }: CertificateRotationOptions,
  context: WatchContext,
): Promise<ServingCertificate> {
  const { kube, clock, log } = context;
  const secret = await kube.get(Secrets, ref);
  const field = (name: string): string => Buffer.from(secret?.data?.[name] ?? '', 'base64').toString();
  const stored = { cert: field('tls.crt'), key: field('tls.key'), bundle: field('ca.crt') };
  const next = await renewIfNeeded(stored, dnsName, clock.now());
  if (!next) return stored;
  const data = { 'tls.crt': base64(next.cert), 'tls.key': base64(next.key), 'ca.crt': base64(next.bundle) };
  const fresh: Secret = { metadata: ref, type: 'kubernetes.io/tls', data };
  await (secret
    ? kube.replace(Secrets, { ...secret, data: { ...secret.data, ...data } })
    : kube.create(Secrets, fresh));
  log.info('Stored a certificate', { secret: ref.name });
  return next;
}

/** Serves the certificate that another tool, such as cert-manager, keeps in a folder, until the signal aborts. */
export async function followCertificateFiles(
  directory: string,
  consumer: CertificateConsumer,
  { clock, log }: Pick<WatchContext, 'clock' | 'log'>,
  signal: AbortSignal,
): Promise<void> {
  const read = (name: string): Promise<string> => readFile(join(directory, name), 'utf8');
  while (!signal.aborted) {
    try {
      const pair = { cert: await read('tls.crt'), key: await read('tls.key') };
      if (!parseCertificate(pair)) throw new Error('tls.crt and tls.key are not a certificate and its key');
      consumer.serve({ ...pair, bundle: pair.cert });
    } catch (error) {
      log.warn('Cannot read the webhook certificate', { directory, error });
    }
    await clock.sleep(consumer.serving ? FILE_POLL_MS : FILE_POLL_MS / 10, signal);
  }
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
