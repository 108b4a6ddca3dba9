import { type Fault, faultIf, under } from '../fault';
import type { GameServerSet } from '../kinds/game-server-set';
import { isDnsLabel } from '../names';
import { templateWithClaims } from '../server-volumes';
import { autoscalingFaults } from './autoscaling';
import { backupFaults } from './backup';
import { existingClaimFaults } from './existing-claims';
import { idListFaults, replicasFaults } from './ids';
import { probingFaults } from './service-qualities';
import { claimTemplateFaults, podTemplateFaults } from './template';
import { inPlaceOnlyFaults } from './template-change';

export const NETWORK_TYPE_IS_FIXED = 'cannot be changed; remove the network block, apply, then add the new one';

export function gameServerSetFaults(set: GameServerSet): Fault[] {
  const { spec } = set;
  const { gameServerTemplate: template, serviceName } = spec;
  return [
    ...replicasFaults(spec.replicas),
    ...under(['spec', 'gameServerTemplate'], podTemplateFaults(template)),
    ...under(
      ['spec', 'gameServerTemplate', 'volumeClaimTemplates'],
      claimTemplateFaults(template?.volumeClaimTemplates),
    ),
    ...under(['spec', 'reserveGameServerIds'], idListFaults(spec.reserveGameServerIds)),
    ...under(['spec', 'shardkit', 'autoscaling'], autoscalingFaults(spec.shardkit?.autoscaling)),
    ...under(['spec', 'shardkit', 'heldIds'], idListFaults(spec.shardkit?.heldIds)),
    ...existingClaimFaults(set),
    ...probingFaults(spec),
    ...backupFaults(spec),
    ...faultIf(
      serviceName && !isDnsLabel(serviceName),
      ['spec', 'serviceName'],
      `must be at most 63 lower-case letters, digits and "-", got ${JSON.stringify(serviceName)}`,
    ),
  ];
}

export function gameServerSetChangeFaults({ spec }: GameServerSet, { spec: before }: GameServerSet): Fault[] {
  return [
    ...faultIf(
      spec.network && before.network && spec.network.networkType !== before.network.networkType,
      ['spec', 'network', 'networkType'],
      NETWORK_TYPE_IS_FIXED,
    ),
    ...under(
      ['spec', 'gameServerTemplate'],
      inPlaceOnlyFaults(spec.updateStrategy, templateWithClaims(spec), templateWithClaims(before)),
    ),
  ];
}
