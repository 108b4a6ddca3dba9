import type { Clock } from '../../../runtime/clock';
import type { Changes } from '../../protocol';
import type { Permissions } from '../access/permissions';
import type { Cluster } from '../contract';
import { Journal } from './journal';
import { type Change, Inventory, isOf, type Kind, type Row } from './rows';
import { Totals } from './totals';

export interface DeclaredCluster {
  readonly name: string;
  readonly priority?: number | undefined;
}

/** What the hub knows of one cluster. A stale one keeps what was last reported. */
export class ClusterView {
  readonly inventory: Inventory;
  private readonly totals = new Totals();
  seen = false;
  readOnly = false;
  stale: { readonly since: string; readonly reason: string } | undefined;

  constructor(
    readonly name: string,
    readonly priority: number,
    private readonly record: (changes: readonly Change[]) => void,
  ) {
    this.inventory = new Inventory(name);
  }

  apply(changes: Changes): void {
    this.note(this.inventory.apply(changes));
  }

  replace(inventory: Inventory, readOnly: boolean): void {
    this.seen = true;
    this.readOnly = readOnly;
    this.note(this.inventory.become(inventory));
  }

  markLive(): void {
    if (!this.stale) return;
    this.stale = undefined;
    this.record([]);
  }

  /** One that is stale already keeps its time. */
  markStale(reason: string, sinceMs: number): void {
    this.stale = { since: this.stale?.since ?? new Date(sinceMs).toISOString(), reason };
    this.record([]);
  }

  summary(permissions: Permissions): Cluster {
    const { name, priority, stale, seen, readOnly } = this;
    const totals = this.totals.of((namespace) => permissions.allows('viewer', name, namespace));
    const state = stale ? 'stale' : 'live';
    return { name, priority, state, staleSince: stale?.since, staleReason: stale?.reason, seen, readOnly, totals };
  }

  private note(changes: readonly Change[]): void {
    for (const change of changes) this.totals.count(change);
    this.record(changes);
  }
}

/** Every declared cluster, as its agent last described it. All of it is rebuilt when agents reconnect. */
export class Fleet {
  /** Highest priority first, and then as declared. */
  readonly clusters: ReadonlyMap<string, ClusterView>;
  private readonly listeners = new Set<() => void>();

  constructor(
    declared: readonly DeclaredCluster[],
    clock: Clock,
    readonly journal = new Journal(),
  ) {
    const record = (changes: readonly Change[]): void => {
      for (const change of changes) journal.append(change);
      for (const listener of this.listeners) listener();
    };
    const views = declared.map(({ name, priority = 0 }) => new ClusterView(name, priority, record));
    for (const view of views) view.markStale('its agent has not reported since the hub started', clock.now());
    this.clusters = new Map(views.sort((a, b) => b.priority - a.priority).map((view) => [view.name, view]));
  }

  visibleTo(permissions: Permissions): ClusterView[] {
    return [...this.clusters.values()].filter(({ name }) => permissions.seesCluster(name));
  }

  /** In no order. */
  rows<K extends Kind>(kind: K): Row<K>[] {
    const rows: Row<K>[] = [];
    for (const { inventory } of this.clusters.values()) {
      for (const row of inventory.rows.values()) if (isOf(kind, row)) rows.push(row);
    }
    return rows;
  }

  /** Calls back after anything changes, until the returned function is called. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
