import { BlockList, isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import type { HttpProxy } from './connection';
import { HttpsProxyAgent } from './kubeconfig-libraries';

/** Tunnels to an API server through an HTTP proxy. */
export function tunnelTo(server: string, proxy: string): HttpProxy {
  const { hostname } = new URL(server);
  return {
    origin: new URL(proxy).origin,
    createAgent: (options, signal) =>
      new HttpsProxyAgent({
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
  if (/^https?:/.test(url) && URL.canParse(url)) return url;
  throw new Error(`${configured ? 'proxy-url' : 'HTTPS_PROXY'} must be an http:// or https:// URL`);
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
