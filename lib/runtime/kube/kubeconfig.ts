import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { decodeText } from '../../support/saved-text';
import { type Clock, systemClock } from '../clock';
import { messageOf } from '../log';
import { type Connection, type CredentialSource, inClusterConnection, tokenFile } from './connection';
import { execCredentials, type ExecPlugin } from './exec-plugin';
import { besideFile, type Found, mergeKubeconfigs, type MergedKubeconfig } from './kubeconfig-files';
import { proxyFor, tunnelTo } from './proxy';

export interface ConnectOptions {
  /** `--kubeconfig`. @default - the files in `KUBECONFIG`, else `~/.kube/config`, else the pod's service account */
  readonly kubeconfig?: string | undefined;
  /** The text of a kubeconfig, in place of any file. */
  readonly text?: string;
  /** `--context`. @default - the current context */
  readonly context?: string | undefined;
  readonly env: NodeJS.ProcessEnv;
  /** Standard input is a terminal that a credential plugin may use. @default false */
  readonly interactive?: boolean;
  readonly clock?: Clock;
}

interface Cluster {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
  extensions?: { name: string; extension: unknown }[];
}

interface User {
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  exec?: ExecPlugin;
  'auth-provider'?: { name?: string; config?: { 'id-token'?: string } };
}

/** Finds the cluster as kubectl does. Every failure is one line that says what to fix. */
export async function connect(options: ConnectOptions): Promise<Connection & { readonly context?: string }> {
  const { kubeconfig, env } = options;
  const listed = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const usual = listed.length > 0 ? listed : [join(env.HOME || homedir(), '.kube', 'config')];
  const paths = kubeconfig ? [kubeconfig] : usual;
  const config = await (options.text ? mergeKubeconfigs(['kubeconfig'], options.text) : mergeKubeconfigs(paths));
  if (config.files.length === 0) {
    const inCluster = kubeconfig || options.context ? undefined : await inClusterConnection(env);
    if (inCluster) return inCluster;
    throw new Error(`found no kubeconfig at ${paths.join(', ')}; name one with --kubeconfig or KUBECONFIG`);
  }

  const name = options.context || config.currentContext;
  if (!name) throw new Error(`${config.files.join(', ')}: no current-context is set; choose one with --context`);
  const context = find<{ cluster?: string; user?: string; namespace?: string }>(config, 'context', name);
  const cluster = find<Cluster>(config, 'cluster', context.value.cluster ?? '');
  const user = context.value.user ? find<User>(config, 'user', context.value.user) : { ...context, value: {} as User };
  const server = serverOf(cluster);
  const ca = await pemOf(cluster, 'certificate-authority');
  const { as, 'as-uid': uid, 'as-groups': groups } = user.value;
  const proxy = proxyFor(server, cluster.value['proxy-url'], env);
  return {
    context: name,
    server,
    ca,
    insecure: cluster.value['insecure-skip-tls-verify'] === true,
    serverName: cluster.value['tls-server-name'],
    proxy: proxy && server.startsWith('https:') ? tunnelTo(server, proxy) : undefined,
    namespace: context.value.namespace ? String(context.value.namespace) : undefined,
    headers: {
      ...(as && { 'impersonate-user': headerValue(as) }),
      ...(uid && { 'impersonate-uid': headerValue(uid) }),
      ...(groups?.length && { 'impersonate-group': [groups].flat().map(headerValue) }),
    },
    // As in kubectl, no secret is sent in the clear.
    credentials: server.startsWith('http:')
      ? () => Promise.resolve({})
      : await credentialsOf(user, clusterInfo(cluster.value, ca), options),
  };
}

/** Node sends headers as Latin-1, and the API server reads them as UTF-8. */
function headerValue(value: unknown): string {
  return Buffer.from(String(value)).toString('latin1');
}

function find<T>(config: MergedKubeconfig, section: 'cluster' | 'user' | 'context', name: string): Found<T> {
  const found = config[section].get(String(name));
  if (found) return found as Found<T>;
  const known = [...config[section].keys()].join(', ') || 'none';
  throw new Error(`${config.files.join(', ')}: has no ${section} named ${JSON.stringify(name)}; it has: ${known}`);
}

function serverOf({ value: { server = '' }, file }: Found<Cluster>): string {
  const url = /^\w+:\/\//.test(server) ? server : `https://${server}`;
  if (server && /^https?:/.test(url) && URL.canParse(url)) return url;
  throw new Error(
    `${file}: the cluster's server must be a URL such as https://host:6443, got ${JSON.stringify(server)}`,
  );
}

/** A field that is given in base64 as `<field>-data`, or else as a path. */
async function pemOf({ value, file }: Found<object>, field: string): Promise<string | undefined> {
  const { [field]: path, [`${field}-data`]: data } = value as Record<string, unknown>;
  if (!data && !path) return undefined;
  const bytes = data
    ? Buffer.from(String(data), 'base64')
    : await readFile(besideFile(file, String(path))).catch((cause: unknown) => {
        throw new Error(`${file}: cannot read ${field}: ${messageOf(cause)}`, { cause });
      });
  const pem = decodeText(bytes);
  if (/-----BEGIN [^]+-----END /.test(pem)) return pem;
  throw new Error(`${file}: ${data ? `${field}-data must be PEM in base64` : `${field} must name a PEM file`}`);
}

function clusterInfo(cluster: Cluster, ca: string | undefined): object {
  const { extensions, 'certificate-authority': path, ...plain } = cluster;
  return {
    ...plain,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}

async function credentialsOf(user: Found<User>, cluster: object, options: ConnectOptions): Promise<CredentialSource> {
  const { env, interactive = false, clock = systemClock } = options;
  const { file, value } = user;
  const { exec, username, password = '', 'auth-provider': provider } = value;
  const pair = { cert: await pemOf(user, 'client-certificate'), key: await pemOf(user, 'client-key') };
  try {
    if (!pair.cert !== !pair.key) throw new Error('one of them is missing');
    if (pair.cert) createSecureContext(pair);
  } catch (cause) {
    throw new Error(`${file}: client-certificate and client-key are not a pair: ${messageOf(cause)}`, { cause });
  }

  if (value.tokenFile) return tokenFile(besideFile(file, value.tokenFile), clock, pair);
  const token = value.token ?? provider?.config?.['id-token'];
  if (exec && !token && !pair.cert) {
    if (typeof exec.command !== 'string') throw new Error(`${file}: the user's exec needs a command`);
    const command = /[\\/]/.test(exec.command) ? besideFile(file, exec.command) : exec.command;
    return execCredentials({ ...exec, command }, { env, clock, interactive, cluster });
  }
  if (provider && !token) {
    throw new Error(`${file}: auth-provider ${provider.name} is not supported; use your provider's exec plugin`);
  }
  const basic = username && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const credentials = { ...pair, authorization: token ? `Bearer ${String(token).trim()}` : basic };
  return () => Promise.resolve(credentials);
}
