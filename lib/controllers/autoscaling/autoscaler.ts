import { DEMAND_ANNOTATION } from '../../api/allocation';
import { DEFAULT_SETTLE_SECONDS } from '../../api/autoscaling/schema';
import { autoscalingErrors } from '../../api/autoscaling/validation';
import type { SetBackupState } from '../../api/backup';
import { type GameServer, GameServers } from '../../api/game-server';
import { GameServerSets } from '../../api/game-server-set';
import { Label } from '../../api/game-server/keys';
import { keyOf, type KubeObject } from '../../api/kubernetes/object';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { Nodes } from '../../api/kubernetes/resources';
import { hasSeats } from '../../api/lobby';
import { protectionOf } from '../../api/protection';
import { StatefulSets } from '../../api/stateful-set';
import { idListErrors } from '../../api/stateful-set/id-validation';
import { changed, type Predicate } from '../../runtime/builder';
import type { Clock } from '../../runtime/clock';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { IdSet } from '../../support/id-set';
import { type DemandSink, keepDrainingNode } from '../allocation';
import { isAllocatable } from '../allocation/policy/idle';
import { freeSeatsOf, isOpenLobby } from '../allocation/policy/lobby';
import { idsOf } from '../game-server-set/policy/scaling';
import { isBusy, isFinished, nextScheduleChangeMs, seatLoadOf, StabilizationWindow, wantedSize } from './policy/buffer';

/** A burst of allocations within this time grows the set in one step. */
const DEBOUNCE_MS = 100;
/** Refused callers are expected to retry. Together they count as one caller for this long. */
const REMEMBERED_MS = 10_000;

/** Counts, for each set, the callers that found no idle server. */
class DemandTracker {
  private readonly sets = new Map<string, { waiting: number; parties: number; seats: number; refusedAtMs: number }>();

  constructor(private readonly clock: Clock) {}

  /** Counts a waiting caller until the returned function is called. */
  add(key: string, seats = 0): (served: boolean) => void {
    const callers = this.sets.get(key) ?? { waiting: 0, parties: 0, seats: 0, refusedAtMs: -Infinity };
    this.sets.set(key, callers);
    callers[seats ? 'parties' : 'waiting']++;
    callers.seats += seats;
    return (served) => {
      callers[seats ? 'parties' : 'waiting']--;
      callers.seats -= seats;
      if (!served) callers.refusedAtMs = this.clock.now();
    };
  }

  /** The servers that the callers need. Parties share one, and none needs two. */
  of(key: string, seatsPerServer = Infinity): { count: number; fallsAtMs: number } {
    const { waiting = 0, parties = 0, seats = 0, refusedAtMs = -Infinity } = this.sets.get(key) ?? {};
    const fallsAtMs = refusedAtMs + REMEMBERED_MS;
    return {
      count: Math.max(
        waiting + Math.min(parties, Math.ceil(seats / seatsPerServer) || 1),
        Number(this.clock.now() < fallsAtMs),
      ),
      fallsAtMs,
    };
  }

  forget(key: string): void {
    this.sets.delete(key);
  }
}

/** Passes when a caller outside the manager has changed a set's demand annotation. */
const isDemandSignalled: Predicate<KubeObject> = (now, before) => {
  const [signal, earlier] = [now, before].map((set) => set?.metadata?.annotations?.[DEMAND_ANNOTATION]);
  return !!before && signal !== undefined && signal !== earlier;
};

/** Keeps each autoscaled set's buffer of idle servers, by writing its `replicas`. */
export function registerAutoscaler(manager: Manager, backups: SetBackupState): DemandSink {
  const { kube, clock } = manager;
  const sets = manager.watch(GameServerSets);
  const workloads = manager.watch(StatefulSets);
  const servers = manager.watch(GameServers);
  const busy = servers.index((server) => (isBusy(server) ? setKeyOf(server) : undefined));
  const finished = servers.index((server) =>
    isFinished(server) && server.status?.currentState !== 'Deleting' ? setKeyOf(server) : undefined,
  );
  const drainingNodes = manager.watch(Nodes, { transform: keepDrainingNode, optional: true });
  const idle = servers.index((server) => (isAllocatable(server) ? setKeyOf(server) : undefined));
  // Under protection the allocator skips idle servers on draining nodes, so they do not count towards the buffer.
  const idleOnDrainingNodes = (key: string): number =>
    drainingNodes.size === 0
      ? 0
      : idle.get(key).filter(({ metadata }) => drainingNodes.get(metadata.labels?.[Label.nodeName] ?? '')).length;
  // This state is lost on a restart, which only delays a scale-down.
  const scalingStates = new Map<string, { uid: string; stabilization: StabilizationWindow; activeAtMs: number }>();
  const demand = new DemandTracker(clock);

  const reconcile = async (key: string): Promise<Next> => {
    const set = sets.get(key);
    const autoscaling = set?.spec.shardkit?.autoscaling;
    const current = set?.spec.replicas;
    if (!set || !autoscaling || set.metadata.deletionTimestamp) {
      scalingStates.delete(key);
      demand.forget(key);
      return { on: 'change' };
    }
    // The GameServerSet controller defaults replicas, and reports validation errors.
    if (
      current === undefined ||
      [...autoscalingErrors(autoscaling), ...idListErrors(set.spec.shardkit?.heldIds)].length > 0
    )
      return { on: 'change' };

    const nowMs = clock.now();
    const { uid } = set.metadata;
    const known = scalingStates.get(key);
    const state =
      known?.uid === uid ? known : { uid, stabilization: new StabilizationWindow(current), activeAtMs: nowMs };
    scalingStates.set(key, state);
    const seats = hasSeats(set.spec.shardkit) ? seatLoadOf(set.spec, busy.get(key), idle.get(key)) : undefined;
    const callers = demand.of(key, seats?.perServer);
    if (busy.count(key) + callers.count > 0) state.activeAtMs = Infinity;
    else state.activeAtMs = Math.min(state.activeAtMs, nowMs);
    const sleepsAtMs = state.activeAtMs + (autoscaling.sleepAfterSeconds ?? Infinity) * 1000;

    const workload = workloads.get(key)?.spec;
    const stopped = IdSet.of(set.spec.shardkit?.heldIds).union(backups.held(key));
    const held = workload ? idsOf(workload).running.intersection(stopped).size : 0;
    const unusable = held + (protectionOf(set.spec) ? idleOnDrainingNodes(key) : 0);
    const load = { busy: busy.count(key), held: unusable, demand: callers.count, asleep: nowMs >= sleepsAtMs, seats };
    const { replicas: wanted, max } = wantedSize(autoscaling, load, nowMs);
    const floor = state.stabilization.floor(
      wanted,
      (autoscaling.settleSeconds ?? DEFAULT_SETTLE_SECONDS) * 1000,
      nowMs,
    );
    const replicas = Math.max(wanted, Math.min(current, floor.size, max));
    if (replicas !== current) await kube.patchIfUnchanged(GameServerSets, set, { spec: { replicas } });

    // Lowering replicas is not enough: a set that removes one server and needs another keeps the same number.
    await Promise.all(
      finished.get(key).map((server) => kube.patchIfUnchanged(GameServers, server, { spec: { opsState: 'Kill' } })),
    );

    const deadlinesMs = [floor.fallsAtMs, callers.fallsAtMs, sleepsAtMs, nextScheduleChangeMs(autoscaling, nowMs)];
    const nextMs = Math.min(...deadlinesMs.filter((time) => time > nowMs));
    return nextMs < Infinity ? { on: 'timer', afterMs: nextMs - clock.now() } : { on: 'change' };
  };

  sets.onChange((now, before, key) => {
    if (isDemandSignalled(now, before)) demand.add(key)(false);
  });

  const ifAutoscaled = (key: string | undefined): string | undefined =>
    key && sets.get(key)?.spec.shardkit?.autoscaling ? key : undefined;
  const specChanged = changed<KubeObject>(({ metadata }) => metadata?.generation);
  const seatsChanged: Predicate<GameServer> = (now, before) => {
    const { spec } = sets.get(setKeyOf(now ?? {}) ?? '') ?? {};
    if (!now || !before || !spec?.shardkit?.autoscaling || !hasSeats(spec.shardkit)) return false;
    return freeSeatsOf(spec, now) !== freeSeatsOf(spec, before) || isOpenLobby(now) !== isOpenLobby(before);
  };
  const delayMs = DEBOUNCE_MS;
  const queue = manager
    .control({ name: 'autoscaler', workers: 4, reconcile })
    .for(sets, { when: (now, before) => isDemandSignalled(now, before) || specChanged(now, before) })
    .watchesKeys(backups, ifAutoscaled, { delayMs })
    .watches(workloads, (_, key) => ifAutoscaled(key), { when: specChanged, delayMs })
    .watches(servers, (server) => ifAutoscaled(setKeyOf(server)), {
      when: (now, before) =>
        [isBusy, isFinished, isAllocatable].some((is) => (!!now && is(now)) !== (!!before && is(before))),
      delayMs,
    })
    .watches(servers, (server) => ifAutoscaled(setKeyOf(server)), { when: seatsChanged, delayMs })
    .watches(drainingNodes, () => sets.values().map(({ metadata }) => ifAutoscaled(keyOf(metadata))), {
      when: (now, before) => now !== before,
      delayMs,
    });

  return (key, seats) => {
    const enqueue = (): void => {
      if (ifAutoscaled(key)) queue.add(key, { delayMs });
    };
    const withdraw = demand.add(key, seats);
    enqueue();
    return (served) => {
      withdraw(served);
      enqueue();
    };
  };
}
