import { createServer } from 'node:http';
import { type Clock, systemClock } from '../../runtime/clock';
import { listen } from '../../runtime/listener';
import type { Logger } from '../../runtime/log';
import { Metrics } from '../../runtime/metrics';
import { type Asset, dashboardAssets } from '../assets';
import type { LinkToAgent } from '../protocol';
import { LocalAuthenticator } from './auth/local-authenticator';
import { HubServer, SERVER_TIMEOUTS } from './hub-server';

export interface LocalHubOptions {
  /** The name of the only cluster. It must be a DNS label. */
  readonly cluster: string;
  /** Changes are attributed to `local:<user>`. */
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
  /** Also valid as a bearer token. */
  readonly token: string;
  attach(link: LinkToAgent): void;
  close(): Promise<void>;
}

/**
 * A hub for one user and one cluster, on loopback. It accepts no agent connections: its agent runs in the same process.
 */
export async function startLocalHub(options: LocalHubOptions): Promise<LocalHub> {
  const { cluster, user, log, assets = dashboardAssets(), clock = systemClock } = options;
  const [server, authenticator] = [createServer(SERVER_TIMEOUTS), new LocalAuthenticator(user)];
  const port = await listen(server, 'the dashboard', { host: '127.0.0.1', port: options.port }, log);
  const settings = { authenticator, assets, clock, log, metrics: new Metrics(), requestsPerSecond: 1000 };
  const hub = new HubServer(server, { clusters: [{ name: cluster }], ...settings });
  return {
    url: `http://127.0.0.1:${port}/?token=${authenticator.token}`,
    token: authenticator.token,
    attach: (link) => void hub.attach(cluster, link),
    close: () => hub.close(),
  };
}
