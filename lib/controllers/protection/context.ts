import type { Pod } from 'kubernetes-types/core/v1';
import type { PodDisruptionBudget } from 'kubernetes-types/policy/v1';
import type { Ref, Stored } from '../../api/kubernetes/object';
import type { StatefulSet } from '../../api/stateful-set';
import type { Cache } from '../../runtime/cache/watcher';
import type { Kube } from '../../runtime/kube/client';
import type { SetObjects } from '../game-server-set/policy/scale-plan';

/** The part of the GameServerSet controller's context that protection uses. */
export interface ProtectionContext {
  readonly kube: Kube;
  /** Holds `true` while our webhook refuses evictions, so that no budget has to. */
  readonly evictionWebhook: Cache<boolean>;
  readonly caches: {
    readonly workloads: Cache<Stored<StatefulSet>>;
    readonly budgets: Cache<Stored<PodDisruptionBudget>>;
    budgetsIn(namespace: string): Stored<PodDisruptionBudget>[];
    podsOf(set: Ref): Stored<Pod>[];
    objectsOf(set: Ref): SetObjects;
  };
}
