import { keyOf } from '../../api/kubernetes/object';
import { type ClusterView, objectKey } from './cluster-view';

/** Remembers which objects each plan looked for, and asks for the plan again when one of them changes. */
export class Dependencies {
  private readonly readBy = new Map<string, Set<string>>();
  private readonly reads = new Map<string, Set<string>>();

  constructor({ watched }: ClusterView, wake: (planKey: string) => void) {
    for (const { resource, cache } of watched) {
      cache.onChange((now, before) => {
        for (const key of this.readBy.get(objectKey(resource, keyOf((now ?? before)!.metadata))) ?? []) wake(key);
      });
    }
  }

  /** Forgets what the last plan read, and returns the function that records what the next one does. */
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
