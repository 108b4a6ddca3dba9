import { fork, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Grant, HUB_ROLES, type HubConfig } from '../../../lib/api/hub/config';
import { type Asset, dashboardAssets } from '../../../lib/hub/assets';
import { serveHub } from '../../../lib/hub/server/serve';
import { type Clock, systemClock } from '../../../lib/runtime/clock';
import { Metrics } from '../../../lib/runtime/metrics';
import { selfSigned } from '../../../lib/runtime/webhook/self-signed';
import { eventually } from '../eventually';
import { recordedLog } from '../recorded-log';
import { HubClient } from './client';
import { MockAgent, type Views } from './mock-agent';

export interface TestHubOptions {
  /** Priorities by name. @default { eu: 10, us: 0 } */
  clusters?: Record<string, number>;
  /** In addition to the tokens and groups `viewer`, `operator` and `admin`, which have that role everywhere. */
  roles?: Grant[];
  /** Starts a real provider that knows `PEOPLE`. A public client has no secret. */
  oidc?: boolean | 'public';
  config?: Partial<HubConfig>;
  /** Runs build/bundles/hub.js as a process of its own. */
  bundle?: boolean;
  /** @default - the built dashboard */
  assets?: ReadonlyMap<string, Asset>;
  clock?: Clock;
}

/** Keyed by the login name at the provider. */
export const PEOPLE = {
  ada: { email: 'ada@example.com', email_verified: true, groups: ['admin'] },
  otto: { email: 'otto@example.com', email_verified: true, groups: ['operator'] },
  vera: { email: 'vera@example.com', email_verified: true, groups: ['viewer'] },
  guest: { email: 'guest@example.com', email_verified: true },
  unverified: { email: 'ada@example.com', email_verified: false, groups: ['admin'] },
};

export const newToken = () => randomBytes(32).toString('hex');
export const localhostCertificate = () =>
  selfSigned({ dnsNames: ['localhost'], notBefore: Date.now() - 60_000, notAfter: Date.now() + 86_400_000 });

/** The hub's and the provider's configurations both contain the hub's port, so it is chosen before either starts. */
async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export type TestHub = Awaited<ReturnType<typeof startHub>>;

/** A hub on loopback, over TLS, with its secrets in files as in a pod. */
export async function startHub(options: TestHubOptions = {}) {
  const { clusters = { eu: 10, us: 0 }, clock = systemClock } = options;
  const folder = mkdtempSync(join(tmpdir(), 'hub-'));
  const write = (name: string, contents: string | Buffer) => {
    writeFileSync(join(folder, '.new'), contents);
    renameSync(join(folder, '.new'), join(folder, name));
    return join(folder, name);
  };
  const [port, tls, { log, lines }] = [await freePort(), await localhostCertificate(), recordedLog()];
  const url = `${options.config?.tls === 'proxy' ? 'http' : 'https'}://localhost:${port}`;

  const clientId = '1234-hub_1.apps.example.com';
  const secret = options.oidc === 'public' ? undefined : newToken();
  const credentials = secret ? { client_secret: secret } : { token_endpoint_auth_method: 'none' };
  const provider = options.oidc
    ? fork(join(__dirname, 'oidc-provider.mjs'), { stdio: 'ignore', execArgv: [] })
    : undefined;
  provider?.send({
    tls,
    people: PEOPLE,
    clients: [{ client_id: clientId, ...credentials, redirect_uris: [`${url}/auth/callback`] }],
  });
  const issuer: string | undefined = provider && (await once(provider, 'message'))[0];

  const everywhere = { clusters: ['*'], namespaces: ['*'] };
  const roles = [
    ...HUB_ROLES.map((role) => ({ role, tokens: [role], groups: issuer ? [role] : [], ...everywhere })),
    ...(options.roles ?? []),
  ];
  const programs = [...new Set(['roleless', ...roles.flatMap(({ tokens = [] }) => tokens)])];
  /** The tokens of clusters and programs, by name. Each is also in a file with that name. */
  const tokens = Object.fromEntries([...Object.keys(clusters), ...programs].map((name) => [name, newToken()]));
  const held = (name: string) => ({ name, tokenFile: write(name, `${tokens[name]}\n`) });
  const config: HubConfig = {
    url: `https://localhost:${port}`,
    tls: { certFile: write('tls.crt', tls.cert), keyFile: write('tls.key', tls.key) },
    clusters: Object.entries(clusters).map(([name, priority]) => ({ ...held(name), priority })),
    tokens: programs.map(held),
    oidc: issuer
      ? { issuer, clientId, clientSecretFile: secret && write('client', secret), caFile: write('ca', tls.cert) }
      : undefined,
    roles,
    requestsPerSecond: 10_000,
    ...options.config,
  };

  const inProcess = async () => {
    const [address, assets, metrics] = [
      { host: '127.0.0.1', port },
      options.assets ?? dashboardAssets(),
      new Metrics(),
    ];
    return (await serveHub({ config, address, reloadMs: 50, assets, clock, log, metrics })).close;
  };
  const asProcess = async () => {
    const flags = [`--config=${write('hub.json', JSON.stringify(config))}`, `--bind-address=127.0.0.1:${port}`];
    const bundle = [join(__dirname, '../../../build/bundles/hub.js'), '--health-probe-bind-address=127.0.0.1:0'];
    const child = spawn('setpriv', ['--pdeathsig', 'KILL', process.execPath, ...bundle, ...flags], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(child, 'close');
    await new Promise((resolve, reject) => {
      void exited.then(() => reject(new Error(`the hub ended: ${JSON.stringify(lines.at(-1))}`)));
      createInterface(child.stdout).on('line', (line) => {
        lines.push(JSON.parse(line));
        if (lines.at(-1)!.listener === 'health') resolve(undefined);
      });
    });
    return async () => void (child.kill(), await exited);
  };

  let close: (() => Promise<void>) | undefined;
  const agents: MockAgent[] = [];
  const hub = {
    url,
    /** The CA of both the hub and the provider. */
    ca: tls.cert,
    issuer,
    tokens,
    /** Replaces a file, as the kubelet does when a Secret changes. */
    write,
    /** What the hub has logged. */
    lines,
    /** A client with the named token, or without credentials. */
    client: (program?: string) =>
      new HubClient(url, tls.cert, program ? { authorization: `Bearer ${tokens[program]}` } : {}),
    /** Connects a mock agent, and waits until the hub has its full state. */
    async agent(cluster: string, views: Views | MockAgent = {}) {
      const reports = () =>
        lines.filter((line) => line.msg === 'An agent has reported' && line.cluster === cluster).length;
      const [agent, before] = [views instanceof MockAgent ? views : new MockAgent(views), reports()];
      agents.push(await agent.dial(url, tokens[cluster], tls.cert));
      await eventually(() => reports() > before, { timeoutMs: 20_000 });
      return agent;
    },
    /** Starts it again after `stop`, at the same address and with an empty view. */
    start: async () => {
      close = await (options.bundle ? asProcess() : inProcess());
    },
    async stop() {
      await close?.();
      close = undefined;
    },
    async close() {
      await Promise.all(agents.map((agent) => agent.disconnect()));
      await hub.stop();
      provider?.kill();
      rmSync(folder, { recursive: true });
    },
  };
  await hub.start().catch(async (error) => {
    await hub.close();
    throw error;
  });
  return hub;
}
