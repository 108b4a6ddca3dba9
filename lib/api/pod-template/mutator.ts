import type { Pod } from 'kubernetes-types/core/v1';
import type { Cause } from '../kubernetes/conditions';
import type { StatefulSetSpec } from '../stateful-set';

/**
 * Changes a pod just before the StatefulSet controller creates it, in place of a pod webhook. What a mutator adds
 * is not part of the revision, and survives updates in place. It writes nothing to the cluster, and may throw
 * `PodMutationError`.
 */
export interface PodMutator {
  mutate(pod: Pod, set: StatefulSetSpec): Pod;
  /** The pod that `mutate` was given was not created after all. */
  abandon?(pod: Pod): void;
}

/** The pod cannot be made as things stand. The set reports the cause and tries again. */
export class PodMutationError extends Error implements Cause {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}
