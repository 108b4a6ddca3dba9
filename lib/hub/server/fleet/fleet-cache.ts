import type { Clock } from '../../../runtime/clock';
import type { ViewChanges } from '../../protocol';
import type { Permissions } from '../auth/permissions';
import type { ClusterItem } from '../contract';
import { ChangeLog } from './change-log';
import { ClusterInventory, isOf, type ItemChange, type ItemKind, type ItemRow } from './inventory';

export interface DeclaredCluster {
  readonly name: string;
  readonly priority?: number | undefined;
}

type Counts = ClusterItem['totals'];
const SUMS = ['sets', 'servers', 'allocated', 'players', 'capacity'] as const;

const zero = (): Counts => ({ sets: 0, servers: 0, allocated: 0, players: 0, capacity: 0, states: {} });

/** One cluster's totals. They are kept per namespace, because roles are granted per namespace. */
class ClusterTotals {
  private readonly byNamespace = new Map<string, Counts>();

  count({ before, after }: ItemChange): void {
    if (after) this.add(after, 1);
    if (before) this.add(before, -1);
  }

  of(visible: (namespace: string) => boolean): Counts {
    const sum = zero();
    for (const [namespace, counts] of this.byNamespace) {
      if (!visible(namespace)) continue;
      for (const name of SUMS) sum[name] += counts[name];
      for (const [state, servers] of Object.entries(counts.states) as [keyof Counts['states'], number][]) {
        if (servers > 0) sum.states[state] = (sum.states[state] ?? 0) + servers;
      }
    }
    return sum;
  }

  private add(row: ItemRow, sign: 1 | -1): void {
    const { namespace } = row.item;
    const counts = this.byNamespace.get(namespace) ?? zero();
    if (isOf('sets', row)) counts.sets += sign;
    if (isOf('servers', row)) {
      const { state, opsState, players = 0, capacity = 0 } = row.item;
      counts.servers += sign;
      counts.states[state] = (counts.states[state] ?? 0) + sign;
      counts.allocated += opsState === 'Allocated' ? sign : 0;
      counts.players += sign * players;
      counts.capacity += sign * capacity;
    }
    if (counts.sets + counts.servers > 0) this.byNamespace.set(namespace, counts);
    else this.byNamespace.delete(namespace);
  }
}

/** What the hub knows of one cluster. A stale cluster keeps its last reported state. */
export class ClusterSnapshot {
  readonly inventory: ClusterInventory;
  private readonly totals = new ClusterTotals();
  seen = false;
  readOnly = false;
  stale: { readonly since: string; readonly reason: string } | undefined;

  constructor(
    readonly name: string,
    readonly priority: number,
    private readonly record: (changes: readonly ItemChange[]) => void,
  ) {
    this.inventory = new ClusterInventory(name);
  }

  apply(changes: ViewChanges): void {
    this.publish(this.inventory.apply(changes));
  }

  replace(inventory: ClusterInventory, readOnly: boolean): void {
    this.seen = true;
    this.readOnly = readOnly;
    this.publish(this.inventory.replaceWith(inventory));
  }

  markLive(): void {
    if (!this.stale) return;
    this.stale = undefined;
    this.record([]);
  }

  /** A cluster that is already stale keeps its `since`. */
  markStale(reason: string, sinceMs: number): void {
    this.stale = { since: this.stale?.since ?? new Date(sinceMs).toISOString(), reason };
    this.record([]);
  }

  summary(permissions: Permissions): ClusterItem {
    const { name, priority, stale, seen, readOnly } = this;
    const totals = this.totals.of((namespace) => permissions.allows('viewer', name, namespace));
    const state = stale ? 'stale' : 'live';
    return { name, priority, state, staleSince: stale?.since, staleReason: stale?.reason, seen, readOnly, totals };
  }

  private publish(changes: readonly ItemChange[]): void {
    for (const change of changes) this.totals.count(change);
    this.record(changes);
  }
}

/** The state of every configured cluster, as last reported. After a restart it is rebuilt as the agents reconnect. */
export class FleetCache {
  /** Highest priority first, and then in the order of the configuration. */
  readonly clusters: ReadonlyMap<string, ClusterSnapshot>;
  private readonly listeners = new Set<() => void>();

  constructor(
    declared: readonly DeclaredCluster[],
    clock: Clock,
    readonly changeLog = new ChangeLog(),
  ) {
    const record = (changes: readonly ItemChange[]): void => {
      for (const change of changes) changeLog.append(change);
      for (const listener of this.listeners) listener();
    };
    const views = declared.map(({ name, priority = 0 }) => new ClusterSnapshot(name, priority, record));
    for (const view of views) view.markStale('its agent has not reported since the hub started', clock.now());
    this.clusters = new Map(views.sort((a, b) => b.priority - a.priority).map((view) => [view.name, view]));
  }

  visibleTo(permissions: Permissions): ClusterSnapshot[] {
    return [...this.clusters.values()].filter(({ name }) => permissions.seesCluster(name));
  }

  /** Unsorted. */
  rows<K extends ItemKind>(kind: K): ItemRow<K>[] {
    const rows: ItemRow<K>[] = [];
    for (const { inventory } of this.clusters.values()) {
      for (const row of inventory.rows.values()) if (isOf(kind, row)) rows.push(row);
    }
    return rows;
  }

  /** Calls the listener after every change. Returns a function that unsubscribes. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
