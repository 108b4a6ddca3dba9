// The tests' own client, as cluster administrator. It shares no code with lib/runtime, so it shares no bug either.
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import { apiVersionOf, type Ref, type Resource } from '../../lib/api/kubernetes/object';
import { resource } from '../../lib/api/kubernetes/resources';
import { cluster } from './cluster-facts';

export type Query = Record<string, string | undefined>;

export interface RequestOptions {
  readonly body?: unknown;
  readonly contentType?: string;
  readonly query?: Query;
}

export interface PatchOptions {
  /** @default 'merge' */
  readonly type?: keyof typeof PATCH_TYPES;
  readonly subresource?: string;
  readonly query?: Query;
}

export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
};

let connection: { server: string; token: string; agent: Agent } | undefined;

function connect() {
  const { clusters, users } = parse(readFileSync(cluster.kubeconfig, 'utf8'));
  const ca = Buffer.from(clusters[0].cluster['certificate-authority-data'], 'base64');
  return { server: clusters[0].cluster.server, token: users[0].user.token, agent: new Agent({ keepAlive: true, ca }) };
}

/** Sends a request and returns the response unread. */
export function open(method: string, path: string, { body, contentType, query = {} }: RequestOptions = {}) {
  const { server, token, agent } = (connection ??= connect());
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined) as string[][]);
  const payload = Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body) ?? '');
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': contentType ?? 'application/json',
    'content-length': payload.length,
  };
  return new Promise<IncomingMessage>((resolve, reject) => {
    httpsRequest(`${server}${path}${search.size ? `?${search}` : ''}`, { method, agent, headers }, resolve)
      .on('error', reject)
      .end(payload);
  });
}

async function request(method: string, path: string, options?: RequestOptions): Promise<any> {
  const response = await open(method, path, options);
  const body = await text(response);
  const answer = response.headers['content-type']?.includes('json') ? JSON.parse(body) : body;
  if (response.statusCode! < 300) return answer;
  throw new ApiError(response.statusCode!, `${method} ${path}: ${response.statusCode} ${answer.message ?? answer}`);
}

const rootOf = (apiVersion: string) => (apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`);

export function pathOf(kind: Resource, { namespace, name }: Partial<Ref> = {}, subresource?: string) {
  const scope = kind.namespaced && namespace && `namespaces/${namespace}`;
  return [rootOf(apiVersionOf(kind)), scope, kind.plural, name, subresource].filter(Boolean).join('/');
}

/** For `.catch`: turns these refusals into `undefined`. */
export function tolerate(...codes: number[]) {
  return (error: unknown) => {
    if (!(error instanceof ApiError && codes.includes(error.code))) throw error;
  };
}

const discovered = new Map<string, Resource>();

async function resourceOf({ apiVersion, kind }: { apiVersion: string; kind: string }) {
  const key = `${apiVersion} ${kind}`;
  if (!discovered.has(key)) {
    const { resources } = await request('GET', rootOf(apiVersion));
    const found = resources.find((entry: any) => entry.kind === kind && !entry.name.includes('/'));
    if (!found) throw new Error(`The cluster does not serve ${key}`);
    discovered.set(key, resource(apiVersion, kind, found.name, found.namespaced ? 'Namespaced' : 'Cluster'));
  }
  return discovered.get(key)!;
}

export const api = {
  request,
  resourceOf,
  /** Throws when the object is missing, which suits `eventually`. */
  get: (kind: Resource, ref: Ref) => request('GET', pathOf(kind, ref)),
  find: (kind: Resource, ref: Ref) => api.get(kind, ref).catch(tolerate(404)),
  async list(kind: Resource, { namespace, ...query }: Query = {}): Promise<any[]> {
    return (await request('GET', pathOf(kind, { namespace }), { query })).items;
  },
  create(kind: Resource, object: any, query?: Query) {
    const body = { apiVersion: apiVersionOf(kind), kind: kind.kind, ...object };
    return request('POST', pathOf(kind, { namespace: object.metadata?.namespace }), { body, query });
  },
  replace: (kind: Resource, object: any) => request('PUT', pathOf(kind, object.metadata), { body: object }),
  patch(kind: Resource, ref: Ref, body: unknown, { type = 'merge', subresource, query }: PatchOptions = {}) {
    return request('PATCH', pathOf(kind, ref, subresource), { body, query, contentType: PATCH_TYPES[type] });
  },
  /** A forced server-side apply of any manifest. */
  async apply(manifest: any, query?: Query) {
    const options = { type: 'apply', query: { fieldManager: 'test', force: 'true', ...query } } as const;
    return api.patch(await resourceOf(manifest), manifest.metadata, manifest, options);
  },
  /** Does not wait, and does not mind a missing object. */
  delete(kind: Resource, ref: Ref, query?: Query) {
    return request('DELETE', pathOf(kind, ref), { query }).catch(tolerate(404));
  },
};
