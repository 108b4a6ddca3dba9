import type { Clock } from '../../../runtime/clock';
import type { Permissions } from '../auth/permissions';
import type { ClusterItem, WatchChanges } from '../contract';
import type { EventStream } from '../http/event-stream';
import { HttpError } from '../http/http-error';
import { type ListFilter, matcherOf } from './filters';
import type { FleetCache } from './fleet-cache';
import { ITEM_KINDS, type ItemChange, type ItemKind, type ItemRow, type ItemsByKind } from './inventory';

const CHANGES_PER_EVENT = 500;
/** The first change is sent at once. Further changes within this time are sent together. */
const BATCH_DELAY_MS = 20;

export interface FleetWatchRequest extends ListFilter {
  readonly kinds?: readonly string[] | undefined;
  readonly since?: string | undefined;
}

/** Streams the change log to one client, as fast as the client reads. It buffers nothing for a slow client. */
export class FleetWatch {
  private readonly matchers = new Map<ItemKind, (item: ItemsByKind[ItemKind]) => boolean>();
  private readonly clustersSent = new Map<string, string>();

  constructor(
    private readonly fleet: FleetCache,
    private readonly request: FleetWatchRequest,
    private readonly permissions: Permissions,
  ) {
    const { cluster, namespace, set } = request;
    for (const kind of ITEM_KINDS.filter((kind) => this.wants(kind))) {
      this.matchers.set(kind, matcherOf(kind, kind === 'servers' ? request : { cluster, namespace, set }, permissions));
    }
  }

  async run(stream: Pick<EventStream, 'send' | 'end' | 'closed'>, clock: Clock): Promise<void> {
    const { changeLog } = this.fleet;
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

    const resumed = changeLog.positionOf(this.request.since);
    let position = resumed ?? changeLog.end;
    if (resumed === undefined) await this.snapshot(stream);
    let synced = false;
    while (!stream.closed.aborted) {
      changed = false;
      const changes = changeLog.from(position, CHANGES_PER_EVENT);
      if (!changes) return stream.end(new HttpError('Unavailable', 'this watch fell too far behind; connect again'));
      position += changes.length;
      const [event, version, caughtUp] = [
        this.eventOf(changes),
        changeLog.versionAt(position),
        position === changeLog.end,
      ];
      if (event) await stream.send('changes', event, synced ? version : undefined);
      if (!caughtUp) continue;
      if (!synced) await stream.send('synced', { version }, version);
      synced = true;
      if (event) await clock.sleep(BATCH_DELAY_MS, stream.closed);
      if (!changed && !stream.closed.aborted) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
    stop();
  }

  private async snapshot(stream: Pick<EventStream, 'send' | 'closed'>): Promise<void> {
    const rows = [...this.matchers.keys()].flatMap((kind) => this.fleet.rows(kind).filter((row) => this.shows(row)));
    // The empty id clears the browser's Last-Event-ID, so that it cannot resume after half a snapshot.
    await stream.send('reset', {}, '');
    for (let start = 0; start < rows.length && !stream.closed.aborted; start += CHANGES_PER_EVENT) {
      await stream.send(
        'changes',
        this.eventOf(rows.slice(start, start + CHANGES_PER_EVENT).map((after) => ({ after }))),
      );
    }
  }

  private eventOf(changes: readonly ItemChange[]): WatchChanges | undefined {
    const latest = new Map<ItemKind, Map<string, ItemsByKind[ItemKind] | undefined>>();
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

  private changedClusters(): ClusterItem[] {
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

  private shows({ kind, item }: ItemRow): boolean {
    return this.matchers.get(kind)?.(item) ?? false;
  }
}
