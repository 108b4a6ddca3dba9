import type { PersistentVolumeClaim, PodSpec } from 'kubernetes-types/core/v1';
import { type Fault, faultIf, type Path, under } from '../../../api/fault';
import type { GameServerSet } from '../../../api/kinds/game-server-set';
import type { StatefulSet } from '../../../api/kinds/stateful-set';
import { usedVolumesOf } from '../../../api/pods';
import type { KubeObject } from '../../../api/resource';
import { existingClaimsOf } from '../../../api/server-volumes';

/** What the constructs refuse in their props, and a cluster takes. */
export function adviceOn(object: KubeObject): Fault[] {
  if (object.kind === 'StatefulSet') {
    const { template, volumeClaimTemplates } = (object as StatefulSet).spec;
    return claimAdvice(['spec'], template.spec!, volumeClaimTemplates);
  }
  if (object.kind !== 'GameServerSet') return [];
  const { spec } = object as GameServerSet;
  const { gameServerTemplate, updateStrategy, replicas, shardkit = {} } = spec;
  return [
    ...claimAdvice(['spec', 'gameServerTemplate'], gameServerTemplate!.spec!, gameServerTemplate!.volumeClaimTemplates),
    ...existingClaimsOf(spec).flatMap(({ volume }, index) =>
      under(['spec', 'shardkit', 'existingClaims', index, 'volume'], mountAdvice(volume, gameServerTemplate!.spec!)),
    ),
    ...faultIf(
      updateStrategy?.type === 'OnDelete' && updateStrategy.rollingUpdate,
      ['spec', 'updateStrategy', 'rollingUpdate'],
      'turns rolling updates on in spite of type OnDelete; remove one of the two',
    ),
    ...faultIf(
      replicas !== undefined && 'autoscaling' in shardkit,
      ['spec', 'replicas'],
      'would undo the autoscaler at every apply; remove it, and use shardkit.autoscaling.min',
    ),
  ];
}

function mountAdvice(name: string | undefined, pod: PodSpec): Fault[] {
  const message = `"${name}" is mounted nowhere, so nothing is saved in it; add a volumeMount`;
  return faultIf(name && !usedVolumesOf(pod).includes(name), [], message);
}

function claimAdvice(parent: Path, pod: PodSpec, claims: readonly PersistentVolumeClaim[] = []): Fault[] {
  return claims.flatMap(({ metadata: { name } = {} }, index) => {
    const shadowed = pod.volumes?.some((volume) => volume.name === name);
    return under(
      [...parent, 'volumeClaimTemplates', index, 'metadata', 'name'],
      [
        ...mountAdvice(name, pod),
        ...faultIf(name && shadowed, [], `"${name}" is also a volume, which the claim replaces; rename one`),
      ],
    );
  });
}
