import { ValidatingWebhooks } from '../../api/kubernetes/resources';
import { Crds } from '../../api/schema/crd';
import { crdRefusal, sharedRefusal } from '../../api/platform/crd-guard';
import type { Kind } from '../../api/schema/kind';
import { rivalsIn } from '../../api/platform/placement';
import { isForeign, RIVALS } from '../../api/platform/rivals';
import { CRD_GUARD, CRD_WEBHOOK, WORKLOAD_MANAGER } from '../../api/platform/workload-manager';
import type { KubeObject, StoredMeta } from '../../api/kubernetes/object';
import { type Shared, sharedWith, unsharedKinds } from '../../api/platform/shared-objects';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { type StandDown, watchRivals } from '../../runtime/stand-down';
import { readSamples, syncCrdGuard } from '../../runtime/webhook/crd-guard';

/**
 * Refuses the deletion of a CRD that has objects, and of whatever the platform shares with OpenKruise or OpenKruiseGame.
 * Keeps the guard that refuses it once the manager is gone.
 */
export function registerCrdGuard(manager: Manager, standDown: StandDown): void {
  // A manager that sees one namespace cannot tell that a kind has no objects.
  if (manager.namespace) return;

  const { mode } = manager.kube;
  const queue = manager.control({ name: 'crd-guard', reconcile });
  // A stand-down pauses that queue.
  const wakeStoodDown = standDown.keep('crd-guard-stood-down', async () => {
    if (standDown.isForeign) await syncCrdGuard(manager.unfenced, shared());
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
    readSamples(manager.unfenced, shared()).then(
      (samples) => crdRefusal(crd.metadata?.name, samples, mode),
      // Throwing would let the deletion through. A manager loses its rights while the platform is being deleted.
      (error: Error) =>
        `cannot tell whether this CRD has objects (${error.message}); delete them, run \`shardkit uninstall\`, and try again`,
    );
  manager.admit(CRD_WEBHOOK, async ({ object }) => {
    const message = sharedRefusal(object, shared()) ?? (object.kind === Crds.kind && (await refusalIfInUse(object)));
    return { errors: message ? [{ path: [], message }] : [] };
  });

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
    const { samples } = await syncCrdGuard(manager.kube, shared());
    for (const kind of unsharedKinds(shared())) follow(kind, samples.get(kind));
    return { on: 'change' };
  }
}
