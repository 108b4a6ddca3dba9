import type { Pod } from 'kubernetes-types/core/v1';
import type { Cause } from '../kubernetes/conditions';
import type { MetadataPatch } from '../kubernetes/metadata-patch';
import type { Stored } from '../kubernetes/object';

/** The labels and annotations that a pod's network needs on the pod, including the network status. */
export interface NetworkView extends MetadataPatch {
  /** Why the network is not Ready, when waiting will not help. */
  readonly problem?: Cause;
  /** What the network is waiting for otherwise. */
  readonly waitingFor?: string;
}

/**
 * The network controller, as the GameServer controller sees it. The latter is the one writer of a game pod's labels and
 * annotations, so that a server's state and its address reach the pod in one write.
 */
export interface Networks {
  /** From caches alone, in constant time. */
  viewOf(pod: Stored<Pod>): NetworkView;
  /** Calls back with the key of a pod whose view may have changed for a reason other than the pod itself. */
  onChange(listener: (podKey: string) => void): void;
}
