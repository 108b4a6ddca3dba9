// Which CRDs and shared objects may not be deleted, and the webhook configuration that holds them while no manager runs.
import type {
  ValidatingWebhook,
  ValidatingWebhookConfiguration,
  WebhookClientConfig,
} from 'kubernetes-types/admissionregistration/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { RepositoryChecks } from '../backup/repository-check';
import { NodeImages } from '../image-pull/node-image';
import { KINDS } from '../kinds';
import { keyOf, type KubeObject, type Resource, type StoredMeta } from '../kubernetes/object';
import { Namespaces, ServiceAccounts } from '../kubernetes/resources';
import { PortClaims } from '../network/port-claim';
import { NodePodProbes } from '../probes/node-pod-probe';
import { crdNameOf, Crds, KIND_LABEL, PART_OF } from '../schema/crd';
import type { Kind } from '../schema/kind';
import { GAME_MANAGER } from './game-manager';
import { type InstallMode, servedIn } from './install-mode';
import { managerIn } from './placement';
import { selectorOf } from './process';
import { NOTHING_SHARED, objectsOf, type Shared } from './shared-objects';
import { webhookEntryOf } from './webhook-entry';
import { CRD_GUARD, CRD_WEBHOOK, WORKLOAD_MANAGER } from './workload-manager';

/** One object of each kind that has any. */
export type Samples = ReadonlyMap<Kind, StoredMeta>;

/** The managers make these for themselves, some on a cluster with no games, so they matter only beside other objects. */
const BOOKKEEPING: readonly Kind[] = [PortClaims, RepositoryChecks, NodeImages, NodePodProbes];

/** With no manager to answer, the API server's error quotes a webhook's name, which is then all that we can tell the user. */
const WEBHOOK_NAME = 'delete-its-objects-first.then-run-shardkit-uninstall.crd-guard.shardkit.dev';
const SHARED_WEBHOOK_PREFIX = 'shared-with-openkruise.run-shardkit-uninstall-instead';

/** Kubernetes keeps it on every namespace. */
const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';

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

/** Why an object may not be deleted, if another product uses it too. */
export function sharedRefusal({ kind, metadata }: KubeObject, shared: Shared): string | undefined {
  const found = objectsOf(shared).find(
    ({ resource, ref }) =>
      resource.kind === kind &&
      ref.name === metadata?.name &&
      (!resource.namespaced || ref.namespace === metadata.namespace),
  );
  if (!found) return undefined;
  return (
    `the ${found.resource.kind} ${keyOf(found.ref)} is shared with OpenKruise or OpenKruiseGame, whose managers and games need it. ` +
    'To remove shardkit, run `shardkit uninstall` instead, which keeps what is shared and lifts this guard. ' +
    "Do not delete the platform's file after that"
  );
}

/**
 * The guard, or undefined when nothing needs one. It is in no manifest and lacks the platform's label, so that nothing
 * that deletes the platform deletes it.
 */
export function crdGuardOf(
  samples: Samples,
  clientConfig: WebhookClientConfig | undefined,
  mode: InstallMode,
  shared = NOTHING_SHARED,
): ValidatingWebhookConfiguration | undefined {
  const manager = managerIn(mode, WORKLOAD_MANAGER);
  const webhooks = [...holdsOfKindsInUse(samples), ...holdsOfShared(shared)].map(({ resource, ...hold }) => ({
    ...webhookEntryOf(manager, { ...CRD_WEBHOOK, resource, matchLabels: undefined }),
    ...(clientConfig && { clientConfig }),
    failurePolicy: 'Fail',
    ...hold,
  }));
  if (webhooks.length === 0) return undefined;
  return { metadata: { name: CRD_GUARD, labels: { 'app.kubernetes.io/managed-by': 'shardkit' } }, webhooks };
}

export function holdsNamespace(guard: ValidatingWebhookConfiguration | undefined, name: string): boolean {
  const selectors = guard?.webhooks?.flatMap(({ objectSelector }) => objectSelector?.matchExpressions ?? []) ?? [];
  return selectors.some(({ key, values }) => key === NAMESPACE_NAME_LABEL && values?.includes(name));
}

/** The objects that one webhook of the guard selects. */
interface Hold extends Pick<ValidatingWebhook, 'name' | 'objectSelector' | 'namespaceSelector'> {
  readonly resource: Resource;
}

function holdsOfKindsInUse(samples: Samples): Hold[] {
  const guarded = guardedKinds(samples);
  if (guarded.length === 0) return [];
  // Naming the free kinds keeps a CRD guarded that lacks the label, as one from an earlier release does.
  const values = KINDS.filter((kind) => !guarded.includes(kind)).map(({ kind }) => kind);
  const matchExpressions = values.length > 0 ? [{ key: KIND_LABEL, operator: 'NotIn', values }] : undefined;
  return [{ resource: Crds, name: WEBHOOK_NAME, objectSelector: { matchLabels: PART_OF, matchExpressions } }];
}

function holdsOfShared({ kinds, namespaces, account }: Shared): Hold[] {
  const oneOf = (key: string, values: readonly string[]): LabelSelector => ({
    matchExpressions: [{ key, operator: 'In', values: [...values] }],
  });
  const hold = (resource: Resource, objectSelector: LabelSelector): Hold => ({
    resource,
    name: `${SHARED_WEBHOOK_PREFIX}.${resource.plural}.shardkit.dev`,
    objectSelector,
  });
  const kindNames = kinds.map(({ kind }) => kind);
  const holds: Hold[] = [];
  if (kinds.length > 0) holds.push(hold(Crds, oneOf(KIND_LABEL, kindNames)));
  if (namespaces.length > 0) holds.push(hold(Namespaces, oneOf(NAMESPACE_NAME_LABEL, namespaces)));
  if (account) {
    const namespaceSelector = oneOf(NAMESPACE_NAME_LABEL, [account.namespace!]);
    holds.push({ ...hold(ServiceAccounts, { matchLabels: selectorOf(GAME_MANAGER) }), namespaceSelector });
  }
  return holds;
}
