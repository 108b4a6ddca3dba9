import { createServer as createPlainServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { HubConfig } from '../../api/hub/config';
import type { Clock } from '../../runtime/clock';
import { listen, type ListenAddress } from '../../runtime/listener';
import type { Logger } from '../../runtime/log';
import type { Metrics } from '../../runtime/metrics';
import type { Asset } from '../assets';
import { AgentAcceptor } from './agents/agent-acceptor';
import { ConfiguredAuthenticator } from './auth/configured-authenticator';
import { OidcLogin } from './auth/oidc';
import { SessionStore } from './auth/sessions';
import { HubServer, SERVER_TIMEOUTS } from './hub-server';
import { MountedSecrets } from './mounted-secrets';

const SESSION_SECONDS = 8 * 3600;

export interface ServeOptions {
  readonly config: HubConfig;
  readonly address: ListenAddress;
  /** How often the Secrets' files are read again. */
  readonly reloadMs: number;
  readonly assets: ReadonlyMap<string, Asset>;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
}

export interface RunningHub {
  readonly port: number;
  close(): Promise<void>;
}

/** The hub as it runs in a cluster: one port for people, programs and agents. */
export async function serveHub({ config, address, reloadMs, ...common }: ServeOptions): Promise<RunningHub> {
  const { clock, log, metrics } = common;
  const { url, oidc, tls, clusters, requestsPerSecond, trustedProxies = tls === 'proxy' ? 1 : 0 } = config;
  const secrets = new MountedSecrets(config, log);
  await secrets.read();
  let served = secrets.certificate;
  if (tls !== 'proxy' && !served)
    throw new Error([...secrets.problems].filter((text) => text.startsWith('tls')).join('\n'));
  const secure =
    served && createTlsServer({ ...SERVER_TIMEOUTS, handshakeTimeout: 20_000, cert: served.cert, key: served.key });
  const server = secure ?? createPlainServer(SERVER_TIMEOUTS);

  const { tokens: tokenStore } = secrets;
  const sessions = new SessionStore(config.sessionSeconds ?? SESSION_SECONDS, clock);
  const fromSecrets = { clientSecret: () => secrets.clientSecret, ca: () => secrets.providerCa };
  const login = oidc && new OidcLogin({ ...oidc, ...fromSecrets, url: url!, clock, log });
  const [grants, hasTokens] = [config.roles ?? [], Boolean(config.tokens?.length)];
  const authenticator = new ConfiguredAuthenticator({
    url,
    grants,
    tokens: tokenStore,
    hasTokens,
    sessions,
    login,
    log,
  });

  const port = await listen(server, 'hub', address, log);
  const hub = new HubServer(server, { ...common, clusters, authenticator, requestsPerSecond, trustedProxies });
  const gate = new AgentAcceptor(hub, tokenStore, clock, log);
  server.on('upgrade', (request, socket, head) => gate.upgrade(request, socket, head));

  const gauge = (name: string, help: string, read: () => number | undefined): void =>
    metrics.collect({ name, help, everyReplica: true }, () => [read() ?? []].flat().map((value) => ({ value })));
  gauge('shardkit_hub_sessions', 'Sessions that are signed in.', () => sessions.size);
  gauge(
    'shardkit_hub_secret_problems',
    'Secrets that cannot be used. The log names them.',
    () => secrets.problems.size,
  );
  gauge(
    'shardkit_hub_certificate_expiry_timestamp_seconds',
    'When the certificate expires.',
    () => served && served.notAfter / 1000,
  );

  const stop = new AbortController();
  const reload = async (): Promise<void> => {
    for (await clock.sleep(reloadMs, stop.signal); !stop.signal.aborted; await clock.sleep(reloadMs, stop.signal)) {
      await secrets.read();
      const { certificate } = secrets;
      if (!certificate || certificate === served) continue;
      secure?.setSecureContext({ cert: certificate.cert, key: certificate.key });
      served = certificate;
      log.info('Serving a new certificate', { expires: new Date(certificate.notAfter) });
    }
  };
  const reloading = reload();
  return {
    port,
    async close() {
      stop.abort();
      await Promise.all([hub.close(), reloading]);
      sessions.endAll();
    },
  };
}
