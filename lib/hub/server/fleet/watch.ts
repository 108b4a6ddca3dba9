import type { Clock } from '../../../runtime/clock';
import type { Permissions } from '../access/permissions';
import type { Cluster, WatchChanges } from '../contract';
import type { EventStream } from '../http/event-stream';
import { Rejection } from '../http/rejection';
import { type Filter, matcherOf } from './filters';
import type { Fleet } from './fleet';
import { type Change, ITEM_KINDS, type Items, type Kind, type Row } from './rows';

const CHANGES_PER_EVENT = 500;
/** The first change goes out at once. Those that follow within this time go out together. */
const PAUSE_MS = 20;

export interface WatchRequest extends Filter {
  readonly kinds?: readonly string[] | undefined;
  readonly since?: string | undefined;
}

/** One reader's way through the journal. It moves as fast as the reader does, and holds nothing back for it. */
export class Watch {
  private readonly matchers = new Map<Kind, (item: Items[Kind]) => boolean>();
  private readonly clustersSent = new Map<string, string>();

  constructor(
    private readonly fleet: Fleet,
    private readonly request: WatchRequest,
    private readonly permissions: Permissions,
  ) {
    const { cluster, namespace, set } = request;
    for (const kind of ITEM_KINDS.filter((kind) => this.wants(kind))) {
      this.matchers.set(kind, matcherOf(kind, kind === 'servers' ? request : { cluster, namespace, set }, permissions));
    }
  }

  async run(stream: Pick<EventStream, 'send' | 'end' | 'closed'>, clock: Clock): Promise<void> {
    const { journal } = this.fleet;
    let changed: boolean;
    let wake = (): void => {};
    const stop = this.fleet.onChange(() => {
      changed = true;
      wake();
    });
    stream.closed.addEventListener('abort', () => {
      stop();
      wake();
    });

    const resumed = journal.positionOf(this.request.since);
    let position = resumed ?? journal.end;
    if (resumed === undefined) await this.snapshot(stream);
    let synced = false;
    while (!stream.closed.aborted) {
      changed = false;
      const changes = journal.from(position, CHANGES_PER_EVENT);
      if (!changes) return stream.end(new Rejection('Unavailable', 'this watch fell too far behind; connect again'));
      position += changes.length;
      const [event, version, caughtUp] = [this.eventOf(changes), journal.versionAt(position), position === journal.end];
      if (event) await stream.send('changes', event, synced ? version : undefined);
      if (!caughtUp) continue;
      if (!synced) await stream.send('synced', { version }, version);
      synced = true;
      if (event) await clock.sleep(PAUSE_MS, stream.closed);
      if (!changed && !stream.closed.aborted) await new Promise<void>((resolve) => (wake = resolve));
    }
    stop();
  }

  private async snapshot(stream: Pick<EventStream, 'send' | 'closed'>): Promise<void> {
    const rows = [...this.matchers.keys()].flatMap((kind) => this.fleet.rows(kind).filter((row) => this.shows(row)));
    // The empty id makes a browser forget its last one, which a half-received snapshot has made useless.
    await stream.send('reset', {}, '');
    for (let start = 0; start < rows.length && !stream.closed.aborted; start += CHANGES_PER_EVENT) {
      await stream.send(
        'changes',
        this.eventOf(rows.slice(start, start + CHANGES_PER_EVENT).map((after) => ({ after }))),
      );
    }
  }

  private eventOf(changes: readonly Change[]): WatchChanges | undefined {
    const latest = new Map<Kind, Map<string, Items[Kind] | undefined>>();
    for (const { before, after } of changes) {
      const shown = after && this.shows(after) ? after : undefined;
      const row = shown ?? (before && this.shows(before) ? before : undefined);
      if (!row) continue;
      const { cluster, namespace, name } = row.item;
      latest.set(row.kind, (latest.get(row.kind) ?? new Map()).set(`${cluster}/${namespace}/${name}`, shown?.item));
    }
    const parts = [...latest].map(([kind, items]) => [
      kind,
      { put: [...items.values()].filter(Boolean), gone: [...items.keys()].filter((key) => !items.get(key)) },
    ]);
    const clusters = this.changedClusters();
    if (clusters.length > 0) return { clusters, ...Object.fromEntries(parts) };
    return parts.length > 0 ? Object.fromEntries(parts) : undefined;
  }

  private changedClusters(): Cluster[] {
    if (!this.wants('clusters')) return [];
    return this.fleet.visibleTo(this.permissions).flatMap((view) => {
      if (this.request.cluster?.includes(view.name) === false) return [];
      const summary = view.summary(this.permissions);
      const text = JSON.stringify(summary);
      if (this.clustersSent.get(view.name) === text) return [];
      this.clustersSent.set(view.name, text);
      return [summary];
    });
  }

  private wants(kind: string): boolean {
    return this.request.kinds?.includes(kind) ?? true;
  }

  private shows({ kind, item }: Row): boolean {
    return this.matchers.get(kind)?.(item) ?? false;
  }
}
