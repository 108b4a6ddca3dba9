import type { Secret } from 'kubernetes-types/core/v1';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Secrets, ValidatingWebhooks } from '../../api/kubernetes/resources';
import type { KubeObject, Ref, Resource } from '../../api/kubernetes/object';
import { type WatchContext, Watcher } from '../cache/watcher';
import { type Next, WorkQueue } from '../queue';
import { factsOf } from './certificate';
import { type Material, renewed } from './renewal';

export interface KeeperOptions {
  readonly secret: Ref;
  /** The ValidatingWebhookConfiguration. It need not exist. @default - the certificate is not a webhook's */
  readonly configuration?: string;
  /** The name that the API server expects: `service.namespace.svc`. */
  readonly dnsName: string;
}

/** Is told what to serve. */
export interface CertificateUser {
  readonly serving: boolean;
  serve(material: Material): void;
  /** Whether the API server is known to trust the certificate. */
  trusted(trusted: boolean): void;
}

const RECHECK_MS = 3_600_000;
const REREAD_MS = 10_000;

/**
 * Keeps one certificate in the Secret, and its bundle in the webhook configuration, until the signal aborts. Every
 * replica does so, without a lease: each write is conditional, and whoever loses takes what the winner wrote.
 */
export async function keepCertificate(
  options: KeeperOptions,
  user: CertificateUser,
  context: WatchContext,
  signal: AbortSignal,
): Promise<void> {
  const reconcile = (): Promise<Next> => reconcileCertificate(options, user, context);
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
  options: KeeperOptions,
  user: CertificateUser,
  context: WatchContext,
): Promise<Next> {
  const { kube, log } = context;
  // Both are read afresh, and in this order, so that a bundle is never replaced by one from an older Secret.
  const configuration = options.configuration
    ? await kube.get(ValidatingWebhooks, { name: options.configuration })
    : undefined;
  const material = await currentMaterial(options, context);
  const caBundle = base64(material.bundle);
  const stale = (configuration?.webhooks ?? []).filter(({ clientConfig }) => clientConfig.caBundle !== caBundle);
  try {
    if (configuration && stale.length > 0) {
      user.trusted(false);
      const webhooks = stale.map(({ name }) => ({ name, clientConfig: { caBundle } }));
      await kube.patchIfUnchanged(ValidatingWebhooks, configuration, { webhooks }, { type: 'strategic' });
      log.info('Wrote caBundle', { configuration: options.configuration });
    }
  } catch (error) {
    // A certificate that is being served is still trusted, and the new one is not yet.
    if (!user.serving) user.serve(material);
    throw error;
  }
  user.trusted(configuration !== undefined);
  user.serve(material);
  return { on: 'timer', afterMs: RECHECK_MS };
}

async function currentMaterial({ secret: ref, dnsName }: KeeperOptions, context: WatchContext): Promise<Material> {
  const { kube, clock, log } = context;
  const secret = await kube.get(Secrets, ref);
  const field = (name: string): string => Buffer.from(secret?.data?.[name] ?? '', 'base64').toString();
  const held = { cert: field('tls.crt'), key: field('tls.key'), bundle: field('ca.crt') };
  const next = await renewed(held, dnsName, clock.now());
  if (!next) return held;
  const data = { 'tls.crt': base64(next.cert), 'tls.key': base64(next.key), 'ca.crt': base64(next.bundle) };
  const fresh: Secret = { metadata: ref, type: 'kubernetes.io/tls', data };
  await (secret
    ? kube.replace(Secrets, { ...secret, data: { ...secret.data, ...data } })
    : kube.create(Secrets, fresh));
  log.info('Stored a certificate', { secret: ref.name });
  return next;
}

/** Serves what something else, such as cert-manager, keeps in a folder, until the signal aborts. */
export async function followCertificateFiles(
  directory: string,
  user: CertificateUser,
  { clock, log }: Pick<WatchContext, 'clock' | 'log'>,
  signal: AbortSignal,
): Promise<void> {
  const read = (name: string): Promise<string> => readFile(join(directory, name), 'utf8');
  while (!signal.aborted) {
    try {
      const pair = { cert: await read('tls.crt'), key: await read('tls.key') };
      if (!factsOf(pair)) throw new Error('tls.crt and tls.key are not a certificate and its key');
      user.serve({ ...pair, bundle: pair.cert });
    } catch (error) {
      log.warn('Cannot read the webhook certificate', { directory, error });
    }
    await clock.sleep(user.serving ? REREAD_MS : REREAD_MS / 10, signal);
  }
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
