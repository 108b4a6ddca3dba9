import type { Pod } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { allocationOn } from '../../api/allocation';
import { Pods } from '../../api/core';
import { Label } from '../../api/keys';
import { type GameServer, GameServers, type GameServerSpec } from '../../api/kinds/game-server';
import { type GameServerSet, GameServerSets } from '../../api/kinds/game-server-set';
import { hasMatchEnded } from '../../api/match';
import { isLabelValue } from '../../api/names';
import type { Marks } from '../../api/network-view';
import { controllerReference } from '../../api/ownership';
import { apiVersionOf, type Stored } from '../../api/resource';
import { hasOwnSettings, matchMarks, survivalOf } from '../allocation/match';
import { marked, merged } from './marks';
import { serverMarks } from './pod-marks';
import { templateMarks } from './template-metadata';

export const INITIAL_SPEC: GameServerSpec = {
  opsState: 'None',
  updatePriority: 0,
  deletionPriority: 0,
  networkDisabled: false,
};

/** `deleted` is the last server of this name, which may have been in a match that its pod had yet to hear of. */
export function newServer(set: Stored<GameServerSet>, pod: Stored<Pod>, deleted?: GameServer): GameServer {
  const { name, namespace } = pod.metadata;
  const isHosted = deleted && allocationOn(deleted)?.host === pod.metadata.uid && deleted.spec.opsState !== 'None';
  const unsent = isHosted
    ? merged(serverMarks(deleted, pod.metadata, undefined, 0), matchMarks({ spec: set.spec, server: deleted, pod }))
    : {};
  const match = survivalOf({ ...pod, metadata: marked(pod.metadata, unsent) });
  const marks = merged(templateMarks(set.spec.gameServerTemplate?.metadata, {}), placeMarks(set, pod), match?.metadata);
  return {
    apiVersion: apiVersionOf(GameServers),
    kind: GameServers.kind,
    metadata: marked({ name, namespace, ownerReferences: [ownerOf(set, pod)] }, marks),
    spec: { ...INITIAL_SPEC, ...match?.spec },
  };
}

export function ownerOf(set: Stored<GameServerSet>, pod: Stored<Pod>, server?: GameServer): OwnerReference {
  return outlivesPod(set, pod, server) ? controllerReference(GameServerSets, set) : controllerReference(Pods, pod);
}

/** The labels that say where a server belongs. A node's name may be too long for a label. */
export function placeMarks(set: Stored<GameServerSet>, pod: Pod | undefined, server?: GameServer): Marks {
  const node = pod?.spec?.nodeName;
  return {
    labels: {
      [Label.ownerSet]: set.metadata.name,
      ...(node && isLabelValue(node) && { [Label.nodeName]: node }),
      ...(pod && { [Label.goesWithPod]: outlivesPod(set, pod, server) ? null : 'true' }),
    },
  };
}

function outlivesPod({ metadata, spec }: GameServerSet, pod: Pod, server: GameServer | undefined): boolean {
  // The garbage collector may be taking all that a deleted set owns.
  if (metadata?.deletionTimestamp) return false;
  return (
    spec.gameServerTemplate?.reclaimPolicy === 'Delete' || (!!server && hasOwnSettings(server) && hasMatchEnded(pod))
  );
}
