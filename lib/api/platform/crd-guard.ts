// Which of our CRDs may not be deleted, and the webhook configuration that holds them while no manager runs.
import type { ValidatingWebhookConfiguration, WebhookClientConfig } from 'kubernetes-types/admissionregistration/v1';
import { crdNameOf, KIND_LABEL, PART_OF } from '../schema/crd';
import { type InstallMode, servedIn } from './install-mode';
import type { Kind } from '../schema/kind';
import { KINDS } from '../kinds';
import { NodeImages } from '../image-pull/node-image';
import { NodePodProbes } from '../probes/node-pod-probe';
import { PortClaims } from '../network/port-claim';
import { RepositoryChecks } from '../backup/repository-check';
import { managerIn } from './placement';
import { webhookEntryOf } from './webhook-entry';
import { CRD_GUARD, CRD_WEBHOOK, WORKLOAD_MANAGER } from './workload-manager';
import { keyOf, type StoredMeta } from '../kubernetes/object';

/** One object of each kind that has any. */
export type Samples = ReadonlyMap<Kind, StoredMeta>;

/** The managers make these for themselves, some on a cluster with no games, so they matter only beside other objects. */
const BOOKKEEPING: readonly Kind[] = [PortClaims, RepositoryChecks, NodeImages, NodePodProbes];

/** With no manager to answer, the API server's error quotes this name, which is then all that we can tell the user. */
const WEBHOOK_NAME = 'delete-its-objects-first.then-run-shardkit-uninstall.crd-guard.shardkit.dev';

export function guardedKinds(samples: Samples): Kind[] {
  const inUse = KINDS.filter((kind) => samples.has(kind));
  return inUse.every((kind) => BOOKKEEPING.includes(kind)) ? [] : inUse;
}

/** Why the CRD of this name may not be deleted, if it may not. */
export function crdRefusal(crd: string | undefined, samples: Samples, mode: InstallMode): string | undefined {
  const guarded = guardedKinds(samples);
  const nameOf = (kind: Kind): string => crdNameOf(servedIn(mode, kind));
  const kind = guarded.find((one) => nameOf(one) === crd);
  if (!kind) return undefined;
  const toDelete = guarded.filter((one) => !BOOKKEEPING.includes(one)).map(nameOf);
  return (
    `deleting the CRD ${crd} would delete every ${kind.kind}, such as ${keyOf(samples.get(kind)!)}. ` +
    'If you have deleted the rest of the platform, apply it again. ' +
    'To remove the controllers and keep the games, run `shardkit uninstall`. ' +
    `To remove the games too, first run \`kubectl delete ${toDelete.join(',')} --all --all-namespaces --cascade=foreground\``
  );
}

/**
 * The guard, or undefined when no CRD needs one. It is in no manifest and lacks the platform's label, so that nothing
 * that deletes the platform deletes it.
 */
export function crdGuardOf(
  samples: Samples,
  clientConfig: WebhookClientConfig | undefined,
  mode: InstallMode,
): ValidatingWebhookConfiguration | undefined {
  const guarded = guardedKinds(samples);
  if (guarded.length === 0) return undefined;
  // Naming the free kinds keeps a CRD guarded that lacks the label, as one from an earlier release does.
  const values = KINDS.filter((kind) => !guarded.includes(kind)).map(({ kind }) => kind);
  const matchExpressions = values.length > 0 ? [{ key: KIND_LABEL, operator: 'NotIn', values }] : undefined;
  return {
    metadata: { name: CRD_GUARD, labels: { 'app.kubernetes.io/managed-by': 'shardkit' } },
    webhooks: [
      {
        ...webhookEntryOf(managerIn(mode, WORKLOAD_MANAGER), CRD_WEBHOOK),
        ...(clientConfig && { clientConfig }),
        name: WEBHOOK_NAME,
        failurePolicy: 'Fail',
        objectSelector: { matchLabels: PART_OF, matchExpressions },
      },
    ],
  };
}
