import { Agent, type AgentOptions } from 'node:https';
import { BlockList, isIP, Socket } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { HttpsProxyAgent } from 'hpagent';
import { SocksClient } from 'socks';

const SOCKS_PORT = 1080;

export interface Tunnel {
  /** The proxy's, for messages, so it has no user name or password. */
  readonly origin: string;
  /** `signal` cancels the connections that are still being opened. */
  createAgent(options: AgentOptions, signal?: AbortSignal): Agent;
}

/** Reaches an HTTPS server through an HTTP or SOCKS 5 proxy. */
export function tunnelTo(server: string, proxy: string): Tunnel {
  const [{ hostname }, url] = [new URL(server), new URL(proxy)];
  return {
    origin: `${url.protocol}//${url.host}`,
    createAgent: (options, signal) =>
      url.protocol.startsWith('socks')
        ? socksAgent(url, options, signal)
        : new HttpsProxyAgent({
            ...options,
            proxy,
            // hpagent passes `signal` on to the CONNECT request, although its types omit it.
            proxyRequestOptions: { signal } as object,
            // An IPv6 address needs its brackets in the CONNECT request, and has none in a certificate.
            host: hostname,
            checkServerIdentity: (name, certificate) => checkServerIdentity(withoutBrackets(name), certificate),
          }),
  };
}

/** The proxy resolves the server's name, as it does for kubectl: a private name is known only on its side. */
function socksAgent(url: URL, options: AgentOptions, signal: AbortSignal | undefined): Agent {
  const proxy = {
    type: 5 as const,
    host: withoutBrackets(url.hostname),
    port: Number(url.port) || SOCKS_PORT,
    userId: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
  };
  const agent = new Agent(options);
  const startTls = agent.createConnection.bind(agent);
  agent.createConnection = (target, done): undefined => {
    const destination = { host: target.host ?? '', port: Number(target.port) };
    const socket = new Socket();
    const cancel = (): void => void socket.destroy(new Error('cancelled'));
    signal?.addEventListener('abort', cancel);
    socket.connect(proxy.port, proxy.host);
    SocksClient.createConnection({ command: 'connect', proxy, destination, existing_socket: socket })
      .finally(() => signal?.removeEventListener('abort', cancel))
      .then(() => done?.(null, startTls({ ...target, socket } as ConnectionOptions) ?? socket))
      .catch((error: Error) => done?.(error, socket));
  };
  return agent;
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

/** The proxy that kubectl would use: the cluster's `proxy-url`, or else `HTTPS_PROXY` unless `NO_PROXY` exempts it. */
export function proxyFor(server: string, configured: string | undefined, env: NodeJS.ProcessEnv): string | undefined {
  const { hostname, port } = new URL(server);
  const host = withoutBrackets(hostname);
  const exemptions = ['localhost', '127.0.0.0/8', '::1', ...(env.NO_PROXY ?? env.no_proxy ?? '').split(',')];
  const exempt = exemptions.some((entry) => matchesNoProxy(entry.trim().toLowerCase(), host, port || '443'));
  const proxy = configured || (exempt ? undefined : env.HTTPS_PROXY || env.https_proxy);
  if (!proxy) return undefined;
  const url = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (/^(https?|socks5h?):/.test(url) && URL.canParse(url)) return url;
  throw new Error(`${configured ? 'proxy-url' : 'HTTPS_PROXY'} must be an http://, https:// or socks5:// URL`);
}

function matchesNoProxy(entry: string, host: string, port: string): boolean {
  if (entry === '*' || entry === host || entry === `${host}:${port}`) return true;
  const [network = '', bits] = entry.split('/');
  const family = isIP(host);
  if (bits === undefined) return !family && entry !== '' && host.endsWith(entry.replace(/^\*?\.?/, '.'));
  if (!family || isIP(network) !== family || !/^\d+$/.test(bits) || Number(bits) > (family === 4 ? 32 : 128)) {
    return false;
  }
  const range = new BlockList();
  range.addSubnet(network, Number(bits), family === 4 ? 'ipv4' : 'ipv6');
  return range.check(host, family === 4 ? 'ipv4' : 'ipv6');
}
