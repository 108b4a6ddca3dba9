import { errorIf, type FieldError, under } from '../../support/field-error';
import { autoscalingErrors } from '../autoscaling/validation';
import { backupErrors } from '../backup/validation';
import { isDnsLabel } from '../kubernetes/names';
import { inPlaceOnlyErrors } from '../pod-template/update-validation';
import { claimTemplateErrors, podTemplateErrors } from '../pod-template/validation';
import { probingErrors } from '../probes/quality-validation';
import { idListErrors, replicasErrors } from '../stateful-set/id-validation';
import { existingClaimErrors } from './existing-claims';
import type { GameServerSet } from './schema';
import { NETWORK_TYPE_IS_FIXED } from './schema';
import { templateWithClaims } from './server-volumes';

export function gameServerSetErrors(set: GameServerSet): FieldError[] {
  const { spec } = set;
  const { gameServerTemplate: template, serviceName } = spec;
  return [
    ...replicasErrors(spec.replicas),
    ...under(['spec', 'gameServerTemplate'], podTemplateErrors(template)),
    ...under(
      ['spec', 'gameServerTemplate', 'volumeClaimTemplates'],
      claimTemplateErrors(template?.volumeClaimTemplates),
    ),
    ...under(['spec', 'reserveGameServerIds'], idListErrors(spec.reserveGameServerIds)),
    ...under(['spec', 'shardkit', 'autoscaling'], autoscalingErrors(spec.shardkit?.autoscaling)),
    ...under(['spec', 'shardkit', 'heldIds'], idListErrors(spec.shardkit?.heldIds)),
    ...existingClaimErrors(set),
    ...probingErrors(spec),
    ...backupErrors(spec),
    ...errorIf(
      serviceName && !isDnsLabel(serviceName),
      ['spec', 'serviceName'],
      `must be at most 63 lower-case letters, digits and "-", got ${JSON.stringify(serviceName)}`,
    ),
  ];
}

export function gameServerSetChangeErrors({ spec }: GameServerSet, { spec: before }: GameServerSet): FieldError[] {
  return [
    ...errorIf(
      spec.network && before.network && spec.network.networkType !== before.network.networkType,
      ['spec', 'network', 'networkType'],
      NETWORK_TYPE_IS_FIXED,
    ),
    ...under(
      ['spec', 'gameServerTemplate'],
      inPlaceOnlyErrors(spec.updateStrategy, templateWithClaims(spec), templateWithClaims(before)),
    ),
  ];
}
