import type { KeySource } from '../../runtime/builder';
import { type ClusterView, objectKey } from './cluster-view';

/** Records which objects each reconcile looked up, and reports the reconcile's key when one of them changes. */
export class Dependencies implements KeySource {
  private readonly readBy = new Map<string, Set<string>>();
  private readonly reads = new Map<string, Set<string>>();

  constructor(private readonly cluster: ClusterView) {}

  onChange(handler: (planKey: string) => void): void {
    for (const { resource, cache } of this.cluster.watched) {
      cache.onChange((_now, _before, key) => {
        for (const planKey of this.readBy.get(objectKey(resource, key)) ?? []) handler(planKey);
      });
    }
  }

  /** Forgets what the last reconcile of this key read. Returns the function that records the reads of the next one. */
  begin(planKey: string): (objectKey: string) => void {
    for (const object of this.reads.get(planKey) ?? []) {
      const readers = this.readBy.get(object);
      if (readers?.delete(planKey) && readers.size === 0) this.readBy.delete(object);
    }
    this.reads.delete(planKey);
    return (object) => {
      this.reads.set(planKey, (this.reads.get(planKey) ?? new Set<string>()).add(object));
      this.readBy.set(object, (this.readBy.get(object) ?? new Set<string>()).add(planKey));
    };
  }
}
