import type { Pod } from 'kubernetes-types/core/v1';
import type { GameServer } from '../../../api/game-server';
import { Annotation, Label } from '../../../api/game-server/keys';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';
import { controllerOf } from '../../../api/kubernetes/ownership';
import { presenceOf } from './state';

/**
 * Whether the server's id was scaled away. Such a server is deleted with the pod that it had then, even if the id
 * returns.
 */
export function isRetired({ metadata }: GameServer): boolean {
  return metadata?.labels?.[Label.serverDeleting] === 'true';
}

export function retirementPatch(pod: Pod | undefined): MetadataPatch {
  return {
    labels: { [Label.serverDeleting]: 'true' },
    annotations: { [Annotation.lastPod]: pod?.metadata?.uid ?? null },
  };
}

const UNDO_RETIREMENT: MetadataPatch = {
  labels: { [Label.serverDeleting]: 'false' },
  annotations: { [Annotation.lastPod]: null },
};

/**
 * Whether a GameServer belongs to the pod of its name, or to the next pod if there is none. A server that is left over
 * from an earlier pod or an earlier set must not pass on its opsState or its overrides.
 */
export function isCurrentServer(server: GameServer, pod: Pod | undefined, setUid?: string): boolean {
  if (server.metadata?.deletionTimestamp && !pod) return false;
  const podUid = pod?.metadata?.uid;
  const owner = controllerOf(server);
  if (owner?.kind === 'Pod') return owner.uid === podUid;
  if (owner && setUid !== undefined && owner.uid !== setUid) return false;
  return !isRetired(server) || (podUid !== undefined && server.metadata?.annotations?.[Annotation.lastPod] === podUid);
}

export interface ReclaimInput {
  readonly server: GameServer;
  readonly pod: Pod | undefined;
  readonly setUid: string;
  /** Whether the workload runs this id, or holds it. */
  readonly wanted: boolean;
  readonly replacesKilled: boolean;
}

export type ReclaimDecision =
  { readonly to: 'keep'; readonly metadataPatch?: MetadataPatch } | { readonly to: 'delete' | 'ignore' };

export function decideReclaim({ server, pod, setUid, wanted, replacesKilled }: ReclaimInput): ReclaimDecision {
  const owner = controllerOf(server);
  if (!pod && !owner) return { to: 'ignore' };
  if (!isCurrentServer(server, pod, setUid)) return { to: 'delete' };
  if (!pod) return !wanted || (replacesKilled && server.spec.opsState === 'Kill') ? { to: 'delete' } : { to: 'keep' };
  if (owner?.uid !== setUid) return { to: 'keep' };
  if (!wanted) return { to: 'keep', metadataPatch: retirementPatch(pod) };
  return isRetired(server) && presenceOf(pod) === 'running'
    ? { to: 'keep', metadataPatch: UNDO_RETIREMENT }
    : { to: 'keep' };
}
