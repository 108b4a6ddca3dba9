// The workload manager and `shardkit uninstall` both keep the guard of the CRDs with this.
import { ValidatingWebhooks } from '../../api/kubernetes/resources';
import { crdGuardOf, type Samples } from '../../api/platform/crd-guard';
import { sameJson } from '../../support/equality';
import { CRD_GUARD, CRD_WEBHOOK, WORKLOAD_MANAGER } from '../../api/platform/workload-manager';
import type { KubeObject, Stored } from '../../api/kubernetes/object';
import { NOTHING_SHARED, type Shared, unsharedKinds } from '../../api/platform/shared-objects';
import type { Kube } from '../kube/client';
import { hasCode } from '../kube/error';
import { pathOf } from '../kube/paths';

/** Both writers share a field manager, so that each can drop a field that the other wrote. */
const APPLY = { type: 'apply', force: true, fieldManager: CRD_GUARD } as const;

const byName = (a: { name: string }, b: { name: string }): number => a.name.localeCompare(b.name);

/**
 * Asks the API server, since a cache that is behind would free a CRD that has objects. Shared kinds are left out: they
 * are held anyway, and listing them may need the other product's conversion webhook.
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

/** Writes or deletes the guard to fit the objects that exist. */
export async function syncCrdGuard(
  kube: Kube,
  shared = NOTHING_SHARED,
): Promise<{ samples: Samples; deleted: boolean }> {
  // Read before the objects, so that a write from an older look at them fails.
  const found = await kube.get(ValidatingWebhooks, { name: CRD_GUARD });
  const [samples, installed] = await Promise.all([
    readSamples(kube, shared),
    kube.get(ValidatingWebhooks, { name: WORKLOAD_MANAGER.admission.configuration }),
  ]);
  const held = found?.webhooks ?? [];
  // The platform's own webhook has the current caBundle, whoever makes the certificate.
  const source = installed?.webhooks?.find(({ name }) => name === CRD_WEBHOOK.name) ?? held[0];
  const wanted = crdGuardOf(samples, source?.clientConfig, kube.mode, shared);
  if (!wanted) {
    return { samples, deleted: !!found && (await kube.delete(ValidatingWebhooks, found.metadata, found.metadata)) };
  }
  // Fields that we leave out may be the API server's or a cloud's.
  const merged = wanted.webhooks?.map((webhook) => ({ ...held.find(({ name }) => name === webhook.name), ...webhook }));
  if (!sameJson(merged?.sort(byName), [...held].sort(byName))) {
    const metadata = { ...wanted.metadata, resourceVersion: found?.metadata.resourceVersion };
    // Unlike a plain create, an apply can be granted for one name.
    await kube.patch(ValidatingWebhooks, { name: CRD_GUARD }, { ...wanted, metadata }, APPLY);
  }
  return { samples, deleted: false };
}
