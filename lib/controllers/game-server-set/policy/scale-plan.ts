import type { Pod } from 'kubernetes-types/core/v1';
import { IdSet } from '../../../support/id-set';
import { Annotation } from '../../../api/game-server/keys';
import type { GameServer } from '../../../api/game-server/schema';
import type { GameServerSet, GameServerSetSpec } from '../../../api/game-server-set/schema';
import type { StatefulSet } from '../../../api/stateful-set/schema';
import { idOf, memberName } from '../../../api/kubernetes/names';
import type { MetadataPatch } from '../../../api/kubernetes/metadata-patch';
import { isProtected, protectionOf } from '../../../api/protection';
import type { Stored } from '../../../api/kubernetes/object';
import { isIdle } from '../../allocation/policy/idle';
import { KillLedger, type Slot } from './kills';
import { changesTo } from '../../../api/kubernetes/metadata-patch';
import { isOccupied } from '../../protection/policy/occupancy';
import { speaksFor } from '../../game-server/policy/reclaim';
import { decideScaling, type Ids, idsOf, type Scaling } from './scaling';
import { presenceOf } from '../../game-server/policy/state';

/** A set's pods and servers. Lookups are by name, so that a pass which changes nothing reads none of them. */
export interface Members {
  pod(name: string): Stored<Pod> | undefined;
  server(name: string): Stored<GameServer> | undefined;
  /** Names of the servers whose opsState is Kill. */
  killed(): readonly string[];
  /** Names of the pods that are protected, and not terminating. */
  protected(): readonly string[];
  /** Names of the pods that no workload controls. */
  orphans(): readonly string[];
}

export interface HandOver {
  readonly scaling: Scaling;
  /** A merge patch for the set, to be written before the workload. */
  readonly setPatch: { readonly metadata?: MetadataPatch; readonly spec?: GameServerSetSpec } | undefined;
  /** Ids that start again while the server of their last run is still there. */
  readonly returning: readonly Slot[];
  readonly slotOf: (id: number) => Slot;
}

/** What to write, to the set and to its workload, for the right ids to run. */
export function decideHandOver(
  set: GameServerSet & { metadata: { name: string } },
  workload: StatefulSet | undefined,
  members: Members,
): HandOver {
  const { spec, metadata } = set;
  const idsNamed = (names: readonly string[]): number[] => names.flatMap((name) => idOf(metadata.name, name) ?? []);
  const slotOf = (id: number): Slot => {
    const name = memberName(metadata.name, id);
    const [pod, server] = [members.pod(name), members.server(name)];
    return { id, pod, server: server && speaksFor(server, pod, metadata.uid) ? server : undefined };
  };
  const ledger = new KillLedger(metadata.annotations?.[Annotation.countedKills], slotOf);
  const killed = IdSet.of(idsNamed(members.killed()).filter((id) => slotOf(id).server));
  const before = workload
    ? idsOf(workload.spec)
    : idsOfOrphans(IdSet.of(idsNamed(members.orphans())).union(heldIdsOn(set)));

  const protection = protectionOf(spec);
  const scaling = decideScaling({
    spec,
    before,
    actedOn: metadata.annotations?.[Annotation.reserveIds] ?? '',
    newKills: ledger.uncounted(killed),
    countedKills: ledger.due,
    protectedIds: () => IdSet.of(idsNamed(members.protected())),
    memberOf: (id) => {
      const { pod, server } = slotOf(id);
      // A count that is overdue shows as the label, so no clock is needed here.
      const isSpared = !!protection && (isOccupied(server, pod, protection, 0) || (!!pod && isProtected(pod)));
      const inUse = isSpared || (!!spec.shardkit?.autoscaling && !!server && !isIdle(server));
      return { id, pod: presenceOf(pod), spec: server?.spec ?? {}, inUse };
    },
  });

  const marks = changesTo(metadata, {
    annotations: {
      [Annotation.reserveIds]: scaling.reserved.toString() || null,
      [Annotation.heldIds]: scaling.running.intersection(IdSet.of(spec.shardkit?.heldIds)).toString() || null,
      [Annotation.countedKills]: ledger.annotationWith(killed.minus(scaling.replacing)),
    },
  });
  const edits = {
    ...(scaling.replicas !== spec.replicas && { replicas: scaling.replicas }),
    ...(!scaling.reserved.equals(IdSet.of(spec.reserveGameServerIds)) && {
      reserveGameServerIds: scaling.reserved.toList(),
    }),
  };
  return {
    scaling,
    slotOf,
    setPatch: marks || Object.keys(edits).length > 0 ? { metadata: marks, spec: edits } : undefined,
    returning:
      workload && before
        ? Array.from(scaling.running.minus(before.running), slotOf).filter(({ server }) => server)
        : [],
  };
}

/** A workload that was deleted without its pods is made again around them, whatever holes they have. */
function idsOfOrphans(running: IdSet): Ids | undefined {
  return running.size > 0 ? { running, skipped: IdSet.EMPTY } : undefined;
}

/** Anyone may edit the annotation, so what cannot be true is ignored. */
function heldIdsOn({ metadata, spec }: GameServerSet): IdSet {
  const entries = metadata?.annotations?.[Annotation.heldIds]?.split(',') ?? [];
  try {
    const ids = IdSet.of(entries.map((entry) => (/^\d{1,9}$/.test(entry) ? Number(entry) : entry)));
    return ids.size <= (spec.replicas ?? 0) ? ids : IdSet.EMPTY;
  } catch {
    return IdSet.EMPTY;
  }
}
