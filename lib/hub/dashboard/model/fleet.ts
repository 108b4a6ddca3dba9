import type { Address, Cluster, GameSet, Server, Template, WatchChanges } from '../../server/contract';
import { type Standing, standingOf } from './standing';

export const keyOf = ({ cluster, namespace, name }: Address): string => `${cluster}/${namespace}/${name}`;

/** A server, with what every redraw would otherwise work out again. */
export interface Row extends Server {
  readonly key: string;
  readonly setKey: string;
  readonly standing: Standing;
}

/** All that the caller may see, at one moment. Clusters are by priority, and the rest by name. */
export interface Fleet {
  readonly clusters: ReadonlyMap<string, Cluster>;
  readonly sets: ReadonlyMap<string, GameSet>;
  readonly templates: readonly Template[];
  readonly servers: readonly Row[];
  server(key: string): Row | undefined;
  serversOf(set: Address): readonly Row[];
}

export const compare = <T extends string | number>(a: T, b: T): number => (a < b ? -1 : Number(a > b));
const sorted = <T>(map: Map<string, T>): Map<string, T> => new Map([...map].sort(([a], [b]) => compare(a, b)));

/** Gathers a watch's changes. */
export class FleetDraft {
  private readonly clusters = new Map<string, Cluster>();
  private readonly sets = new Map<string, GameSet>();
  private readonly templates = new Map<string, Template>();
  private servers = new Map<string, Row>();
  /** A map keeps the place of a key that is set again, so only a new server calls for sorting. */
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
        standing: standingOf(server),
      });
    }
  }

  /** `server` alone looks ahead of the moment, which saves copying a map of every server. */
  snapshot(): Fleet {
    if (!this.inOrder)
      this.servers = new Map([...this.servers].sort(([, a], [, b]) => compare(a.setKey, b.setKey) || a.id - b.id));
    this.inOrder = true;
    const servers = [...this.servers.values()];
    const bySet = new Map<string, Row[]>();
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

export const isOutdated = (server: Server, set: GameSet): boolean =>
  server.revision !== undefined && set.revision !== undefined && server.revision !== set.revision;
