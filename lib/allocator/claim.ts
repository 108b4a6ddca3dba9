import { randomUUID } from 'node:crypto';
import type { Pod } from 'kubernetes-types/core/v1';
import { allocationOn, ALLOCATION_ID_ANNOTATION, type AllocationRequest } from '../api/allocation';
import { Pods } from '../api/core';
import { GameServers } from '../api/kinds/game-server';
import { setKeyOf } from '../api/ownership';
import { keyOf, type Stored } from '../api/resource';
import { canHost } from '../policy/allocation/idle';
import { claimOf, liveAllocationOn, releaseOf, type ServerPatch } from '../policy/allocation/record';
import { marked, merged } from '../policy/game/marks';
import { serverMarks } from '../policy/game/pod-marks';
import { protectionMarks } from '../policy/game/protection';
import type { Clock } from '../runtime/clock';
import type { Kube } from '../runtime/kube/client';
import { hasCode, KubeError } from '../runtime/kube/error';
import { untracked } from '../runtime/kube/field-tracking';
import type { Fleet, Offer, Server } from './fleet';

export interface ClaimContext {
  readonly fleet: Fleet;
  readonly kube: Kube;
  readonly clock: Clock;
}

const LONGEST_SHRINK_MS = 5000;
const MOST_TRIES = 10;

/** Sets a server to Allocated, unless someone has written it since it was offered. */
export async function claim(
  { server, set }: Offer,
  request: AllocationRequest,
  { kube, clock }: ClaimContext,
): Promise<Server | undefined> {
  const id = randomUUID();
  const patch = claimOf(server, request, { id, template: set.spec.gameServerTemplate?.metadata, nowMs: clock.now() });
  // Service qualities tell from managedFields whether an opsState is newer than their verdict.
  const tracking = set.spec.serviceQualities?.length ? undefined : untracked(server.metadata);
  try {
    // The API server takes a whole object for less than it takes to apply a patch. It keeps the status by itself.
    const metadata = { ...marked(server.metadata, patch.metadata ?? {}), ...tracking };
    return await kube.replace(GameServers, { metadata, spec: { ...server.spec, ...patch.spec } });
  } catch (error) {
    if (!(error instanceof KubeError) || hasCode(error, 400, 401, 403, 413, 422)) throw error;
    // The write may have gone through and its reply been lost. The conflict is then with ourselves.
    const live = await kube.get(GameServers, server.metadata);
    if (live && allocationOn(live)?.id === id) return live;
    if (hasCode(error, 404, 409)) return undefined;
    throw error;
  }
}

/** Makes sure that nothing chose the server for removal while it still looked idle. False if something did. */
export async function secure(server: Server, context: ClaimContext): Promise<boolean> {
  const { fleet, kube, clock } = context;
  const giveUpAtMs = clock.monotonic() + LONGEST_SHRINK_MS;
  while (fleet.isShrinking(server)) {
    if (clock.monotonic() > giveUpAtMs) return false;
    await clock.sleep(10);
  }
  const { shardkit, gameServerTemplate } = fleet.sets.get(setKeyOf(server) ?? '')?.spec ?? {};
  let pod: Stored<Pod> | undefined = fleet.pods.get(keyOf(server.metadata));
  if (!shardkit?.protection) return fleet.isKept(server) && canHost(pod, server);

  // The workload changes or deletes only the version of a pod that it has seen, and so does this write. Either this one
  // comes first and the pod is spared, or that one does and the pod is looked at again.
  const { protection } = shardkit;
  const template = gameServerTemplate?.metadata;
  for (let tries = 0; tries < MOST_TRIES && pod && canHost(pod, server); tries++) {
    const nowMs = clock.now();
    const marks = merged(
      serverMarks(server, pod.metadata, template, nowMs),
      protectionMarks({ protection, server, pod, nodeIsBeingEmptied: false, template, nowMs }),
      // Always a change, so that a write which was about to take the label off after the last match fails.
      { annotations: { [ALLOCATION_ID_ANNOTATION]: allocationOn(server)?.id ?? '' } },
    );
    try {
      await kube.replace(Pods, { ...pod, metadata: marked(pod.metadata, marks) });
      return fleet.isKept(server);
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
      pod = await kube.get(Pods, server.metadata);
    }
  }
  return false;
}

/** Writes to a server for as long as it is under one allocation. False if it no longer is. */
export async function amend(
  server: Server,
  id: string,
  patchOf: (server: Server) => ServerPatch,
  { kube }: ClaimContext,
): Promise<boolean> {
  let current: Server | undefined = server;
  for (let tries = 1; current && liveAllocationOn(current)?.id === id; tries++) {
    try {
      await kube.patchIfUnchanged(GameServers, current, patchOf(current));
      return true;
    } catch (error) {
      if (!hasCode(error, 404, 409) || tries === MOST_TRIES) throw error;
      current = await kube.get(GameServers, server.metadata);
    }
  }
  return false;
}

export function release(server: Server, context: ClaimContext): Promise<boolean> {
  const template = context.fleet.sets.get(setKeyOf(server) ?? '')?.spec.gameServerTemplate?.metadata;
  return amend(server, allocationOn(server)?.id ?? '', (current) => releaseOf(current, template), context);
}
