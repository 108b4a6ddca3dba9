import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { Label } from '../../api/game-server/keys';
import { keyOf, type KubeObject, type Ref, type Resource, type Stored } from '../../api/kubernetes/object';
import { formatSelector } from '../../api/kubernetes/selector';
import type { Clock } from '../../runtime/clock';
import type { Kube } from '../../runtime/kube/client';
import { BoundedMap } from '../../support/bounded-map';

const MAX_CACHED_RESULTS = 1000;

/**
 * Finds objects that match a set's selector and lack our label, so that the caches never see them. For such a list the
 * API server scans the whole namespace. Sets that are created together therefore share one broader list request, whose
 * result is nearly always empty.
 */
export class UnlabelledFinder {
  private readonly invalidatedAtMs = new Map<string, number>();
  private readonly results = new BoundedMap<{ readonly atMs: number; readonly any: Promise<boolean> }>(
    MAX_CACHED_RESULTS,
  );

  constructor(
    private readonly kube: Kube,
    private readonly clock: Clock,
  ) {}

  /** Makes this set ignore the list results cached so far, since they may predate a change. */
  invalidate(setKey: string): void {
    this.invalidatedAtMs.set(setKey, this.clock.monotonic());
  }

  forget(setKey: string): void {
    this.invalidatedAtMs.delete(setKey);
  }

  async list(set: Ref, resource: Resource, selector: LabelSelector): Promise<Stored<KubeObject>[]> {
    if (!(await this.anyWithKeys(set, resource, Object.keys(selector.matchLabels ?? {})))) return [];
    const labelSelector = withoutOurLabel([formatSelector(selector)]);
    return this.kube.list(resource, { namespace: set.namespace, labelSelector });
  }

  private anyWithKeys(set: Ref, resource: Resource, keys: readonly string[]): Promise<boolean> {
    const selection = { namespace: set.namespace, labelSelector: withoutOurLabel(keys) };
    const cacheKey = [resource.plural, selection.namespace, selection.labelSelector].join(' ');
    const earlier = this.results.get(cacheKey);
    if (earlier && earlier.atMs > (this.invalidatedAtMs.get(keyOf(set)) ?? Infinity)) return earlier.any;

    const request = async (): Promise<boolean> => {
      for await (const { items } of this.kube.pages(resource, selection)) if (items.length > 0) return true;
      return false;
    };
    // If the shared request fails, each set makes its own, and so gets the error itself.
    const result = { atMs: this.clock.monotonic(), any: request().catch(() => true) };
    this.results.set(cacheKey, result);
    return result.any;
  }
}

function withoutOurLabel(terms: readonly string[]): string {
  return [...terms, `!${Label.workload}`].filter(Boolean).join(',');
}
