import { Label } from '../../api/game-server/keys';
import { lintOpenKruiseKeys } from '../../api/pod-template/openkruise-keys';
import { errorsOf, newErrors, storedErrorsOf } from '../../api/schema/validate';
import { networkProblemsOf } from '../../network/network-spec';
import { kindOf, type PlannedSet } from '../../plan/planned-set';
import type { SetSnapshot } from '../../plan/snapshot';
import { sameJson } from '../../support/equality';
import { errorIf, type FieldError, under } from '../../support/field-error';
import { ownKindOf } from '../manifests';

/** The errors that the API server or our webhooks report for a set, regardless of its previous state. */
export function ownErrors(set: PlannedSet): FieldError[] {
  const kind = kindOf(set);
  if (!ownKindOf(set)) return [{ path: ['apiVersion'], message: `must be ${kind.group}/${kind.version}` }];
  const errors = errorsOf(kind, set);
  if (errors.length > 0 || set.kind !== 'GameServerSet') return errors;
  return under(['spec', 'network'], networkProblemsOf(set.spec.network, set.spec.gameServerTemplate).errors);
}

/** The errors of a valid set that come from the existing set or workload of the same name. */
export function editErrors(set: PlannedSet, { set: before, workload, live }: SetSnapshot): FieldError[] {
  const kind = kindOf(set);
  const order = newErrors(lintOpenKruiseKeys(set).errors, before ? lintOpenKruiseKeys(before).errors : []);
  if (order.length > 0) return order;
  if (before) return live && storedErrorsOf(kind, before).length > 0 ? [] : (kind.checkChange?.(set, before) ?? []);
  const fits = sameJson(workload?.spec.selector, { matchLabels: { [Label.ownerSet]: set.metadata.name } });
  const message = 'is that of an Advanced StatefulSet in the cluster; delete that first, or rename the set';
  return errorIf(workload && !fits, ['metadata', 'name'], message);
}
