import type { ValidatingWebhook } from 'kubernetes-types/admissionregistration/v1';
import type { ManagerDefinition, Webhook } from './process';

/** A webhook as its configuration lists it. */
export function webhookEntryOf({ namespace, admission }: ManagerDefinition, webhook: Webhook): ValidatingWebhook {
  const { name, path, resource, subresource, operations, matchLabels } = webhook;
  const rule = {
    apiGroups: [resource.group],
    apiVersions: [resource.version],
    resources: [subresource ? `${resource.plural}/${subresource}` : resource.plural],
    operations: [...operations],
    // The list is replaced as a whole, so a default left to the API server would be patched on every apply.
    scope: '*',
  };
  return {
    name,
    admissionReviewVersions: ['v1'],
    clientConfig: { service: { name: admission.service, namespace, path, port: 443 } },
    failurePolicy: 'Ignore',
    matchPolicy: 'Equivalent',
    ...(matchLabels && { objectSelector: { matchLabels } }),
    sideEffects: 'None',
    timeoutSeconds: 3,
    rules: [rule],
    ...webhook.entry,
  };
}
