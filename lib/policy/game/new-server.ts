import type { Pod } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { Pods } from '../../api/core';
import { Label } from '../../api/keys';
import { type GameServer, GameServers, type GameServerSpec } from '../../api/kinds/game-server';
import { type GameServerSet, GameServerSets } from '../../api/kinds/game-server-set';
import { isLabelValue } from '../../api/names';
import type { Marks } from '../../api/network-view';
import { controllerReference } from '../../api/ownership';
import { apiVersionOf, type Stored } from '../../api/resource';
import { survivalOf } from '../allocation/match';
import { marked, merged } from './marks';
import { templateMarks } from './template-metadata';

export const INITIAL_SPEC: GameServerSpec = {
  opsState: 'None',
  updatePriority: 0,
  deletionPriority: 0,
  networkDisabled: false,
};

export function newServer(set: Stored<GameServerSet>, pod: Stored<Pod>): GameServer {
  const { name, namespace } = pod.metadata;
  const match = survivalOf(pod);
  const marks = merged(templateMarks(set.spec.gameServerTemplate?.metadata, {}), placeMarks(set, pod), match?.metadata);
  return {
    apiVersion: apiVersionOf(GameServers),
    kind: GameServers.kind,
    metadata: marked({ name, namespace, ownerReferences: [ownerOf(set, pod)] }, marks),
    spec: { ...INITIAL_SPEC, ...match?.spec },
  };
}

export function ownerOf(set: Stored<GameServerSet>, pod: Stored<Pod>): OwnerReference {
  return outlivesPod(set) ? controllerReference(GameServerSets, set) : controllerReference(Pods, pod);
}

/** The labels that say where a server belongs. A node's name may be too long for a label. */
export function placeMarks(set: Stored<GameServerSet>, pod: Pod | undefined): Marks {
  const node = pod?.spec?.nodeName;
  return {
    labels: {
      [Label.ownerSet]: set.metadata.name,
      ...(node && isLabelValue(node) && { [Label.nodeName]: node }),
      ...(pod && { [Label.goesWithPod]: outlivesPod(set) ? null : 'true' }),
    },
  };
}

/** The garbage collector may be taking all that a deleted set owns. */
function outlivesPod({ metadata, spec }: GameServerSet): boolean {
  return spec.gameServerTemplate?.reclaimPolicy === 'Delete' && !metadata?.deletionTimestamp;
}
