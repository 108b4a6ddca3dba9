import type { Pod } from 'kubernetes-types/core/v1';
import { refOf, type Stored } from '../../api/kubernetes/object';
import { controllerOf } from '../../api/kubernetes/ownership';
import { Pods } from '../../api/kubernetes/resources';
import type { OwnedObject } from '../../network/server-plan';
import type { Manager } from '../../runtime/manager';

/** Time left to the garbage collector, which usually needs milliseconds. Deleting here costs two requests a server. */
const GRACE_MS = 5000;

/**
 * Deletes the network objects of a server's previous pod. The garbage collector can miss a pod that was deleted while
 * the API server was down, and the next pod would then wait for its address forever.
 */
export class OrphanCollector {
  private readonly noticedAtMs = new Map<string, number>();

  constructor(private readonly manager: Manager) {}

  /** Returns the time left to wait if the grace period has not ended. */
  async collect(
    key: string,
    cached: Stored<Pod> | undefined,
    owned: readonly OwnedObject[],
  ): Promise<number | undefined> {
    const { kube, clock } = this.manager;
    const ref = refOf(key);
    const orphansOf = (pod: Stored<Pod> | undefined): OwnedObject[] =>
      owned.filter(({ object }) => {
        const owner = object.metadata.deletionTimestamp ? undefined : controllerOf(object);
        return owner?.kind === Pods.kind && owner.name === ref.name && owner.uid !== pod?.metadata.uid;
      });
    if (orphansOf(cached).length === 0) return void this.noticedAtMs.delete(key);

    const noticedAtMs = this.noticedAtMs.get(key) ?? clock.monotonic();
    this.noticedAtMs.set(key, noticedAtMs);
    const leftMs = noticedAtMs + GRACE_MS - clock.monotonic();
    if (leftMs > 0) return leftMs;
    // Read the pod from the API server, because the pod cache may be stale.
    for (const { resource, object } of orphansOf(await kube.get(Pods, ref))) {
      await kube.delete(resource, object.metadata, object.metadata);
    }
    return void this.noticedAtMs.delete(key);
  }
}
