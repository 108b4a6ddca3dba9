import type { HTTPGetAction, Pod } from 'kubernetes-types/core/v1';
import { request as plainRequest } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { connect, isIPv4 } from 'node:net';
import { joinHostPort } from '../api/kubernetes/names';

/** The target of a probe or hook. The address is always the pod's own. */
export interface PodEndpoint {
  readonly address: string;
  readonly port: number;
  readonly timeoutMs: number;
}

export interface HttpProbeResponse {
  readonly status: number;
  readonly body: string;
}

type HttpRequest = Pick<HTTPGetAction, 'path' | 'scheme' | 'httpHeaders'>;

const MAX_REDIRECTS = 10;

/** Prefers the IPv4 address of a dual-stack pod, because game query protocols support only IPv4. */
export function podAddressOf({ status }: Pod): string | undefined {
  return status?.podIPs?.map(({ ip }) => ip).find((ip) => isIPv4(ip ?? '')) ?? status?.podIP;
}

export function tcpConnect({ address, port, timeoutMs }: PodEndpoint): Promise<void> {
  return new Promise((resolve, reject) => {
    const socket = connect({ host: address, port, timeout: timeoutMs }, () => {
      socket.destroy();
      resolve();
    });
    socket.on('timeout', () => socket.destroy(new Error(`no connection within ${timeoutMs / 1000} s`)));
    socket.on('error', reject);
  });
}

/** Reads at most `maxBytes` of the body. A redirect to another host or port is returned instead of followed. */
export async function httpGet(
  endpoint: PodEndpoint,
  request: HttpRequest,
  maxBytes: number,
): Promise<HttpProbeResponse> {
  const { address, port, timeoutMs } = endpoint;
  const { path = '/', scheme = 'HTTP', httpHeaders = [] } = request;
  const origin = `${scheme.toLowerCase()}://${joinHostPort(address, port)}`;
  // The slash ends the authority, so that no path can name another host.
  let url = new URL(`${origin}/${path.replace(/^\//, '')}`);
  const headers = {
    'user-agent': 'kube-probe',
    accept: '*/*',
    ...Object.fromEntries(httpHeaders.map(({ name, value }) => [name.toLowerCase(), value])),
  };
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { location, ...reply } = await requestOnce(url, { headers, signal: deadline.signal, maxBytes });
      const next = location !== undefined && URL.canParse(location, url.href) ? new URL(location, url) : undefined;
      if (reply.status < 300 || reply.status > 399 || next?.origin !== url.origin) return reply;
      url = next;
    }
    throw new Error(`more than ${MAX_REDIRECTS} redirects`);
  } catch (error) {
    throw deadline.signal.aborted ? new Error(`no answer within ${timeoutMs / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}

function requestOnce(
  url: URL,
  { maxBytes, ...options }: { headers: Record<string, string>; signal: AbortSignal; maxBytes: number },
): Promise<HttpProbeResponse & { location: string | undefined }> {
  const send = url.protocol === 'https:' ? tlsRequest : plainRequest;
  return new Promise((resolve, reject) => {
    // Like the kubelet, skip certificate checks: no certificate names a pod's IP address.
    const outgoing = send(url, { ...options, agent: false, rejectUnauthorized: false }, (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const finish = (): void => {
        const body = Buffer.concat(chunks, Math.min(size, maxBytes)).toString();
        resolve({ status: response.statusCode ?? 0, body, location: response.headers.location });
        outgoing.destroy();
      };
      response.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size >= maxBytes) finish();
      });
      response.on('end', finish).on('error', reject);
    });
    outgoing.on('error', reject).end();
  });
}
