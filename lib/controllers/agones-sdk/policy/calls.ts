// What the calls of a game, and the passing of time, do to its GameServer.
import { applyDataCall, CallError } from '../../../api/agones-sdk/data-calls';
import { callerAt, gameStartOf, readyTimeOf, sdkStateOf } from '../../../api/agones-sdk/pod';
import {
  type Batch,
  type BatchResult,
  type DataCall,
  isDataCall,
  SDK_PREFIX,
  type SentCall,
  type StateCall,
} from '../../../api/agones-sdk/protocol';
import type { SdkState } from '../../../api/agones-sdk/schema';
import { ALLOCATION_ANNOTATION, liveAllocationOn, REQUEST_LABEL } from '../../../api/allocation';
import { INT32_MAX } from '../../../api/schema/fields';
import { lobbyOf, storedLobby } from '../../../api/lobby';
import { sameJson } from '../../../support/equality';
import { promisedSeatsOf, takenSeatsOf } from '../../allocation/policy/lobby';
import { confirmPatch, patchedServer, recordPatch, releasePatch } from '../../allocation/policy/record';
import { allocationSeenAs, lastAllocatedOf, type SdkGame } from './view';

type Server = SdkGame['server'];

export interface CallContext {
  readonly nowMs: number;
  /** For an allocation that the game makes. */
  readonly id: string;
}

/** The server after a batch. It is the same object if nothing changed. Calls that were applied before are skipped. */
export function withCalls(
  game: SdkGame,
  { session, calls }: Batch,
  context: CallContext,
): Pick<BatchResult, 'refused'> & { server: Server } {
  const before = sdkStateOf(game.server, game.pod);
  const applied = before?.session === session ? (before.sequence ?? 0) : 0;
  const refused: BatchResult['refused'][number][] = [];
  let server = withoutEarlierGame(game);
  // A game that has called Shutdown expects a new pod, even if the kubelet has restarted it meanwhile.
  const isDue = (call: SentCall): boolean =>
    call.sequence > applied && (call.call === 'Shutdown' || callerAt(call.time, game.pod) !== 'earlier');
  for (const call of calls.filter(isDue)) {
    try {
      server = isDataCall(call)
        ? withDataCall({ ...game, server }, call)
        : withStateCall({ ...game, server }, call, context);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      refused.push({ sequence: call.sequence, message: error.message });
    }
  }
  if (sameJson(server, game.server)) return { server: game.server, refused };
  return {
    server: withState({ ...game, server }, { session, sequence: calls.at(-1)?.sequence, time: calls.at(-1)?.time }),
    refused,
  };
}

/** The server once a reservation has run out, or the parties that delayed a return to Ready have timed out. */
export function settledServer(game: SdkGame, nowMs: number): Server {
  const current = { ...game, server: withoutEarlierGame(game) };
  const { server, pod, spec } = current;
  const state = sdkStateOf(server, pod);
  // The running game may be waiting for a call that cannot be told from its predecessor's to take effect.
  if (state?.readyTime && !state.ended && gameStartOf(pod) && callerAt(state.readyTime, pod) === 'unknown')
    return withState(current, { ended: 'Restarted' });
  if (state && !state.ended && server.spec.opsState === 'Reserved') {
    const isOver = !readyTimeOf(server, pod) || nowMs >= Date.parse(state.reservedUntil ?? '');
    return isOver ? returnedToReady(current) : server;
  }
  if (state?.readyAfter === undefined) return server;
  if (state.readyAfter !== allocationSeenAs(server)) return withState(current, { readyAfter: undefined });
  return promisedSeatsOf(spec, server) > 0 ? server : returnedToReady(current);
}

/** The first call also stores the set's counters and lists, so that a game keeps those that it started with. */
function withState({ server, pod, spec }: SdkGame, changes: Partial<SdkState>): Server {
  const sdk = { ...sdkStateOf(server, pod), pod: pod.metadata.uid, ...changes };
  return {
    ...server,
    spec: { ...server.spec, shardkit: { ...storedLobby(lobbyOf(spec.shardkit, server.spec.shardkit)), sdk } },
  };
}

/** A server passes nothing on from one run of its game to the next, in the same pod or in another. */
function withoutEarlierGame({ server, pod, spec }: SdkGame): Server {
  const earlier = server.spec.shardkit?.sdk;
  const isRestarted = !earlier?.ended && callerAt(earlier?.time ?? '', pod) === 'earlier';
  if (!earlier || (sdkStateOf(server, pod) && !isRestarted)) return server;
  const cleared = (part: 'labels' | 'annotations'): Record<string, string | null> =>
    Object.fromEntries(
      Object.keys(server.metadata[part] ?? {})
        .filter((key) => key.startsWith(SDK_PREFIX) || earlier.keptKeys?.includes(key))
        .map((key) => [key, spec.gameServerTemplate?.metadata?.[part]?.[key] ?? null]),
    );
  return patchedServer(server, {
    metadata: { labels: cleared('labels'), annotations: cleared('annotations') },
    spec: { shardkit: null, ...(server.spec.opsState === 'Reserved' && { opsState: 'None' }) },
  });
}

function withDataCall(game: SdkGame, call: DataCall): Server {
  const { server, spec } = game;
  const { labels = {}, annotations = {} } = server.metadata;
  const before = { labels, annotations, ...lobbyOf(spec.shardkit, server.spec.shardkit) };
  const after = applyDataCall(before, call);
  if (sameJson(after, before)) return server;
  const changed = patchedServer(server, {
    metadata: after,
    spec: { shardkit: { ...server.spec.shardkit, ...storedLobby(after) } },
  });
  // A party has arrived after all, so the game is no longer empty.
  const hasArrivals = (takenSeatsOf(spec, changed) ?? 0) > (takenSeatsOf(spec, server) ?? 0);
  return withState({ ...game, server: changed }, hasArrivals ? { readyAfter: undefined } : {});
}

function withStateCall(game: SdkGame, call: StateCall & { time: string }, { nowMs, id }: CallContext): Server {
  const { server, pod, spec } = game;
  if (sdkStateOf(server, pod)?.ended || pod.metadata.deletionTimestamp || server.spec.opsState === 'Kill')
    return server;
  if (call.call === 'Shutdown') return withState(game, { ended: 'Shutdown' });
  if (call.call === 'Unhealthy')
    return call.gameStart === gameStartOf(pod) && server.spec.opsState !== 'Maintaining'
      ? withState(game, { ended: 'Unhealthy' })
      : server;

  const ready = {
    ...game,
    server: withState(game, { readyTime: call.time, reservedUntil: undefined, readyAfter: undefined }),
  };
  if (call.call === 'Allocate') return allocatedByGame(ready, { nowMs, id });
  const allocation = allocationSeenAs(server);
  // The game has not heard of this allocation, so its call is about an earlier one.
  if (allocation && allocation !== call.seen) return ready.server;
  if (promisedSeatsOf(spec, server) > 0) return withState(ready, { readyAfter: allocation });
  const idle = returnedToReady(ready);
  if (call.call === 'Ready' || idle.spec.opsState !== 'None') return idle;
  const untilMs = nowMs + Math.min(call.seconds, INT32_MAX) * 1000;
  return withState(
    { ...game, server: patchedServer(idle, { spec: { opsState: 'Reserved' } }) },
    { reservedUntil: call.seconds > 0 ? new Date(untilMs).toISOString() : undefined },
  );
}

/** Unlike a matchmaker's release, it keeps the labels, annotations, counters and lists. An operator's opsState stays. */
function returnedToReady(game: SdkGame): Server {
  const { server, pod } = game;
  const record = liveAllocationOn(server);
  if (!record && !['Allocated', 'Reserved'].includes(server.spec.opsState ?? '')) return server;
  const kept = [sdkStateOf(server, pod)?.keptKeys, record?.labels, record?.annotations].flatMap((keys) => keys ?? []);
  const noted = withState(game, {
    lastAllocated: lastAllocatedOf(server, pod),
    keptKeys: kept.length > 0 ? [...new Set(kept)] : undefined,
    reservedUntil: undefined,
    readyAfter: undefined,
  });
  return patchedServer(noted, {
    metadata: { labels: { [REQUEST_LABEL]: null }, annotations: { [ALLOCATION_ANNOTATION]: null } },
    spec: releasePatch(noted, undefined).spec,
  });
}

function allocatedByGame(game: SdkGame, { nowMs, id }: CallContext): Server {
  const { server, pod } = game;
  const time = new Date(nowMs).toISOString();
  const record = liveAllocationOn(server);
  const patch = record
    ? confirmPatch(record)
    : recordPatch({ id, time, host: pod.metadata.uid, shared: true, byGame: true });
  const opsState = server.spec.opsState === 'Maintaining' ? 'Maintaining' : 'Allocated';
  return patchedServer(withState(game, { lastAllocated: time }), { ...patch, spec: { opsState } });
}
