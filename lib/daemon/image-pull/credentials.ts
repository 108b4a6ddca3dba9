import type { Secret } from 'kubernetes-types/core/v1';
import { CopyAnnotation } from '../../api/image-pull';
import type { WantedTag } from '../../api/image-pull/node-image';
import { canonicalRegistry, DOCKER_HUB, parseReference } from '../../support/image-reference';

export interface PullCredential {
  readonly username: string;
  readonly password: string;
}

/** Whether a Secret belongs to a job that wants the tag. Jobs of several namespaces may share a repository. */
export function isSecretAllowedFor({ metadata }: Secret, { ownerReferences: owners = [] }: WantedTag): boolean {
  const jobs = metadata?.annotations?.[CopyAnnotation.jobs]?.split(',');
  if (jobs) return owners.some(({ namespace, name }) => jobs.includes(`${namespace}/${name}`));
  return owners.length === 0 || owners.some(({ namespace }) => namespace === metadata?.namespace);
}

/** The credentials that the kubelet would try for an image, the most specific first. */
export function credentialsFor(image: string, secrets: readonly Secret[]): PullCredential[] {
  return credentialsAmong(image, secrets.flatMap(entriesOf));
}

/** Whether a key of a Docker config, or a pattern of a credential provider, covers an image. */
export function isInScope(image: string, key: string): boolean {
  const { registry, path } = parseReference(image);
  const scope = scopeOf(key);
  return hostMatches(scope.host, registry) && `/${path}`.startsWith(scope.path);
}

/** Picks the Docker config entries that cover an image, the most specific first. */
export function credentialsAmong(image: string, entries: readonly [string, unknown][]): PullCredential[] {
  return entries
    .filter(([key]) => isInScope(image, key))
    .map(([key, entry]) => ({ scope: scopeOf(key), credential: credentialOf(entry) }))
    .sort(({ scope: a }, { scope: b }) => b.path.length - a.path.length || wildcardsIn(a) - wildcardsIn(b))
    .flatMap(({ credential }) => credential ?? []);
}

function entriesOf({ data = {} }: Secret): [string, unknown][] {
  const [current, legacy] = [data['.dockerconfigjson'], data['.dockercfg']];
  try {
    const config = JSON.parse(decoded(current ?? legacy ?? '').trim()) as { auths: object };
    return Object.entries(current ? config.auths : config);
  } catch {
    return [];
  }
}

function credentialOf(entry: unknown): PullCredential | undefined {
  const { auth, username, password } = (entry ?? {}) as Record<string, unknown>;
  const [, user = username, secret = password] =
    (typeof auth === 'string' && /^(.*?):(.*)$/s.exec(decoded(auth))) || [];
  return typeof user === 'string' && typeof secret === 'string' ? { username: user, password: secret } : undefined;
}

function decoded(base64: string): string {
  return Buffer.from(base64, 'base64').toString();
}

/** Parses a Docker config key. The scheme is optional, and Docker Hub's key ends in the API version. */
function scopeOf(key: string): { host: string; path: string } {
  const [, host = '', path = ''] = /^(?:https?:\/\/)?([^/]*)(.*)$/s.exec(key) ?? [];
  return { host: canonicalRegistry(host), path: path.replace(/^\/v[12](\/|$)/, '/').replace(/^\/$/, '') };
}

function wildcardsIn({ host }: { host: string }): number {
  return host.split('*').length;
}

/** A `*` stands for all or part of one label of the host. The port must be the same. */
function hostMatches(pattern: string, host: string): boolean {
  if (!pattern.includes('*') || host === DOCKER_HUB) return pattern === host;
  const parts = pattern.split(/\*+/).map((part) => part.replace(/\W/g, '\\$&'));
  return parts.length <= 8 && new RegExp(`^${parts.join('[^.:]*')}$`).test(host);
}
