import { createServer } from 'node:http';
import { type Clock, systemClock } from '../../runtime/clock';
import { listen } from '../../runtime/listener';
import type { Logger } from '../../runtime/log';
import { Metrics } from '../../runtime/metrics';
import { type Asset, dashboardAssets } from '../assets';
import type { LinkToAgent } from '../protocol';
import { LocalAccess } from './access/local-access';
import { HubServer, SERVER_TIMEOUTS } from './hub-server';

export interface LocalHubOptions {
  /** What to call the one cluster: a DNS label. */
  readonly cluster: string;
  /** Changes are made by `local:<user>`. */
  readonly user: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly log: Logger;
  readonly assets?: ReadonlyMap<string, Asset>;
  readonly clock?: Clock;
}

export interface LocalHub {
  /** The link to print, with the token in it. */
  readonly url: string;
  /** Also good as a bearer token. */
  readonly token: string;
  attach(link: LinkToAgent): void;
  close(): Promise<void>;
}

/** A hub for one person and one cluster, on loopback. No agent can dial it: its agent is in the same process. */
export async function startLocalHub(options: LocalHubOptions): Promise<LocalHub> {
  const { cluster, user, log, assets = dashboardAssets(), clock = systemClock } = options;
  const [server, access] = [createServer(SERVER_TIMEOUTS), new LocalAccess(user)];
  const port = await listen(server, 'the dashboard', { host: '127.0.0.1', port: options.port }, log);
  const settings = { access, assets, clock, log, metrics: new Metrics(), requestsPerSecond: 1000 };
  const hub = new HubServer(server, { clusters: [{ name: cluster }], ...settings });
  return {
    url: `http://127.0.0.1:${port}/?token=${access.token}`,
    token: access.token,
    attach: (link) => void hub.attach(cluster, link),
    close: () => hub.close(),
  };
}
