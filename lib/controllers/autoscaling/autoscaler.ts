import { leavingNode, type DemandSink } from '../allocation';
import { DEMAND_ANNOTATION } from '../../api/allocation';
import type { Worlds } from '../../api/backup';
import { Nodes } from '../../api/kubernetes/resources';
import { IdSet } from '../../support/id-set';
import { Label } from '../../api/game-server/keys';
import { GameServers } from '../../api/game-server/schema';
import { GameServerSets } from '../../api/game-server-set/schema';
import { StatefulSets } from '../../api/stateful-set/schema';
import { setKeyOf } from '../../api/kubernetes/ownership';
import { protectionOf } from '../../api/protection';
import { keyOf } from '../../api/kubernetes/object';
import { autoscalingErrors } from '../../api/autoscaling/validation';
import { idListErrors } from '../../api/stateful-set/id-validation';
import { DEFAULT_SETTLE_SECONDS } from '../../api/autoscaling/schema';
import { isOnOffer } from '../allocation/policy/idle';
import { isBusy, isFinished, nextTurnMs, wantedSize } from './policy/buffer';
import { Settling } from './policy/settling';
import { idsOf } from '../game-server-set/policy/scaling';
import type { Manager } from '../../runtime/manager';
import type { Next } from '../../runtime/queue';
import { Demand } from './demand';

/** A burst of allocations within this time grows the set in one step. */
const GATHER_MS = 100;

/** Keeps each autoscaled set's buffer of idle servers, by writing its `replicas`. */
export function registerAutoscaler(manager: Manager, worlds: Worlds): DemandSink {
  const { kube, clock } = manager;
  const sets = manager.watch(GameServerSets);
  const workloads = manager.watch(StatefulSets);
  const servers = manager.watch(GameServers);
  const busy = servers.index((server) => (isBusy(server) ? setKeyOf(server) : undefined));
  const finished = servers.index((server) =>
    isFinished(server) && server.status?.currentState !== 'Deleting' ? setKeyOf(server) : undefined,
  );
  const leavingNodes = manager.watch(Nodes, { transform: leavingNode, optional: true });
  const idle = servers.index((server) => (isOnOffer(server) ? setKeyOf(server) : undefined));
  // Under protection the allocator skips idle servers on draining nodes, so they do not count towards the buffer.
  const strandedIn = (key: string): number =>
    leavingNodes.size === 0
      ? 0
      : idle.get(key).filter(({ metadata }) => leavingNodes.get(metadata.labels?.[Label.nodeName] ?? '')).length;
  // This state is lost on a restart, which only delays a scale-down.
  const memories = new Map<string, { uid: string; settling: Settling; activeAtMs: number }>();
  const demand = new Demand(clock);

  const reconcile = async (key: string): Promise<Next> => {
    const set = sets.get(key);
    const autoscaling = set?.spec.shardkit?.autoscaling;
    const current = set?.spec.replicas;
    if (!set || !autoscaling || set.metadata.deletionTimestamp) {
      memories.delete(key);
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
    if (memories.get(key)?.uid !== uid) memories.set(key, { uid, settling: new Settling(current), activeAtMs: nowMs });
    const memory = memories.get(key)!;
    const callers = demand.of(key);
    if (busy.count(key) + callers.count > 0) memory.activeAtMs = Infinity;
    else memory.activeAtMs = Math.min(memory.activeAtMs, nowMs);
    const sleepsAtMs = memory.activeAtMs + (autoscaling.sleepAfterSeconds ?? Infinity) * 1000;

    const workload = workloads.get(key)?.spec;
    const stopped = IdSet.of(set.spec.shardkit?.heldIds).union(worlds.held(key));
    const held = workload ? idsOf(workload).running.intersection(stopped).size : 0;
    const unusable = held + (protectionOf(set.spec) ? strandedIn(key) : 0);
    const load = { busy: busy.count(key), held: unusable, demand: callers.count, asleep: nowMs >= sleepsAtMs };
    const { replicas: wanted, max } = wantedSize(autoscaling, load, nowMs);
    const floor = memory.settling.floor(wanted, (autoscaling.settleSeconds ?? DEFAULT_SETTLE_SECONDS) * 1000, nowMs);
    const replicas = Math.max(wanted, Math.min(current, floor.size, max));
    if (replicas !== current) await kube.patchIfUnchanged(GameServerSets, set, { spec: { replicas } });

    // Lowering replicas is not enough: a set that removes one server and needs another keeps the same number.
    await Promise.all(
      finished.get(key).map((server) => kube.patchIfUnchanged(GameServers, server, { spec: { opsState: 'Kill' } })),
    );

    const turns = [floor.fallsAtMs, callers.fallsAtMs, sleepsAtMs, nextTurnMs(autoscaling, nowMs)];
    const nextMs = Math.min(...turns.filter((time) => time > nowMs));
    return nextMs < Infinity ? { on: 'timer', afterMs: nextMs - clock.now() } : { on: 'change' };
  };

  const queue = manager.control({ name: 'autoscaler', workers: 4, reconcile });
  const soon = (key: string | undefined): void => {
    if (key && sets.get(key)?.spec.shardkit?.autoscaling) queue.add(key, { delayMs: GATHER_MS });
  };
  sets.onChange((now, before) => {
    const key = keyOf((now ?? before)!.metadata);
    const [asked, earlier] = [now, before].map((set) => set?.metadata.annotations?.[DEMAND_ANNOTATION]);
    const isAsked = before && asked !== undefined && asked !== earlier;
    if (isAsked) demand.add(key)(false);
    if (isAsked || now?.metadata.generation !== before?.metadata.generation) queue.add(key);
  });
  worlds.onChange(soon);
  workloads.onChange(
    (now, before) => now?.metadata.generation === before?.metadata.generation || soon(keyOf((now ?? before)!.metadata)),
  );
  servers.onChange((now, before) => {
    const turned = [isBusy, isFinished, isOnOffer].some((is) => (!!now && is(now)) !== (!!before && is(before)));
    if (turned) soon(setKeyOf((now ?? before)!));
  });

  leavingNodes.onChange(
    (now, before) => now === before || sets.values().forEach(({ metadata }) => soon(keyOf(metadata))),
  );

  return (key) => {
    const withdraw = demand.add(key);
    soon(key);
    return (served) => {
      withdraw(served);
      soon(key);
    };
  };
}
