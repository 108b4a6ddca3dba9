import type {
  ClusterItem,
  ObjectAddress,
  ServerItem,
  SetItem,
  TemplateItem,
  WatchChanges,
} from '../../server/contract';
import { type DisplayStatus, statusOf } from './status';

export const keyOf = ({ cluster, namespace, name }: ObjectAddress): string => `${cluster}/${namespace}/${name}`;

/** A server, with derived fields that every render would otherwise compute again. */
export interface ServerRow extends ServerItem {
  readonly key: string;
  readonly setKey: string;
  readonly status: DisplayStatus;
}

/** Everything that the caller may see, at one moment. Clusters are sorted by priority, and the rest by name. */
export interface FleetSnapshot {
  readonly clusters: ReadonlyMap<string, ClusterItem>;
  readonly sets: ReadonlyMap<string, SetItem>;
  readonly templates: readonly TemplateItem[];
  readonly servers: readonly ServerRow[];
  server(key: string): ServerRow | undefined;
  serversOf(set: ObjectAddress): readonly ServerRow[];
}

export const compare = <T extends string | number>(a: T, b: T): number => (a < b ? -1 : Number(a > b));
const sorted = <T>(map: Map<string, T>): Map<string, T> => new Map([...map].sort(([a], [b]) => compare(a, b)));

/** Accumulates the changes of a watch. */
export class FleetStore {
  private readonly clusters = new Map<string, ClusterItem>();
  private readonly sets = new Map<string, SetItem>();
  private readonly templates = new Map<string, TemplateItem>();
  private servers = new Map<string, ServerRow>();
  /** A Map keeps the position of a key that is set again, so only a new server makes sorting necessary. */
  private inOrder = true;

  apply({ clusters = [], sets, servers, templates }: WatchChanges): void {
    for (const cluster of clusters) this.clusters.set(cluster.name, cluster);
    for (const key of sets?.gone ?? []) this.sets.delete(key);
    for (const set of sets?.put ?? []) this.sets.set(keyOf(set), set);
    for (const key of templates?.gone ?? []) this.templates.delete(key);
    for (const template of templates?.put ?? []) this.templates.set(keyOf(template), template);
    for (const key of servers?.gone ?? []) this.servers.delete(key);
    for (const server of servers?.put ?? []) {
      const key = keyOf(server);
      this.inOrder &&= this.servers.has(key);
      this.servers.set(key, {
        ...server,
        key,
        setKey: keyOf({ ...server, name: server.set }),
        status: statusOf(server),
      });
    }
  }

  /**
   * The snapshot's `server()` reads the live map and may return newer data. That saves copying a map of all servers.
   */
  snapshot(): FleetSnapshot {
    if (!this.inOrder)
      this.servers = new Map([...this.servers].sort(([, a], [, b]) => compare(a.setKey, b.setKey) || a.id - b.id));
    this.inOrder = true;
    const servers = [...this.servers.values()];
    const bySet = new Map<string, ServerRow[]>();
    for (const row of servers) {
      if (!bySet.has(row.setKey)) bySet.set(row.setKey, []);
      bySet.get(row.setKey)!.push(row);
    }
    return {
      clusters: new Map([...sorted(this.clusters)].sort(([, a], [, b]) => b.priority - a.priority)),
      sets: sorted(this.sets),
      templates: [...sorted(this.templates).values()],
      servers,
      server: (key) => this.servers.get(key),
      serversOf: (set) => bySet.get(keyOf(set)) ?? [],
    };
  }
}

export const isOutdated = (server: ServerItem, set: SetItem): boolean =>
  server.revision !== undefined && set.revision !== undefined && server.revision !== set.revision;
