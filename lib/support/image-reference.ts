export const DOCKER_HUB = 'docker.io';

/** An image name, taken apart, with Docker's short forms written out. */
export interface ImageReference {
  /** Host, and port if any. */
  readonly registry: string;
  readonly path: string;
  readonly tag?: string | undefined;
  readonly digest?: string | undefined;
}

const HOST = /^([a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*|\[[a-f\d:]+\])(:\d{1,5})?$/i;
const PATH_PART = /^[a-z\d]+((\.|__?|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
export const DIGEST = /^sha256:[a-f\d]{64}$/;

function splitAt(text: string, index: number): [string, string | undefined] {
  return index < 0 ? [text, undefined] : [text.slice(0, index), text.slice(index + 1)];
}

/** Docker Hub goes by several host names. */
export function canonicalRegistry(host: string): string {
  const lower = host.toLowerCase();
  return ['index.docker.io', 'registry-1.docker.io'].includes(lower) ? DOCKER_HUB : lower;
}

/** `what` names the prop or flag that the text came from. */
export function parseReference(text: string, what = 'image'): ImageReference {
  const invalid = (remedy: string): Error =>
    new Error(`${what} ${JSON.stringify(text)} is not an image name: ${remedy}`);
  if (typeof text !== 'string' || text === '') throw invalid('give one such as registry.example.com/games/shardkit');
  if (text.includes('://')) throw invalid('leave out the scheme');

  const [tagged, digest] = splitAt(text, text.indexOf('@'));
  const colon = tagged.lastIndexOf(':');
  const [name, tag] = splitAt(tagged, colon > tagged.lastIndexOf('/') ? colon : -1);
  const [first, rest] = splitAt(name, name.indexOf('/'));
  const hasHost = rest !== undefined && (/[.:]/.test(first) || first === 'localhost');
  const registry = hasHost ? canonicalRegistry(first) : DOCKER_HUB;
  const path = hasHost ? rest : name;

  if (name.length > 255) throw invalid('keep it to 255 characters before the tag');
  if (!HOST.test(registry) || !URL.canParse(`https://${registry}`)) {
    throw invalid('start it with a host name and an optional port');
  }
  if (!path.split('/').every((part) => PATH_PART.test(part))) {
    throw invalid('use lower-case letters and digits in its path, joined by ".", "_", "-" or "/"');
  }
  if (tag !== undefined && !TAG.test(tag)) throw invalid('a tag is up to 128 letters, digits, "_", "." and "-"');
  if (digest !== undefined && !DIGEST.test(digest)) throw invalid('a digest is "sha256:" and 64 hex digits');
  return { registry, path: registry === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path, tag, digest };
}

export function formatReference({ registry, path, tag, digest }: ImageReference): string {
  return `${registry}/${path}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
}

/** The stock image that our code runs on. */
export const DEFAULT_BASE = 'docker.io/library/node:24-slim';
