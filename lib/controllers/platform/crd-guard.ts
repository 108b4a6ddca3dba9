import type { KubeObject, StoredMeta } from '../../api/kubernetes/object';
import { ValidatingWebhooks } from '../../api/kubernetes/resources';
import { crdRefusal, sharedRefusal } from '../../api/platform/crd-guard';
import { rivalsIn } from '../../api/platform/placement';
import { isForeign, RIVALS } from '../../api/platform/rivals';
import { type Shared, sharedWith, unsharedKinds } from '../../api/platform/shared-objects';
import { CRD_GUARD, CRD_WEBHOOK, WORKLOAD_MANAGER } from '../../api/platform/workload-manager';
import { Crds } from '../../api/schema/crd';
import type { Kind } from '../../api/schema/kind';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { type StandDown, watchRivals } from '../../runtime/stand-down';
import { readSamples, syncCrdGuard } from '../../runtime/webhook/crd-guard';

/**
 * Refuses the deletion of a CRD that has objects, and of anything that the platform shares with OpenKruise or
 * OpenKruiseGame. Also maintains the webhook configuration that keeps refusing after the manager is gone.
 */
export function registerCrdGuard(manager: Manager, standDown: StandDown): void {
  // A manager that watches one namespace cannot tell whether a kind has objects.
  if (manager.namespace) return;

  const { mode } = manager.kube;
  const queue = manager.control({ name: 'crd-guard', reconcile });
  // Standing down pauses the queue above, so a separate task maintains the guard during that time.
  const wakeStoodDown = standDown.runOnEveryReplica('crd-guard-stood-down', async () => {
    if (standDown.isForeign) await syncCrdGuard(manager.kubeWithoutLease, shared());
  });
  const recheck = (): void => {
    queue.add(CRD_GUARD);
    wakeStoodDown();
  };
  const rivals = watchRivals(manager, rivalsIn(mode, RIVALS), recheck);
  const shared = (): Shared => sharedWith(rivals().filter(isForeign), mode);
  for (const name of [CRD_GUARD, WORKLOAD_MANAGER.admission.configuration])
    manager.watch(ValidatingWebhooks, { fieldSelector: `metadata.name=${name}` }).onChange(recheck);
  recheck();

  const refusalIfInUse = (crd: KubeObject): Promise<string | undefined> =>
    readSamples(manager.kubeWithoutLease, shared()).then(
      (samples) => crdRefusal(crd.metadata?.name, samples, mode),
      // Refuse and do not throw, because the webhook fails open. The read fails while the platform's RBAC is being
      // deleted.
      (error: Error) =>
        `cannot tell whether this CRD has objects (${error.message}); delete them, run \`shardkit uninstall\`, and try again`,
    );
  manager.admit(CRD_WEBHOOK, async ({ object }) => {
    const message = sharedRefusal(object, shared()) ?? (object.kind === Crds.kind && (await refusalIfInUse(object)));
    return { errors: message ? [{ path: [], message }] : [] };
  });

  const watches = new Map<Kind, { uid: string | undefined; stop: AbortController }>();

  /**
   * Watches an empty kind for its first object, and any other kind through one sample object, to keep the cache small.
   */
  function watchSample(kind: Kind, sample: StoredMeta | undefined): void {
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
    // The sample may have been deleted before the watch began.
    void cache.synced.then(() => sample && cache.size === 0 && recheck());
  }

  async function reconcile(): Promise<Next> {
    const { samples } = await syncCrdGuard(manager.kube, shared());
    for (const kind of unsharedKinds(shared())) watchSample(kind, samples.get(kind));
    return { on: 'change' };
  }
}
