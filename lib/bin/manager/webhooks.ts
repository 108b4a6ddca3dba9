import type { ManagerDefinition } from '../../api/platform/process';
import { listen } from '../../runtime/listener';
import type { Manager } from '../../runtime/manager';
import type { StandDown } from '../../runtime/stand-down';
import type { AdmissionHandler } from '../../runtime/webhook/admission';
import { followCertificateFiles, rotateCertificate } from '../../runtime/webhook/certificate-rotation';
import { WebhookServer } from '../../runtime/webhook/server';
import type { ManagerFlagValues } from './manager-flags';

/** Serves the handlers registered with `manager.admit`. Returns a function that says whether the server is ready. */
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
  const context = { kube: manager.kubeWithoutLease, log, clock };
  // While standing down for another product, admit its objects without validation.
  const reviewers = new Map<string, AdmissionHandler>();
  for (const [{ path, whileStandingDown }, reviewer] of manager.reviewers)
    reviewers.set(path, (review) => (standDown.isForeign && !whileStandingDown ? {} : reviewer(review)));
  const webhooks = new WebhookServer(reviewers, log, manager.metrics);
  const options = {
    secret: { namespace: ownNamespace, name: admission.secret },
    configuration: admission.configuration,
    dnsName: `${flags['webhook-service-name']}.${flags['webhook-service-namespace'] || ownNamespace}.svc`,
  };
  // The listener stays open until the process exits, because the Service briefly routes requests here during shutdown.
  manager.whileRunning(async (signal) => {
    await listen(webhooks.server, 'webhook', address, log);
    if (flags['enable-cert-generation']) await rotateCertificate(options, webhooks, context, signal);
    else await followCertificateFiles(flags['webhook-server-certs-dir'], webhooks, context, signal);
  });
  return () => webhooks.serving;
}
