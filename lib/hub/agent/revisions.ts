import type { ControllerRevision } from 'kubernetes-types/apps/v1';
import type { GameServerSet, GameServerSetSpec } from '../../api/game-server-set';
import { Annotation, Gate, Label } from '../../api/game-server/keys';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { isControlledBy } from '../../api/kubernetes/ownership';
import { Revisions } from '../../api/kubernetes/resources';
import { templateIn } from '../../controllers/stateful-set/policy/revisions';
import type { NamespaceCache } from './namespace-cache';

/** The set's own revisions, newest first. */
export async function revisionsOf(
  set: Stored<GameServerSet>,
  { workloads, manager }: NamespaceCache,
): Promise<Stored<ControllerRevision>[]> {
  const { namespace, name } = set.metadata;
  const workload = workloads.get(keyOf(set.metadata));
  if (!workload || !isControlledBy(workload, set)) return [];
  const labelled = await manager.kube.list(Revisions, { namespace, labelSelector: `${Label.ownerSet}=${name}` });
  return labelled.filter((revision) => isControlledBy(revision, workload)).sort((a, b) => b.revision - a.revision);
}

/** The spec with the revision's pod template, without what the game manager adds to every pod template. */
export function rolledBack(spec: GameServerSetSpec, revision: ControllerRevision): GameServerSetSpec {
  const { metadata, spec: pod } = templateIn(revision);
  const labels = without(metadata?.labels, [Label.ownerSet]);
  const annotations = without(metadata?.annotations, [Annotation.networkType, Annotation.networkConf]);
  const gates = pod?.readinessGates?.filter(({ conditionType }) => conditionType !== Gate.inPlaceUpdate);
  return {
    ...spec,
    gameServerTemplate: {
      ...spec.gameServerTemplate,
      metadata: { ...metadata, labels, annotations },
      spec: pod && { ...pod, readinessGates: gates?.length ? gates : undefined },
    },
  };
}

function without(map: Record<string, string> = {}, keys: readonly string[]): Record<string, string> | undefined {
  const kept = Object.entries(map).filter(([key]) => !keys.includes(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
