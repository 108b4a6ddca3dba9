import type { ManagerDefinition } from '../../api/platform/process';
import { listen } from '../../runtime/listener';
import type { Manager } from '../../runtime/manager';
import type { StandDown } from '../../runtime/stand-down';
import { followCertificateFiles, keepCertificate } from '../../runtime/webhook/certificate-keeper';
import type { Reviewer } from '../../runtime/webhook/review';
import { WebhookServer } from '../../runtime/webhook/server';
import type { ManagerFlagValues } from './manager-flags';

/** Serves what was registered with `manager.admit`. The result says whether it can yet. */
export function serveWebhooks(
  manager: Manager,
  { admission }: ManagerDefinition,
  flags: ManagerFlagValues,
  standDown: StandDown,
): () => boolean {
  const address = flags['webhook-port'];
  if (!address) return () => true;
  const { clock, ownNamespace } = manager;
  const log = manager.log.child({ logger: 'webhook' });
  const context = { kube: manager.unfenced, log, clock };
  // Another product's objects are not held to our rules.
  const reviewers = new Map<string, Reviewer>();
  for (const [path, reviewer] of manager.reviewers) {
    const always = admission.webhooks.some((webhook) => webhook.path === path && webhook.whileStandingDown);
    reviewers.set(path, (review) => (standDown.isForeign && !always ? {} : reviewer(review)));
  }
  const webhooks = new WebhookServer(reviewers, log, manager.metrics);
  const options = {
    secret: { namespace: ownNamespace, name: admission.secret },
    configuration: admission.configuration,
    dnsName: `${flags['webhook-service-name']}.${flags['webhook-service-namespace'] || ownNamespace}.svc`,
  };
  // The listener stays open until the process ends, since the Service sends requests here for a moment longer.
  manager.whileRunning(async (signal) => {
    await listen(webhooks.server, 'webhook', address, log);
    if (flags['enable-cert-generation']) await keepCertificate(options, webhooks, context, signal);
    else await followCertificateFiles(flags['webhook-server-certs-dir'], webhooks, context, signal);
  });
  return () => webhooks.serving;
}
