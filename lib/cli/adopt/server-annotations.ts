// Our controllers record in annotations what they have applied to a server. Without those annotations, they would apply
// it again to an adopted server and overwrite later edits.
import type { Pod } from 'kubernetes-types/core/v1';
import type { GameServer } from '../../api/game-server';
import type { GameServerSet } from '../../api/game-server-set';
import { Annotation } from '../../api/game-server/keys';
import type { Stored } from '../../api/kubernetes/object';
import { isRetired } from '../../controllers/game-server/policy/reclaim';
import { templateMetadataPatch } from '../../controllers/game-server/policy/template-metadata';
import { type VerdictRecord, VERDICTS_ANNOTATION } from '../../controllers/probes/policy/record';

/** The annotations that record that the template's metadata and the service qualities' actions are already applied. */
export function adoptionAnnotationsOf(
  set: GameServerSet,
  server: Stored<GameServer>,
  pod: Stored<Pod> | undefined,
): object {
  const { annotations = {} } = templateMetadataPatch(set.spec.gameServerTemplate?.metadata, server.metadata);
  const verdicts = (server.status?.serviceQualitiesConditions ?? []).map(
    ({ name, status = '', result = '', lastProbeTime, lastActionTransitionTime }) => ({
      name,
      inherited: true,
      status,
      result,
      probeTime: lastProbeTime ?? undefined,
      actionTime: lastActionTransitionTime ?? undefined,
    }),
  );
  const record: VerdictRecord | undefined =
    pod && verdicts.length > 0
      ? { podUid: pod.metadata.uid, podVersion: pod.metadata.resourceVersion, verdicts }
      : undefined;
  return {
    [Annotation.templateMetadataHash]: annotations[Annotation.templateMetadataHash],
    [Annotation.templateMetadata]: annotations[Annotation.templateMetadata],
    // A scaled-down server still represents its last pod, which a lifecycle hook may be holding.
    [Annotation.lastPod]: isRetired(server) ? pod?.metadata.uid : undefined,
    [VERDICTS_ANNOTATION]: record && JSON.stringify(record),
  };
}
