// What ties an allocation to its game's process, and what is done when that ends.
import type { Pod } from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { ALLOCATION_ANNOTATION, allocationOn, liveAllocationOn, REQUEST_LABEL } from '../../../api/allocation';
import { Annotation, Label } from '../../../api/game-server/keys';
import type { GameServer } from '../../../api/game-server/schema';
import type { GameServerSetSpec } from '../../../api/game-server-set/schema';
import {
  hasFinished,
  hasGate,
  hasMatchEnded,
  lastExitOf,
  MATCH_ANNOTATION,
  matchOn,
  RESTART_GATE,
} from '../../../api/allocation/match';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';
import { controllerOf } from '../../../api/kubernetes/ownership';
import { gameStatusOf } from '../../../api/kubernetes/pods';
import { isProtected } from '../../../api/protection';
import type { Stored } from '../../../api/kubernetes/object';
import { patchedMetadata } from '../../../api/kubernetes/metadata-patch';
import type { News } from '../../game-server/policy/server-events';
import { stateOf } from '../../game-server/policy/state';
import { erasure, releaseOf, rewritten, type ServerPatch } from './record';

export interface Hosting {
  readonly spec: GameServerSetSpec;
  readonly server: GameServer;
  readonly pod: Stored<Pod> | undefined;
  readonly onTrial?: boolean;
}

/** Whether the server says something that must outlast the end of its match. */
export function hasOwnSettings({ spec }: GameServer): boolean {
  return !!spec.containers?.length || !!spec.networkDisabled || spec.opsState === 'WaitToBeDeleted';
}

/** Takes an allocation off its server. One that the game has marked as finished stays so. */
export function endOf(server: GameServer, template: ObjectMeta | undefined): ServerPatch {
  return liveAllocationOn(server) ? releaseOf(server, template) : { metadata: erasure(server, template) };
}

/** A server as its next pod is to find it: without an allocation that ran in an earlier one. */
export function afterLastPod(server: GameServer): GameServer {
  if (!allocationOn(server)?.host) return server;
  const { metadata = {}, spec } = endOf(server, undefined);
  return { metadata: patchedMetadata(server.metadata ?? {}, metadata), spec: { ...server.spec, ...spec } };
}

/** Whether the server's allocation is of a game that no longer runs. */
export function isOrphaned({ server, pod }: Omit<Hosting, 'spec'>): boolean {
  const host = allocationOn(server)?.host;
  return !!host && server.spec.opsState !== 'Kill' && (host !== pod?.metadata.uid || hasMatchEnded(pod));
}

/**
 * The record for a server that a script has marked Allocated, and the pod for a record that names none. A plain
 * OpenKruiseGame set is left to its scripts, and a persistent world stays Allocated whatever becomes of its process.
 */
export function bindingOf({ spec, server, pod }: Hosting, id: string, nowMs: number): ServerPatch | undefined {
  const { protection, players, autoscaling } = spec.shardkit ?? {};
  const known = liveAllocationOn(server);
  const isMarked =
    server.spec.opsState === 'Allocated' && !!(players ?? autoscaling ?? (protection && protection.enabled !== false));
  if (known?.host || !(known ?? isMarked) || !pod || pod.metadata.deletionTimestamp || hasMatchEnded(pod))
    return undefined;
  if (!gameStatusOf(pod, spec.shardkit?.players)?.state?.running) return undefined;
  const record = known ?? { id, time: new Date(nowMs).toISOString(), scripted: true };
  const isPersistent = pod.spec?.volumes?.some(({ persistentVolumeClaim, nfs, csi, hostPath }) => {
    // In a set that scales for matches, the others hold logs and assets.
    const source = persistentVolumeClaim ?? (autoscaling ? undefined : (nfs ?? csi ?? hostPath));
    return source && !('readOnly' in source && source.readOnly);
  });
  if (record.scripted && isPersistent) return known ? undefined : rewritten(record);
  return rewritten({ ...record, host: pod.metadata.uid });
}

/** Binds a pod to its server's match, and keeps a copy of the allocation on it, in case the server is deleted. */
export function matchMarks(hosting: Hosting & { pod: Stored<Pod> }): MetadataPatch {
  const { server, pod } = hosting;
  const record = server.spec.opsState === 'None' ? undefined : allocationOn(server);
  const request = record && server.metadata?.labels?.[REQUEST_LABEL];
  const copy = { [ALLOCATION_ANNOTATION]: record ? JSON.stringify(record) : null, [REQUEST_LABEL]: request ?? null };
  const match = matchStateOf(hosting, record?.host === pod.metadata.uid) ?? null;
  const gate = hasGate(pod) && { [RESTART_GATE.annotation]: !match || match === 'Released' ? RESTART_GATE.open : null };
  return { annotations: { ...copy, ...gate, [MATCH_ANNOTATION]: match } };
}

function matchStateOf(
  { spec, server, pod, onTrial }: Hosting & { pod: Stored<Pod> },
  isHost: boolean,
): string | undefined {
  const before = matchOn(pod);
  const { opsState } = server.spec;
  // The set removes a killed pod, and must not take a new one for it.
  if (before === 'Ended' || opsState === 'Kill') return before;
  // The pod stays where its server would go with it, and take along what an operator has set.
  const mayReplace = controllerOf(server)?.kind !== 'Pod' || !(hasOwnSettings(server) || opsState === 'Maintaining');
  const game = gameStatusOf(pod, spec.shardkit?.players);
  // A rollout must see the crash of a build that it is trying.
  const isEvidence = onTrial && !hasFinished(pod, before) && !!lastExitOf(game)?.exitCode;
  if (hasMatchEnded(pod)) return mayReplace && !isEvidence ? 'Ended' : 'Released';
  if (isHost)
    return before && before !== 'Released'
      ? before
      : game?.state?.running && !hasFinished(pod, game.containerID)
        ? game.containerID
        : before;
  // The kubelet restarts a container at once only the first time.
  const wouldBackOff = !game?.state?.running && !!game?.restartCount && lastExitOf(game)?.exitCode === 0;
  return before && (wouldBackOff && mayReplace && stateOf(pod) === 'NotReady' ? 'Ended' : 'Released');
}

/** What a server that is made again for an occupied pod starts with. */
export function survivalOf(pod: Pod): ServerPatch | undefined {
  const { labels = {}, annotations = {} } = pod.metadata ?? {};
  const opsState = labels[Label.opsState];
  if (opsState !== 'Allocated' && !annotations[ALLOCATION_ANNOTATION] && !isProtected(pod)) return undefined;
  const pinned = pod.spec?.containers.filter(({ name }) =>
    annotations[Annotation.pinnedImages]?.split(',').includes(name),
  );
  const containers = pinned?.length ? pinned.map(({ name, image }) => ({ name, image })) : undefined;
  const synced = (part: string, from: Record<string, string>): Record<string, string | null> =>
    Object.fromEntries(
      Object.entries(from).filter(([key]) => annotations[Annotation.syncedKeys]?.split(',').includes(`${part}:${key}`)),
    );
  return {
    metadata: {
      labels: { ...synced('labels', labels), [REQUEST_LABEL]: annotations[REQUEST_LABEL] ?? null },
      annotations: {
        ...synced('annotations', annotations),
        [ALLOCATION_ANNOTATION]: annotations[ALLOCATION_ANNOTATION] ?? null,
      },
    },
    spec: { opsState, containers },
  };
}

/** The pod's log goes with it, so the event says all that is known of a crash. */
export function endNews({ spec, server, pod }: Hosting): News {
  const isHost = pod && pod.metadata.uid === allocationOn(server)?.host;
  const game = isHost ? gameStatusOf(pod, spec.shardkit?.players) : undefined;
  const exit = isHost && hasFinished(pod, game?.containerID) ? { exitCode: 0, reason: 'Completed' } : lastExitOf(game);
  if (!exit)
    return {
      type: 'normal',
      reason: 'MatchEnded',
      message: 'the pod of its match has gone, so the allocation is over',
    };
  const how = [`the game exited with code ${exit.exitCode} (${exit.reason}), so the allocation is over`, exit.message];
  const message = how.filter(Boolean).join(': ').slice(0, 1000);
  return exit.exitCode === 0
    ? { type: 'normal', reason: 'MatchEnded', message }
    : { type: 'warning', reason: 'GameCrashed', message };
}
