import type { PersistentVolumeClaim, PodSpec } from 'kubernetes-types/core/v1';
import type { GameServerSet } from '../../../api/game-server-set';
import { existingClaimsOf } from '../../../api/game-server-set/server-volumes';
import type { KubeObject } from '../../../api/kubernetes/object';
import { usedVolumesOf } from '../../../api/kubernetes/pods';
import type { StatefulSet } from '../../../api/stateful-set';
import { errorIf, type FieldError, type Path, under } from '../../../support/field-error';

/** Warnings for what a cluster accepts but the constructs would reject. */
export function warningsOf(object: KubeObject): FieldError[] {
  if (object.kind === 'StatefulSet') {
    const { template, volumeClaimTemplates } = (object as StatefulSet).spec;
    return claimWarnings(['spec'], template.spec!, volumeClaimTemplates);
  }
  if (object.kind !== 'GameServerSet') return [];
  const { spec } = object as GameServerSet;
  const { gameServerTemplate, updateStrategy, replicas, shardkit = {} } = spec;
  return [
    ...claimWarnings(
      ['spec', 'gameServerTemplate'],
      gameServerTemplate!.spec!,
      gameServerTemplate!.volumeClaimTemplates,
    ),
    ...existingClaimsOf(spec).flatMap(({ volume }, index) =>
      under(['spec', 'shardkit', 'existingClaims', index, 'volume'], mountWarnings(volume, gameServerTemplate!.spec!)),
    ),
    ...errorIf(
      updateStrategy?.type === 'OnDelete' && updateStrategy.rollingUpdate,
      ['spec', 'updateStrategy', 'rollingUpdate'],
      'turns rolling updates on in spite of type OnDelete; remove one of the two',
    ),
    ...errorIf(
      replicas !== undefined && 'autoscaling' in shardkit,
      ['spec', 'replicas'],
      'would undo the autoscaler at every apply; remove it, and use shardkit.autoscaling.min',
    ),
  ];
}

function mountWarnings(name: string | undefined, pod: PodSpec): FieldError[] {
  const message = `"${name}" is mounted nowhere, so nothing is saved in it; add a volumeMount`;
  return errorIf(name && !usedVolumesOf(pod).includes(name), [], message);
}

function claimWarnings(parent: Path, pod: PodSpec, claims: readonly PersistentVolumeClaim[] = []): FieldError[] {
  return claims.flatMap(({ metadata: { name } = {} }, index) => {
    const shadowed = pod.volumes?.some((volume) => volume.name === name);
    return under(
      [...parent, 'volumeClaimTemplates', index, 'metadata', 'name'],
      [
        ...mountWarnings(name, pod),
        ...errorIf(name && shadowed, [], `"${name}" is also a volume, which the claim replaces; rename one`),
      ],
    );
  });
}
