import { readFile } from 'node:fs/promises';
import { joinHostPort } from '../../api/kubernetes/names';
import type { InstallMode } from '../../api/platform/install-mode';
import type { Tunnel } from '../../support/proxy';
import { decodeText } from '../../support/saved-text';
import { type Clock, systemClock } from '../clock';
import { messageOf } from '../log';

export interface Credentials {
  /** The Authorization header. */
  readonly authorization?: string | undefined;
  /** A client certificate and its key, as PEM. */
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
}

/** How to reach an API server and authenticate to it. */
export interface Connection {
  /** `https://host:port`, perhaps with a path. */
  readonly server: string;
  /** PEM. @default - the system's certificate authorities */
  readonly ca?: string | undefined;
  readonly insecure?: boolean | undefined;
  readonly serverName?: string | undefined;
  readonly proxy?: Tunnel | undefined;
  readonly headers?: Readonly<Record<string, string | string[]>> | undefined;
  /** The pod's namespace, or the context's. */
  readonly namespace?: string | undefined;
  readonly credentials: CredentialSource;
  /** Decides the group in which our workload kinds are looked for. @default STANDALONE */
  readonly mode?: InstallMode | undefined;
}

/** Called for every request. `refused` holds credentials that the server has just rejected. */
export type CredentialSource = (refused?: Credentials) => Promise<Credentials>;

/** Caches the result of `load` until it expires or is rejected. Concurrent callers share one load. */
export function cachedCredentials(
  load: () => Promise<{ credentials: Credentials; expiresAt: number }>,
  clock: Clock,
): CredentialSource {
  let cached: Awaited<ReturnType<typeof load>> | undefined;
  let loading: Promise<Credentials> | undefined;
  return (refused) => {
    if (cached && cached.credentials !== refused && clock.now() < cached.expiresAt)
      return Promise.resolve(cached.credentials);
    loading ??= load()
      .then((loaded) => {
        cached = loaded;
        return loaded.credentials;
      })
      .finally(() => {
        loading = undefined;
      });
    return loading;
  };
}

const REREAD_MS = 60_000;

/** A token in a file that another process, usually the kubelet, rotates. */
export function tokenFile(path: string, clock: Clock = systemClock, others: Credentials = {}): CredentialSource {
  return cachedCredentials(async () => {
    const bytes = await readFile(path).catch((cause: unknown) => {
      throw new Error(`cannot read the token file: ${messageOf(cause)}`, { cause });
    });
    const token = decodeText(bytes).trim();
    if (!token && !others.cert) throw new Error(`the token file ${path} is empty; write the token to it`);
    return {
      credentials: { ...others, authorization: token && `Bearer ${token}` },
      expiresAt: clock.now() + REREAD_MS,
    };
  }, clock);
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The pod's own service account; undefined outside a pod. */
export async function inClusterConnection(
  env: NodeJS.ProcessEnv,
  directory: string = SERVICE_ACCOUNT,
): Promise<Connection | undefined> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  if (!host) return undefined;
  return {
    server: `https://${joinHostPort(host, port)}`,
    ca: await readFile(`${directory}/ca.crt`, 'utf8'),
    namespace: (await readFile(`${directory}/namespace`, 'utf8')).trim(),
    credentials: tokenFile(`${directory}/token`),
  };
}
