import { sameJson } from '../../support/equality';
import { type FieldError, errorIf, under } from '../../support/field-error';
import { Label } from '../../api/game-server/keys';
import { openKruiseFindingsOf } from '../../api/pod-template/openkruise-keys';
import { errorsOf, newErrors, storedErrorsOf } from '../../api/schema/validate';
import { networkFindings } from '../../network/network-spec';
import type { Standing } from '../../plan/standing';
import { kindOf, type Subject } from '../../plan/subject';
import { ownKindOf } from '../manifests';

/** The errors that the API server or our webhooks report for a set, regardless of its previous state. */
export function ownErrors(set: Subject): FieldError[] {
  const kind = kindOf(set);
  if (!ownKindOf(set)) return [{ path: ['apiVersion'], message: `must be ${kind.group}/${kind.version}` }];
  const errors = errorsOf(kind, set);
  if (errors.length > 0 || set.kind !== 'GameServerSet') return errors;
  return under(['spec', 'network'], networkFindings(set.spec.network, set.spec.gameServerTemplate).errors);
}

/** The errors of a valid set that come from the existing set or workload of the same name. */
export function editErrors(set: Subject, { set: before, workload, live }: Standing): FieldError[] {
  const kind = kindOf(set);
  const order = newErrors(openKruiseFindingsOf(set).errors, before ? openKruiseFindingsOf(before).errors : []);
  if (order.length > 0) return order;
  if (before) return live && storedErrorsOf(kind, before).length > 0 ? [] : (kind.checkChange?.(set, before) ?? []);
  const fits = sameJson(workload?.spec.selector, { matchLabels: { [Label.ownerSet]: set.metadata.name } });
  const message = 'is that of an Advanced StatefulSet in the cluster; delete that first, or rename the set';
  return errorIf(workload && !fits, ['metadata', 'name'], message);
}
