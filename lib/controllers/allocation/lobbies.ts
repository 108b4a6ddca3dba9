import { allocationOn, type AllocationRequest, liveAllocationOn, REQUEST_LABEL } from '../../api/allocation';
import { GameServers } from '../../api/game-server';
import { Label } from '../../api/game-server/keys';
import { isProtected, protectionOf } from '../../api/protection';
import { hasCode } from '../../runtime/kube/error';
import { KeyedMutex } from '../../support/keyed-mutex';
import type { AllocationCandidate, Server } from './cache';
import { joinWithKey, withJoin } from './policy/lobby';
import { answersRepeat } from './policy/record';
import { type AllocationContext, resumeAllocation } from './steps';

/** A request for seats, counters or lists. */
export interface PartyCall {
  readonly namespace: string;
  readonly request: AllocationRequest;
  readonly signal: Pick<AbortSignal, 'aborted'> | undefined;
  /** The digest of the request's key. */
  readonly label: string | undefined;
  /** The id of the join that this call would make. */
  readonly joinId: string;
}

export type AttemptResult = Server | 'none' | 'lost';

/** An allocation that has not reached its pod within this time was abandoned, and is waited for only as the last room. */
const SECURING_MS = 5000;

/** Puts parties on servers that are in use. Requests for one set take turns, so each sees what the last one left. */
export class Lobbies {
  private readonly setLocks = new KeyedMutex();
  /** The requests that are looking at an idle server, which the other locks' requests cannot see. */
  private readonly opening = new Set<PartyCall>();

  constructor(private readonly context: AllocationContext) {}

  /** `open` allocates a server that has no allocation: the one it is given, or else an idle one for that request. */
  attempt(
    call: PartyCall,
    { cacheMayLack }: { cacheMayLack: boolean },
    open: (request: AllocationRequest, candidate?: AllocationCandidate) => Promise<AttemptResult>,
  ): Promise<AttemptResult> {
    const { namespace, request, signal } = call;
    return this.setLocks.run(`${namespace}/${request.set ?? ''}`, async () => {
      const earlier = await this.resumeEarlier(call, cacheMayLack);
      if (earlier || signal?.aborted) return earlier ?? 'none';
      let isRoomComing = false;
      const isWorthWaitingFor = (lobby: AllocationCandidate): boolean => {
        isRoomComing = true;
        return this.isSecured(lobby) !== 'late';
      };
      for (const selector of request.selectors ?? [{}]) {
        const lobby = this.context.cache.bestLobby(namespace, request, selector, isWorthWaitingFor);
        if (lobby && liveAllocationOn(lobby.server))
          return this.isSecured(lobby) === 'yes' ? this.join(lobby, call) : 'lost';
        this.opening.add(call);
        const result = await open({ ...request, selectors: [selector] }, lobby).finally(() =>
          this.opening.delete(call),
        );
        if (result !== 'none') return result;
      }
      const overlaps = (other: PartyCall): boolean =>
        other.namespace === namespace && !(request.set && other.request.set);
      return isRoomComing || [...this.opening].some(overlaps) ? 'lost' : 'none';
    });
  }

  /** Until the pod is labelled, an update may take it and the allocation be rolled back. */
  private isSecured({ server, pod, set }: AllocationCandidate): 'yes' | 'soon' | 'late' {
    const record = liveAllocationOn(server);
    if (!record || !protectionOf(set.spec) || (isProtected(pod) && allocationOn(pod)?.id === record.id)) return 'yes';
    return this.context.clock.now() < Date.parse(record.time) + SECURING_MS ? 'soon' : 'late';
  }

  private async join(
    { server, set }: AllocationCandidate,
    { request, label, joinId }: PartyCall,
  ): Promise<AttemptResult> {
    const { kube, clock } = this.context;
    const join = { id: joinId, key: label, nowMs: clock.now(), isFirst: false };
    const { metadata, spec } = withJoin(set.spec, server, request, join);
    try {
      return await kube.replace(GameServers, { metadata, spec });
    } catch (error) {
      // The write may have succeeded and its response been lost.
      const live = await kube.get(GameServers, metadata);
      if (live && allocationOn(live)?.joins?.some(({ id }) => id === joinId)) return live;
      if (hasCode(error, 404, 409)) return 'lost';
      throw error;
    }
  }

  private async resumeEarlier(
    { namespace, request, label }: PartyCall,
    cacheMayLack: boolean,
  ): Promise<AttemptResult | undefined> {
    if (!label) return undefined;
    const { cache, kube } = this.context;
    const labelSelector = request.set ? `${REQUEST_LABEL},${Label.ownerSet}=${request.set}` : REQUEST_LABEL;
    const servers = cacheMayLack
      ? await kube.list(GameServers, { namespace, labelSelector })
      : await Promise.all(cache.withJoinKey(namespace, label).map(({ metadata }) => kube.get(GameServers, metadata)));
    for (const server of servers) {
      if (!server || !joinWithKey(server, label) || !answersRepeat(server, request)) continue;
      const state = await resumeAllocation(server, this.context, { mayBeUnsecured: cacheMayLack });
      if (state !== 'Ended') return state === 'Allocated' ? server : 'lost';
    }
    return undefined;
  }
}
