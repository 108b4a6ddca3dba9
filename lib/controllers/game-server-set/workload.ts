import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { Annotation, Label } from '../../api/game-server/keys';
import type { Progress } from '../../api/kubernetes/conditions';
import type { Stored } from '../../api/kubernetes/object';
import { controllerOf, controllerReference, isControlledBy, isOwnerKindUnknown } from '../../api/kubernetes/ownership';
import { type StatefulSet, StatefulSets, type StatefulSetSpec } from '../../api/stateful-set';
import { hasCode } from '../../runtime/kube/error';
import { digestOf, sameJson } from '../../support/equality';
import { isSetLive, otherOwnersOf } from '../protection';
import type { GameServerSetContext } from './context';

/**
 * Why the set may not write the workload that has its name. A workload with no controller and the right selector may be
 * adopted.
 */
export function obstacleTo(set: Stored<GameServerSet>, workload: Stored<StatefulSet>): Progress | undefined {
  const { name } = set.metadata;
  const owner = controllerOf(workload);
  const isOfEarlierSet = owner?.kind === GameServerSets.kind && owner.name === name && !isControlledBy(workload, set);
  if (workload.metadata.deletionTimestamp || isOfEarlierSet) {
    return {
      state: 'reconciling',
      reason: 'WaitingForDeletion',
      message: `an earlier StatefulSet ${name} is being deleted`,
    };
  }
  const fits = sameJson(workload.spec.selector, { matchLabels: { [Label.ownerSet]: name } });
  if (owner ? isControlledBy(workload, set) : fits) return undefined;
  const message = `an Advanced StatefulSet named ${name} exists and is not this set's; delete it, or rename the set`;
  return { state: 'stalled', reason: 'NameTaken', message };
}

/** Creates, adopts or updates the workload if it differs. Returns the reason if the API server refuses. */
export async function writeWorkload(
  set: Stored<GameServerSet>,
  workload: Stored<StatefulSet> | undefined,
  spec: StatefulSetSpec,
  context: GameServerSetContext,
): Promise<Progress | undefined> {
  const { kube, events } = context;
  const { name, namespace } = set.metadata;
  const isOurs = workload && isControlledBy(workload, set);
  const others = await otherOwnersOf(set, workload, context);
  const hasSameOwners = workload?.metadata.ownerReferences?.length === others.length + 1;
  if (isOurs && hasSameOwners && sameJson(workload.spec, spec)) return undefined;
  // The cache may still show a set that was deleted with --cascade=orphan, and owning its pods again would delete them.
  if (!(isOurs && hasSameOwners) && !(await isSetLive(set, context))) {
    return { state: 'reconciling', reason: 'Deleted', message: 'the set is being deleted' };
  }

  const metadata = {
    ...(workload?.metadata ?? { name, namespace }),
    annotations: { ...workload?.metadata.annotations, [Annotation.workloadHash]: digestOf(apartFromIds(spec)) },
    ownerReferences: [controllerReference(GameServerSets, set), ...others],
  };
  try {
    await (workload ? kube.replace(StatefulSets, { metadata, spec }) : kube.create(StatefulSets, { metadata, spec }));
  } catch (error) {
    if (!hasCode(error, 400, 403, 413, 422)) throw error;
    const state = isOwnerKindUnknown(error.message) ? 'reconciling' : 'stalled';
    return { state, reason: 'WorkloadRefused', message: error.message };
  }

  const note = (reason: string, message: string): undefined => void events.normal(GameServerSets, set, reason, message);
  if (!workload) return note('CreateWorkload', 'created the Advanced StatefulSet');
  const before = workload.spec;
  if (before.replicas !== spec.replicas || !sameJson(before.reserveOrdinals, spec.reserveOrdinals)) {
    note('Scale', `scale from ${before.replicas} to ${spec.replicas}`);
  }
  if (!sameJson(apartFromIds(before), apartFromIds(spec))) note('UpdateWorkload', 'updated the Advanced StatefulSet');
  return undefined;
}

function apartFromIds({ replicas, reserveOrdinals, shardkit, ...rest }: StatefulSetSpec): object {
  return rest;
}
