import type { Pod } from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { createHash } from 'node:crypto';
import { hasSdk } from '../../../api/agones-sdk/pod';
import {
  type Allocation,
  ALLOCATION_ANNOTATION,
  ALLOCATION_ID_ANNOTATION,
  allocationOn,
  type AllocationRecord,
  type AllocationRequest,
  liveAllocationOn,
  REQUEST_LABEL,
  withSyncPrefix,
} from '../../../api/allocation';
import { hasMatchEnded } from '../../../api/allocation/match';
import type { GameServer, GameServerSpec } from '../../../api/game-server';
import type { GameServerSetSpec } from '../../../api/game-server-set';
import { Label } from '../../../api/game-server/keys';
import { timestamp } from '../../../api/kubernetes/conditions';
import { mergePatches, type MetadataPatch, patchedMetadata } from '../../../api/kubernetes/metadata-patch';
import type { Stored } from '../../../api/kubernetes/object';
import { lobbyOf, storedLobby } from '../../../api/lobby';
import { firstAddress } from '../../../api/network/first-address';
import { sdkPortsOf } from '../../agones-sdk/policy/ports';
import { hasPlayers } from '../../protection/policy/occupancy';
import { addressesOf } from './idle';

// An allocation is stored only on its GameServer. One conditional write makes it, and one undoes it.

export interface ServerPatch {
  readonly metadata?: MetadataPatch;
  readonly spec?: Omit<GameServerSpec, 'shardkit'> & { readonly shardkit?: GameServerSpec['shardkit'] | null };
}

/** The server as a patch would leave it, except that `spec.shardkit` is replaced whole. */
export function patchedServer<S extends GameServer>(server: S, { metadata = {}, spec }: ServerPatch): S {
  const patched = { ...server.spec, ...spec };
  const shardkit = patched.shardkit && Object.values(patched.shardkit).some(Boolean) ? patched.shardkit : undefined;
  return { ...server, metadata: patchedMetadata(server.metadata ?? {}, metadata), spec: { ...patched, shardkit } };
}

/** Hashed, because a request key may be any text and a label value may not. */
export function requestLabelOf(key: string): string {
  return createHash('sha256').update(key).digest('hex').slice(0, 32);
}

export function allocatePatch(
  server: GameServer,
  request: AllocationRequest,
  {
    id,
    pod,
    host,
    template,
    nowMs,
  }: { id: string; pod?: string; host: string; template: ObjectMeta | undefined; nowMs: number },
): ServerPatch {
  const [labels, annotations] = [withSyncPrefix(request.labels), withSyncPrefix(request.annotations)];
  const { key, joinTimeoutSeconds } = request;
  const record: AllocationRecord = {
    id,
    // In milliseconds, because it orders an allocation and its retry.
    time: new Date(nowMs).toISOString(),
    expires: joinTimeoutSeconds === undefined ? undefined : timestamp(nowMs + joinTimeoutSeconds * 1000 + 999),
    pod,
    host,
    labels: request.labels && Object.keys(labels),
    annotations: request.annotations && Object.keys(annotations),
  };
  const own = {
    labels: { ...labels, [REQUEST_LABEL]: key === undefined ? null : requestLabelOf(key) },
    annotations: { ...annotations, [ALLOCATION_ANNOTATION]: JSON.stringify(record) },
  };
  return { metadata: mergePatches(clearAllocationMetadata(server, template), own), spec: { opsState: 'Allocated' } };
}

export function releasePatch(server: GameServer, template: ObjectMeta | undefined): ServerPatch {
  // If an operator has set the server to Maintaining meanwhile, keep that.
  const opsState = server.spec.opsState === 'Maintaining' ? 'Maintaining' : 'None';
  return { metadata: clearAllocationMetadata(server, template), spec: { opsState, ...lobbyResetOf(server) } };
}

/** Counters and lists end with their allocation, unless a game with the SDK keeps them. */
function lobbyResetOf({ spec: { shardkit } }: GameServer): ServerPatch['spec'] {
  return shardkit && !shardkit.sdk ? { shardkit: null } : undefined;
}

export function confirmPatch(record: AllocationRecord): ServerPatch {
  return recordPatch({ ...record, expires: undefined });
}

export function repeatPatch(record: AllocationRecord): ServerPatch {
  return recordPatch({ ...record, repeated: true });
}

export function recordPatch(record: AllocationRecord): ServerPatch {
  return { metadata: { annotations: { [ALLOCATION_ANNOTATION]: JSON.stringify(record) } } };
}

/**
 * Removes the labels and annotations that an allocation added. A key from the template gets the template's value back.
 */
export function clearAllocationMetadata(server: GameServer, template: ObjectMeta | undefined): MetadataPatch {
  const record = allocationOn(server);
  const restored = (part: 'labels' | 'annotations'): Record<string, string | null> =>
    Object.fromEntries((record?.[part] ?? []).map((key) => [key, template?.[part]?.[key] ?? null]));
  return {
    labels: { ...restored('labels'), [REQUEST_LABEL]: null },
    annotations: { ...restored('annotations'), [ALLOCATION_ANNOTATION]: null },
  };
}

/**
 * Whether a server with the request's key answers that request. The caller may have rights only on the set it names.
 */
export function answersRepeat(server: GameServer, { set }: AllocationRequest): boolean {
  return !!liveAllocationOn(server) && (set === undefined || server.metadata?.labels?.[Label.ownerSet] === set);
}

/**
 * Sorts the allocations of one request key: first the one that was returned to a repeated request, then the newest,
 * which is the one that ended the caller's retries.
 */
export function returnedAllocationFirst(a: GameServer, b: GameServer): number {
  const [first, second] = [allocationOn(a), allocationOn(b)];
  const byRepeat = Number(!!second?.repeated) - Number(!!first?.repeated);
  return byRepeat || Date.parse(second?.time ?? '') - Date.parse(first?.time ?? '') || 0;
}

/**
 * How far an earlier allocation got, given the server's current pod. A `complete` one may have been returned to its
 * caller, and an `unfinished` one has not. An `ended` one has lost its pod or its game, so it is over either way.
 */
export function allocationProgressOf(server: GameServer, pod: Pod | undefined): 'complete' | 'unfinished' | 'ended' {
  const record = allocationOn(server);
  const { uid, deletionTimestamp, annotations } = pod?.metadata ?? {};
  const host = record?.host ?? record?.pod;
  if (host && (!pod || uid !== host || deletionTimestamp || hasMatchEnded(pod))) return 'ended';
  if (record?.pod === undefined) return 'complete';
  return record.repeated || annotations?.[ALLOCATION_ID_ANNOTATION] === record.id ? 'complete' : 'unfinished';
}

export type ExpiryAction =
  { readonly patch: ServerPatch; readonly expired?: true } | { readonly atMs: number } | undefined;

/** The patch that a server with an allocation record needs now, or the time at which to check it again. */
export function expiryActionOf(
  server: GameServer,
  {
    template,
    countsPlayers,
    takenSeats,
    nowMs,
  }: { template: ObjectMeta | undefined; countsPlayers: boolean; takenSeats?: number | undefined; nowMs: number },
): ExpiryAction {
  const record = allocationOn(server);
  if (!record) return undefined;
  const { opsState = 'None' } = server.spec;
  if (opsState === 'None')
    return { patch: { metadata: clearAllocationMetadata(server, template), spec: lobbyResetOf(server) } };
  // A shared allocation ends when its last party does.
  if (record.expires === undefined || record.shared || opsState === 'Kill') return undefined;
  if (opsState !== 'Allocated' || hasPlayers(server, undefined) || takenSeats) return { patch: confirmPatch(record) };
  // A party that was sent to fill the match has its own time to arrive.
  if (record.joins) return undefined;
  if (nowMs < Date.parse(record.expires)) return { atMs: Date.parse(record.expires) };
  // An unknown player count does not mean that the server is empty.
  if (countsPlayers && server.status?.shardkit?.players?.count !== 0) return undefined;
  return { patch: releasePatch(server, template), expired: true };
}

/** A party's id is that of the allocation and that of its join, with a dot between. */
export function allocationOf(
  server: Stored<GameServer>,
  pod: Pod | undefined,
  spec: GameServerSetSpec | undefined,
  joinId?: string,
): Allocation {
  const { name, namespace = '', labels = {} } = server.metadata;
  const addresses = addressesOf(server, pod);
  const address = firstAddress(addresses);
  const id = [allocationOn(server)?.id, joinId].filter(Boolean).join('.');
  const ports = pod && hasSdk(pod) ? sdkPortsOf(pod, server) : undefined;
  const lobby = storedLobby(lobbyOf(spec?.shardkit, server.spec.shardkit));
  return {
    id,
    name,
    namespace,
    set: labels[Label.ownerSet] ?? '',
    node: pod?.spec?.nodeName,
    address,
    addresses,
    ports,
    ...lobby,
  };
}
