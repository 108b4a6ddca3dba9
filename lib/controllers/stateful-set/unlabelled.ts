import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { Label } from '../../api/game-server/keys';
import { keyOf, type KubeObject, type Ref, type Resource, type Stored } from '../../api/kubernetes/object';
import { formatSelector } from '../../api/kubernetes/selector';
import type { Clock } from '../../runtime/clock';
import type { Kube } from '../../runtime/kube/client';

const MOST_REMEMBERED = 1000;

/**
 * Finds objects that fit a set and lack our label, which the caches never see. The API server answers by reading the
 * whole namespace, so sets that arrive together share one wider question, whose answer is nearly always "none".
 */
export class Unlabelled {
  private readonly suspectedAtMs = new Map<string, number>();
  private readonly asked = new Map<string, { readonly atMs: number; readonly any: Promise<boolean> }>();

  constructor(
    private readonly kube: Kube,
    private readonly clock: Clock,
  ) {}

  /** No answer from before now will do for this set. */
  suspect(setKey: string): void {
    this.suspectedAtMs.set(setKey, this.clock.monotonic());
  }

  forget(setKey: string): void {
    this.suspectedAtMs.delete(setKey);
  }

  async of(set: Ref, resource: Resource, selector: LabelSelector): Promise<Stored<KubeObject>[]> {
    if (!(await this.anyWithKeys(set, resource, Object.keys(selector.matchLabels ?? {})))) return [];
    const labelSelector = withoutOurLabel([formatSelector(selector)]);
    return this.kube.list(resource, { namespace: set.namespace, labelSelector });
  }

  private anyWithKeys(set: Ref, resource: Resource, keys: readonly string[]): Promise<boolean> {
    const selection = { namespace: set.namespace, labelSelector: withoutOurLabel(keys) };
    const question = [resource.plural, selection.namespace, selection.labelSelector].join(' ');
    const earlier = this.asked.get(question);
    if (earlier && earlier.atMs > (this.suspectedAtMs.get(keyOf(set)) ?? Infinity)) return earlier.any;

    const ask = async (): Promise<boolean> => {
      for await (const { items } of this.kube.pages(resource, selection)) if (items.length > 0) return true;
      return false;
    };
    if (this.asked.size >= MOST_REMEMBERED) this.asked.clear();
    // After a failure each set asks its own question, and meets the error itself.
    const asking = { atMs: this.clock.monotonic(), any: ask().catch(() => true) };
    this.asked.set(question, asking);
    return asking.any;
  }
}

function withoutOurLabel(terms: readonly string[]): string {
  return [...terms, `!${Label.workload}`].filter(Boolean).join(',');
}
