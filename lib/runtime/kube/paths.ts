import type { Resource } from '../../api/kubernetes/object';

export interface ResourcePath {
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly subresource?: string | undefined;
}

export type QueryParams = Readonly<Record<string, string | number | boolean | undefined>>;

export function pathOf(
  resource: Resource,
  { namespace, name, subresource }: ResourcePath,
  query?: QueryParams,
): string {
  const { group, version, plural, namespaced } = resource;
  let path = group ? `/apis/${group}/${version}` : `/api/${version}`;
  if (namespaced && namespace) path += `/namespaces/${segment(namespace)}`;
  path += `/${plural}`;
  if (name !== undefined) path += `/${segment(name)}`;
  if (subresource) path += `/${subresource}`;
  let separator = '?';
  for (const key in query) {
    const value = query[key];
    if (value === undefined || value === '') continue;
    path += `${separator}${key}=${encodeURIComponent(value)}`;
    separator = '&';
  }
  return path;
}

/** An empty name would address the whole collection, and deleting it would delete everything. */
function segment(name: string): string {
  if (!name || name === '.' || name === '..') throw new Error(`${JSON.stringify(name)} is not the name of an object`);
  return encodeURIComponent(name);
}
