import type { Server as HttpServer } from 'node:http';
import type { Clock } from '../../runtime/clock';
import type { LinkToAgent } from '../protocol';
import type { Access } from './access/access';
import { Allocations } from './agents/allocations';
import { ClusterLink } from './agents/cluster-link';
import { Desk } from './agents/desk';
import { type DeclaredCluster, Fleet } from './fleet/fleet';
import { Lists } from './fleet/lists';
import { PlayerHistory, SAMPLE_MS } from './fleet/player-history';
import { Streams } from './http/event-stream';
import { RequestPipeline, type RequestPipelineOptions } from './http/request-pipeline';

export interface HubServerOptions extends RequestPipelineOptions {
  readonly clusters: readonly DeclaredCluster[];
  readonly access: Access;
  readonly clock: Clock;
}

/** Over the 60 s of common proxies, so that they are the ones to close an idle connection. */
export const SERVER_TIMEOUTS = { keepAliveTimeout: 75_000, headersTimeout: 20_000, requestTimeout: 30_000 } as const;
const MOST_CONNECTIONS = 10_000;
/** How long the commands under way get to be answered when the hub stops. */
const LAST_ANSWERS_MS = 5000;

/** The view, the API and the dashboard's files, on a server and with agents that its owner brings. */
export class HubServer {
  readonly pipeline: RequestPipeline;
  private readonly links: ReadonlyMap<string, ClusterLink>;
  private readonly streams: Streams;
  private readonly answering = new Set<Promise<void>>();
  private stopSampling = (): void => {};

  constructor(
    private readonly server: HttpServer,
    private readonly options: HubServerOptions,
  ) {
    const { access, clock, log, metrics } = options;
    const fleet = new Fleet(options.clusters, clock);
    this.links = new Map(
      [...fleet.clusters].map(([cluster, view]) => [cluster, new ClusterLink(view, clock, log.child({ cluster }))]),
    );
    const [desk, lists, history] = [
      new Desk(this.links, log, metrics),
      new Lists(fleet),
      new PlayerHistory(fleet, clock),
    ];
    const streams = new Streams(clock, log);
    this.streams = streams;
    const allocations = new Allocations(fleet, desk);
    this.pipeline = new RequestPipeline({ access, allocations, clock, desk, fleet, history, lists, streams }, options);

    server.maxConnections = MOST_CONNECTIONS;
    server.on('request', (request, response) => {
      const answer = this.pipeline.listener(request, response).finally(() => this.answering.delete(answer));
      this.answering.add(answer);
    });
    const sample = (): void => {
      history.sample();
      lists.refresh();
      this.stopSampling = clock.after(SAMPLE_MS, sample);
    };
    this.stopSampling = clock.after(SAMPLE_MS, sample);

    const views = [...fleet.clusters.values()];
    const byCluster = (name: string, help: string, read: (view: (typeof views)[number]) => number): void =>
      metrics.collect({ name, help, labels: ['cluster'], everyReplica: true }, () =>
        views.map((view) => ({ labels: { cluster: view.name }, value: read(view) })),
      );
    byCluster('shardkit_hub_cluster_live', '1 while the cluster is live, and 0 while it is stale.', ({ stale }) =>
      Number(!stale),
    );
    byCluster(
      'shardkit_hub_objects',
      'Sets, servers and templates in the view.',
      ({ inventory }) => inventory.rows.size,
    );
    metrics.collect({ name: 'shardkit_hub_streams', help: 'Open watches and logs.', everyReplica: true }, () => [
      { value: streams.size },
    ]);
  }

  /** Takes a link whose other end is known to be this cluster's agent. Returns a way to end it. */
  attach(cluster: string, link: LinkToAgent): (reason: string) => void {
    return this.links.get(cluster)!.attach(link);
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.stopSampling();
    this.streams.endAll();
    const patience = new AbortController();
    await Promise.race([Promise.all(this.answering), this.options.clock.sleep(LAST_ANSWERS_MS, patience.signal)]);
    patience.abort();
    for (const link of this.links.values()) link.close('the hub is stopping');
    // Those that were still waiting now learn that their outcome is unknown.
    await new Promise(setImmediate);
    this.server.closeAllConnections();
    await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, 1000).unref())]);
  }
}
