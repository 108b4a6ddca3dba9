// Binds an allocation to its game's process, and decides what happens when that process ends.
import type { Pod } from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { sdkStateOf } from '../../../api/agones-sdk/pod';
import { ALLOCATION_ANNOTATION, allocationOn, liveAllocationOn, REQUEST_LABEL } from '../../../api/allocation';
import {
  hasFinished,
  hasMatchEnded,
  hasRestartGate,
  lastExitOf,
  MATCH_ANNOTATION,
  matchOn,
  RESTART_GATE,
} from '../../../api/allocation/match';
import type { GameServer, GameServerSpec } from '../../../api/game-server';
import type { GameServerSetSpec } from '../../../api/game-server-set';
import { Annotation, Label } from '../../../api/game-server/keys';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';
import type { Stored } from '../../../api/kubernetes/object';
import { controllerOf } from '../../../api/kubernetes/ownership';
import { gameStatusOf } from '../../../api/kubernetes/pods';
import { isProtected } from '../../../api/protection';
import type { ServerEvent } from '../../game-server/policy/server-events';
import { stateOf } from '../../game-server/policy/state';
import { clearAllocationMetadata, patchedServer, recordPatch, releasePatch, type ServerPatch } from './record';

export interface MatchContext {
  readonly spec: GameServerSetSpec;
  readonly server: GameServer;
  readonly pod: Stored<Pod> | undefined;
  readonly onTrial?: boolean;
}

/** Whether the server's spec has settings that must outlast its match. */
export function hasOwnSettings({ spec }: GameServer): boolean {
  return !!spec.containers?.length || !!spec.networkDisabled || spec.opsState === 'WaitToBeDeleted';
}

/** The patch that removes an allocation from its server. An opsState of Kill or WaitToBeDeleted is kept. */
export function endAllocationPatch(server: GameServer, template: ObjectMeta | undefined): ServerPatch {
  return liveAllocationOn(server)
    ? releasePatch(server, template)
    : { metadata: clearAllocationMetadata(server, template) };
}

/** The server as its next pod should see it: without an allocation that was bound to an earlier pod. */
export function withoutBoundAllocation(server: GameServer): GameServer {
  if (!allocationOn(server)?.host) return server;
  return patchedServer(server, endAllocationPatch(server, undefined));
}

/** Whether the game process that the server's allocation is bound to has ended. */
export function hasOrphanedAllocation({ server, pod }: Omit<MatchContext, 'spec'>): boolean {
  const host = allocationOn(server)?.host;
  return !!host && server.spec.opsState !== 'Kill' && (host !== pod?.metadata.uid || hasMatchEnded(pod));
}

/**
 * The patch that adds a record to a server that a script set to Allocated, or binds a record without a host to the
 * running pod. A plain OpenKruiseGame set is left to its scripts. A scripted allocation of a persistent world is not
 * bound, so that it stays Allocated when its process ends.
 */
export function bindAllocationPatch(
  { spec, server, pod }: MatchContext,
  id: string,
  nowMs: number,
): ServerPatch | undefined {
  const { protection, players, autoscaling, agonesSdk } = spec.shardkit ?? {};
  const known = liveAllocationOn(server);
  const isMarked =
    server.spec.opsState === 'Allocated' &&
    !!(players ?? autoscaling ?? agonesSdk ?? (protection && protection.enabled !== false));
  if (known?.host || !(known ?? isMarked) || !pod || pod.metadata.deletionTimestamp || hasMatchEnded(pod))
    return undefined;
  if (!gameStatusOf(pod, spec.shardkit?.players)?.state?.running) return undefined;
  const record = known ?? { id, time: new Date(nowMs).toISOString(), scripted: true };
  const isPersistent = pod.spec?.volumes?.some(({ persistentVolumeClaim, nfs, csi, hostPath }) => {
    // In an autoscaled set, volumes other than claims are taken to hold logs and assets, not a world.
    const source = persistentVolumeClaim ?? (autoscaling ? undefined : (nfs ?? csi ?? hostPath));
    return source && !('readOnly' in source && source.readOnly);
  });
  if (record.scripted && isPersistent) return known ? undefined : recordPatch(record);
  return recordPatch({ ...record, host: pod.metadata.uid });
}

/** Binds a pod to its server's match, and keeps a copy of the allocation on it, in case the server is deleted. */
export function matchMetadataPatch(context: MatchContext & { pod: Stored<Pod> }): MetadataPatch {
  const { server, pod } = context;
  const record = server.spec.opsState === 'None' ? undefined : allocationOn(server);
  const request = record && server.metadata?.labels?.[REQUEST_LABEL];
  const copy = { [ALLOCATION_ANNOTATION]: record ? JSON.stringify(record) : null, [REQUEST_LABEL]: request ?? null };
  const match = matchStateOf(context, record?.host === pod.metadata.uid) ?? null;
  const gate = hasRestartGate(pod) && {
    [RESTART_GATE.annotation]: !match || match === 'Released' ? RESTART_GATE.open : null,
  };
  return { annotations: { ...copy, ...gate, [MATCH_ANNOTATION]: match } };
}

function matchStateOf(
  { spec, server, pod, onTrial }: MatchContext & { pod: Stored<Pod> },
  isHost: boolean,
): string | undefined {
  const before = matchOn(pod);
  const { opsState } = server.spec;
  // The set deletes a killed server's pod. If the pod were replaced here, the set could delete the new one instead.
  if (before === 'Ended' || opsState === 'Kill') return before;
  // Keep the pod if deleting it would also delete its GameServer, and with it an operator's settings.
  const mayReplace = controllerOf(server)?.kind !== 'Pod' || !(hasOwnSettings(server) || opsState === 'Maintaining');
  if (mayReplace && sdkStateOf(server, pod)?.ended) return 'Ended';
  const game = gameStatusOf(pod, spec.shardkit?.players);
  // Keep a crashed pod of a revision on trial, so that the rollout sees the crash.
  const isTrialCrash = onTrial && !hasFinished(pod, before) && !!lastExitOf(game)?.exitCode;
  if (hasMatchEnded(pod)) return mayReplace && !isTrialCrash ? 'Ended' : 'Released';
  if (isHost)
    return before && before !== 'Released'
      ? before
      : game?.state?.running && !hasFinished(pod, game.containerID)
        ? game.containerID
        : before;
  // The kubelet restarts a container at once only the first time. After that, a new pod is quicker than its back-off.
  const wouldBackOff = !game?.state?.running && !!game?.restartCount && lastExitOf(game)?.exitCode === 0;
  return before && (wouldBackOff && mayReplace && stateOf(pod) === 'NotReady' ? 'Ended' : 'Released');
}

/** The initial metadata and spec of a GameServer that is recreated for an occupied pod, taken from that pod. */
export function recreatedServerPatch(pod: Pod): (ServerPatch & { spec: GameServerSpec }) | undefined {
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

/** The event for the end of a match. The pod's log is deleted with the pod, so the event has the details of a crash. */
export function matchEndEvent({ spec, server, pod }: MatchContext): ServerEvent {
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
