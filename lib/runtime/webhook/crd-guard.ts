// Maintains the webhook configuration that guards the CRDs. Used by the workload manager and by `shardkit uninstall`.
import type { KubeObject, Stored } from '../../api/kubernetes/object';
import { ValidatingWebhooks } from '../../api/kubernetes/resources';
import { crdGuardOf, type Samples } from '../../api/platform/crd-guard';
import { NOTHING_SHARED, type Shared, unsharedKinds } from '../../api/platform/shared-objects';
import { CRD_GUARD, CRD_WEBHOOK, WORKLOAD_MANAGER } from '../../api/platform/workload-manager';
import { sameJson } from '../../support/equality';
import type { Kube } from '../kube/client';
import { hasCode } from '../kube/error';
import { pathOf } from '../kube/paths';

/** Both writers use one field manager, so that each can remove a field that the other wrote. */
const APPLY = { type: 'apply', force: true, fieldManager: CRD_GUARD } as const;

const byName = (a: { name: string }, b: { name: string }): number => a.name.localeCompare(b.name);

/**
 * Reads one object of each kind from the API server, because a stale cache could unguard a CRD that has objects. Shared
 * kinds are skipped: they are always guarded, and listing them may need the other product's conversion webhook.
 */
export async function readSamples(kube: Kube, shared: Shared): Promise<Samples> {
  const lists = unsharedKinds(shared).map(async (kind) => {
    const call = { method: 'GET', path: pathOf(kube.served(kind), {}, { limit: 1 }), resource: kind.plural } as const;
    try {
      const { items } = await kube.request<{ items: Stored<KubeObject>[] }>(call);
      return items.map(({ metadata }) => [kind, metadata] as const);
    } catch (error) {
      if (hasCode(error, 404)) return [];
      throw error;
    }
  });
  return new Map((await Promise.all(lists)).flat());
}

/** Writes or deletes the guard, depending on which kinds have objects and on how much of what is shared it holds. */
export async function syncCrdGuard(
  kube: Kube,
  shared = NOTHING_SHARED,
  held = shared,
): Promise<{ samples: Samples; deleted: boolean }> {
  // Read the guard before the objects, so that its resourceVersion fails a write that is based on stale samples.
  const found = await kube.get(ValidatingWebhooks, { name: CRD_GUARD });
  const [samples, installed] = await Promise.all([
    readSamples(kube, shared),
    kube.get(ValidatingWebhooks, { name: WORKLOAD_MANAGER.admission.configuration }),
  ]);
  const existing = found?.webhooks ?? [];
  // The platform's own webhook has the current caBundle, whoever issues the certificate.
  const source = installed?.webhooks?.find(({ name }) => name === CRD_WEBHOOK.name) ?? existing[0];
  const wanted = crdGuardOf(samples, source?.clientConfig, kube.mode, held);
  if (!wanted) {
    return { samples, deleted: !!found && (await kube.delete(ValidatingWebhooks, found.metadata, found.metadata)) };
  }
  // Keep the fields that we do not set: the API server or a cloud provider may have added them.
  const merged = wanted.webhooks?.map((webhook) => ({
    ...existing.find(({ name }) => name === webhook.name),
    ...webhook,
  }));
  if (!sameJson(merged?.sort(byName), [...existing].sort(byName))) {
    const metadata = { ...wanted.metadata, resourceVersion: found?.metadata.resourceVersion };
    // Use apply, because RBAC can limit it to one name, which it cannot do for create.
    await kube.patch(ValidatingWebhooks, { name: CRD_GUARD }, { ...wanted, metadata }, APPLY);
  }
  return { samples, deleted: false };
}
