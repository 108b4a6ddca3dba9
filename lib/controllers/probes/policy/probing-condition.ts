import type { GameServerSet } from '../../../api/game-server-set';
import { type Condition, findCondition } from '../../../api/kubernetes/conditions';
import type { Stored } from '../../../api/kubernetes/object';
import { isControlledBy } from '../../../api/kubernetes/ownership';
import type { PodProbeMarker } from '../../../api/probes/pod-probe-marker';
import { probingErrors } from '../../../api/probes/quality-validation';
import { sameJson } from '../../../support/equality';
import { formatFieldError } from '../../../support/field-error';
import { isProbed, markerSpecOf } from './marker';

/** Reports whether a set's service qualities and player query run. This condition does not affect `Ready`. */
export function probingCondition(set: Stored<GameServerSet>, marker: Stored<PodProbeMarker> | undefined): Condition[] {
  if (!isProbed(set)) return [];
  const type = 'Probing';
  const not = (reason: string, message: string): Condition[] => [{ type, status: 'False', reason, message }];
  const errors = probingErrors(set.spec).slice(0, 5);
  if (errors.length > 0) return not('InvalidProbe', errors.map(formatFieldError).join('; '));
  if (marker && !isControlledBy(marker, set)) {
    return not('NameTaken', `the PodProbeMarker ${set.metadata.name} is not this set's; delete or rename it`);
  }
  const ready = findCondition(marker?.status?.conditions, 'Ready');
  if (
    !ready ||
    ready.observedGeneration !== marker?.metadata.generation ||
    !sameJson(marker?.spec, markerSpecOf(set))
  ) {
    return not('WaitingForMarker', 'waiting for the workload manager to see the probes');
  }
  return [{ type, status: ready.status, reason: ready.reason, message: ready.message }];
}
