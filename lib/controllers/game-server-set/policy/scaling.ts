import { IdSet } from '../../../support/id-set';
import type { GameServerSetSpec } from '../../../api/game-server-set/schema';
import type { StatefulSetSpec } from '../../../api/stateful-set/schema';
import { initialSize } from '../../autoscaling/policy/buffer';
import { byRemovalOrder, type Member } from './removal-order';

/** The ids that a workload runs, and those that it skips. */
export interface Ids {
  readonly running: IdSet;
  readonly skipped: IdSet;
}

export function idsOf({ replicas = 1, reserveOrdinals }: Pick<StatefulSetSpec, 'replicas' | 'reserveOrdinals'>): Ids {
  const skipped = IdSet.of(reserveOrdinals);
  return { running: skipped.lowestFree(replicas), skipped };
}

const runningIds = new WeakMap<object, IdSet>();

/** For a cached spec that is asked about for each of its servers, and so is worked out once. */
export function runningIdsOf(spec: StatefulSetSpec): IdSet {
  if (!runningIds.has(spec)) runningIds.set(spec, idsOf(spec).running);
  return runningIds.get(spec)!;
}

const startedIds = new WeakMap<object, IdSet>();

/** Of those, the ids that are not held, and so have a pod or will get one. */
export function startedIdsOf(spec: StatefulSetSpec): IdSet {
  if (!startedIds.has(spec)) startedIds.set(spec, runningIdsOf(spec).minus(IdSet.of(spec.shardkit?.heldOrdinals)));
  return startedIds.get(spec)!;
}

export interface ScalingInput {
  readonly spec: GameServerSetSpec;
  /** Absent while the set has no workload and no pods. */
  readonly before?: Ids | undefined;
  /** The reserve list last acted on, in its canonical form. */
  readonly actedOn: string;
  /** Ids of servers that were set to Kill, and that `replicas` has not been lowered for. */
  readonly newKills: IdSet;
  /** Ids that `replicas` has been lowered for, and whose killed pod is not yet terminating. */
  readonly countedKills: IdSet;
  /** Ids whose pod is protected. Those that were scaled away are the first to be taken back. */
  readonly protectedIds?: () => IdSet;
  /** Asked only when something has to change. */
  readonly memberOf: (id: number) => Omit<Member, 'held'>;
}

export interface Scaling extends Ids {
  /** For the set's spec: filled in when absent, and lowered by Kill. */
  readonly replicas: number;
  /** For the set's spec: grown under ReserveIds. */
  readonly reserved: IdSet;
  /** Some servers were picked over others to go, so the answer is only as good as `memberOf` is current. */
  readonly ranked: boolean;
  /** Running ids that are stopped for a moment, so that a fresh server takes the place of a killed one. */
  readonly replacing: IdSet;
}

const NONE: Ids = { running: IdSet.EMPTY, skipped: IdSet.EMPTY };

/**
 * Which ids run. It starts from the workload's own ids, never from a count of pods, and gives the same answer once its
 * changes to the set's spec are made: so the set can be written first, and a crash before the workload follows is harmless.
 */
export function decideScaling(input: ScalingInput): Scaling {
  const { spec, before = NONE, actedOn, newKills, countedKills } = input;
  const reserved = IdSet.of(spec.reserveGameServerIds);
  const autoscaling = spec.shardkit?.autoscaling;
  const asked = spec.replicas ?? input.before?.running.size ?? (autoscaling ? initialSize(autoscaling) : 1);
  const staying = before.running.minus(reserved).minus(countedKills);

  const resized = resize(staying, asked, reserved.union(countedKills), input);
  const killed = resized.running.intersection(staying).intersection(newKills);
  const replaces = spec.shardkit?.onKill === 'Replace';
  const running = replaces ? resized.running : resized.running.minus(killed);

  // Every lower id that was not chosen is named, or the workload would run it in place of a higher one that was.
  const skipped = before.skipped
    .union(before.running)
    .union(reserved)
    .union(IdSet.range(0, running.max))
    .minus(running);
  const steps = !running.equals(before.running) || reserved.toString() !== actedOn;
  const reserves = steps && spec.scaleStrategy?.scaleDownStrategyType === 'ReserveIds';
  return {
    running,
    skipped,
    replicas: running.size,
    reserved: reserves ? skipped : reserved,
    ranked: resized.ranked,
    replacing: replaces ? killed : IdSet.EMPTY,
  };
}

function resize(
  staying: IdSet,
  replicas: number,
  barred: IdSet,
  { spec, memberOf, protectedIds }: ScalingInput,
): { running: IdSet; ranked: boolean } {
  const surplus = staying.size - replicas;
  if (replicas === 0) return { running: IdSet.EMPTY, ranked: false };
  if (surplus > 0) {
    const held = IdSet.of(spec.shardkit?.heldIds);
    const members = Array.from(staying, (id) => ({ ...memberOf(id), held: held.has(id) }));
    const picked = members.sort(byRemovalOrder).slice(0, surplus);
    const ranked = picked.some((member) => member.spec.opsState !== 'Kill');
    return { running: staying.minus(IdSet.of(picked.map(({ id }) => id))), ranked };
  }
  const added = new Set<number>();
  const taken = staying.union(barred);
  const lingering = (surplus < 0 && protectedIds?.().minus(taken)) || IdSet.EMPTY;
  for (const ids of [lingering, taken.lowestFree(Infinity)]) {
    for (const id of ids) {
      if (added.size === -surplus) break;
      if (!isStillInUse(memberOf(id))) added.add(id);
    }
  }
  return { running: staying.union(IdSet.of(added)), ranked: false };
}

/** A pod on its way out is never taken back. A terminating one is no obstacle, since a new pod follows it. */
function isStillInUse({ pod, spec }: Omit<Member, 'held'>): boolean {
  return pod === 'draining' || (pod === 'running' && spec.opsState === 'Kill');
}
