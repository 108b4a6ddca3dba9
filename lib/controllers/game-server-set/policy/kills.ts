import type { Pod } from 'kubernetes-types/core/v1';
import { IdSet } from '../../../support/id-set';
import type { GameServer } from '../../../api/game-server/schema';
import type { Stored } from '../../../api/kubernetes/object';
import { presenceOf } from '../../game-server/policy/state';

/** An id, with its pod and with the server that speaks for it. */
export interface Slot {
  readonly id: number;
  readonly pod: Stored<Pod> | undefined;
  readonly server: Stored<GameServer> | undefined;
}

/**
 * The killed servers that a set has accounted for. It is written with the lowered `replicas`, so a Kill counts exactly
 * once however long its pod takes to go.
 */
export class KillLedger {
  private readonly entries: readonly string[];

  constructor(
    annotation: string | undefined,
    private readonly slotOf: (id: number) => Slot,
  ) {
    const stillExists = (entry: string): boolean => entry === entryOf(slotOf(idIn(entry)));
    this.entries = (annotation ?? '').split(',').filter((entry) => /^[0-9]+:/.test(entry) && stillExists(entry));
  }

  /** Those of `killed` that are not accounted for. */
  uncounted(killed: IdSet): IdSet {
    return killed.minus(IdSet.of(this.entries.map(idIn)));
  }

  /** Ids that are accounted for and must not run. Once its pod terminates, an id is free again. */
  get due(): IdSet {
    return IdSet.of(this.entries.map(idIn).filter((id) => presenceOf(this.slotOf(id).pod) !== 'terminating'));
  }

  /** The annotation with these ids added. Servers that are gone have dropped out. */
  annotationWith(ids: IdSet): string | null {
    const added = Array.from(ids, (id) => entryOf(this.slotOf(id)));
    return [...new Set([...this.entries, ...added])].filter(Boolean).join(',') || null;
  }
}

function entryOf({ id, server }: Slot): string | undefined {
  return server && `${id}:${server.metadata.uid.slice(0, 8)}`;
}

function idIn(entry: string): number {
  return Number.parseInt(entry, 10);
}
