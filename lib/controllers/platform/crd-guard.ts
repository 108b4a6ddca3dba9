import { ValidatingWebhooks } from '../../api/kubernetes/resources';
import { crdRefusal } from '../../api/platform/crd-guard';
import type { Kind } from '../../api/schema/kind';
import { KINDS } from '../../api/kinds';
import { CRD_GUARD, CRD_WEBHOOK, WORKLOAD_MANAGER } from '../../api/platform/workload-manager';
import type { KubeObject, Stored, StoredMeta } from '../../api/kubernetes/object';
import type { Cache } from '../../runtime/cache/watcher';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import type { StandDown } from '../../runtime/stand-down';
import { readSamples, syncCrdGuard } from '../../runtime/webhook/crd-guard';

/** Refuses the deletion of a CRD that has objects, and keeps the guard that refuses it once the manager is gone. */
export function registerCrdGuard(manager: Manager, standDown: StandDown): void {
  // A manager that sees one namespace cannot tell that a kind has no objects.
  if (manager.namespace) return;

  manager.admit(CRD_WEBHOOK, async ({ object }) => {
    const message = await readSamples(manager.unfenced).then(
      (samples) => crdRefusal(object.metadata?.name, samples, manager.kube.mode),
      // Throwing would let the deletion through. A manager loses its rights while the platform is being deleted.
      (error: Error) =>
        `cannot tell whether this CRD has objects (${error.message}); delete them, run \`shardkit uninstall\`, and try again`,
    );
    return { errors: message ? [{ path: [], message }] : [] };
  });

  const queue = manager.control({ name: 'crd-guard', reconcile });
  const recheck = (): void => queue.add(CRD_GUARD);
  const named = (name: string): Cache<Stored<KubeObject>> =>
    manager.watch(ValidatingWebhooks, { fieldSelector: `metadata.name=${name}` });
  const guards = named(CRD_GUARD);
  for (const cache of [guards, named(WORKLOAD_MANAGER.admission.configuration)]) cache.onChange(recheck);
  recheck();
  // The guard fails closed, and would keep another product from removing the CRDs that it uses.
  const lift = standDown.keep('crd-guard-lift', async () => {
    if (standDown.isForeign && guards.size > 0) await manager.unfenced.delete(ValidatingWebhooks, { name: CRD_GUARD });
  });
  guards.onChange(lift);

  const watches = new Map<Kind, { uid: string | undefined; stop: AbortController }>();

  /** Watches an empty kind for its first object, and any other through its sample alone, so no fleet is cached. */
  function follow(kind: Kind, sample: StoredMeta | undefined): void {
    const last = watches.get(kind);
    if (last && last.uid === sample?.uid) return;
    last?.stop.abort();
    const stop = new AbortController();
    watches.set(kind, { uid: sample?.uid, stop });
    const cache = manager.watch(kind, {
      namespace: sample?.namespace,
      fieldSelector: sample && `metadata.name=${sample.name}`,
      transform: ({ metadata }) => metadata.uid,
      optional: true,
      signal: stop.signal,
    });
    cache.onChange((now, before) => now !== before && (now === undefined || now !== sample?.uid) && recheck());
    // The sample may have gone before the watch began.
    void cache.synced.then(() => sample && cache.size === 0 && recheck());
  }

  async function reconcile(): Promise<Next> {
    const { samples } = await syncCrdGuard(manager.kube);
    for (const kind of KINDS) follow(kind, samples.get(kind));
    return { on: 'change' };
  }
}
