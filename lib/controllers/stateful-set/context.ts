import type { ControllerRevision } from 'kubernetes-types/apps/v1';
import type { Pod } from 'kubernetes-types/core/v1';
import type { Histogram } from 'prom-client';
import type { Stored } from '../../api/kubernetes/object';
import type { PodDefaults } from '../../api/platform/pod-defaults';
import type { PodMutator } from '../../api/pod-template/mutator';
import type { DisruptionVeto } from '../../api/protection';
import type { StatefulSet } from '../../api/stateful-set';
import type { AdaptiveLimiter } from '../../runtime/adaptive-limiter';
import type { Index } from '../../runtime/cache/key-index';
import type { Cache } from '../../runtime/cache/watcher';
import type { Clock } from '../../runtime/clock';
import type { Recorder } from '../../runtime/events';
import type { Kube } from '../../runtime/kube/client';
import type { Claim } from './policy/claims';
import type { UnlabelledFinder } from './unlabelled';

export type LiveSet = Stored<StatefulSet>;
export type LivePod = Stored<Pod>;
export type Revision = Stored<ControllerRevision>;

export interface StatefulSetContext {
  readonly kube: Kube;
  readonly clock: Clock;
  readonly limiter: AdaptiveLimiter;
  readonly events: Recorder;
  readonly mutators: readonly PodMutator[];
  readonly podDefaults: PodDefaults;
  readonly isOccupied: DisruptionVeto;
  readonly unlabelled: UnlabelledFinder;
  /** Pods whose creation is in flight, and which a list request would therefore miss. */
  readonly creating: Set<Pod>;
  readonly sets: Cache<LiveSet>;
  readonly pods: Cache<LivePod>;
  readonly claims: Cache<Claim>;
  /** Indexed by the key of the set that their name or label refers to. That set may not own them. */
  readonly bySet: { readonly pods: Index<LivePod>; readonly claims: Index<Claim>; readonly revisions: Index<Revision> };
  readonly stateSeconds: Histogram<'state'>;
}
