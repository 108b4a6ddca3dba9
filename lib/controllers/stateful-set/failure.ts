import type { Progress } from '../../api/kubernetes/conditions';
import { PodMutationError } from '../../api/pod-template/mutator';
import { StatefulSets } from '../../api/stateful-set';
import { KubeError } from '../../runtime/kube/error';
import { messageOf } from '../../runtime/log';
import type { LiveSet, StatefulSetContext } from './context';
import { refusalOf } from './policy/progress';

/** Describes a failed write. `what` completes the phrase "cannot ...". */
export interface FailedWrite {
  readonly reason: string;
  readonly what: string;
}

/** Records the failure as a warning event, and returns it as a cause for the set's conditions. */
export function recordFailure(
  set: LiveSet,
  { reason, what }: FailedWrite,
  error: unknown,
  { events }: StatefulSetContext,
): Progress {
  const cause: Progress =
    error instanceof KubeError
      ? refusalOf(reason, what, set.metadata.namespace ?? '', error)
      : {
          state: 'stalled',
          reason: error instanceof PodMutationError ? error.reason : reason,
          message: `cannot ${what}: ${messageOf(error)}`,
        };
  events.warning(StatefulSets, set, reason, cause.message);
  return cause;
}
