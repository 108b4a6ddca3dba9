import type { ObjectAddress } from '../../server/contract';
import { keyOf } from '../model/fleet';
import { Observable } from './observable';

/** The current route. It is kept in the URL fragment, so the hub serves a single page and never sees search terms. */
export interface PageLocation {
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

function read(): PageLocation {
  const [, path = '', query = ''] = /^#?([^?]*)\??(.*)$/s.exec(location.hash)!;
  return { path: path.split('/').filter(Boolean), query: new URLSearchParams(query) };
}

export const pageLocation = new Observable(read());
addEventListener('hashchange', () => pageLocation.set(read()));

/** Names of clusters and objects are DNS labels, which need no escaping. */
export function linkTo(path: readonly string[], query: Record<string, string> = {}): string {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${path.join('/')}${search && `?${search}`}`;
}

export function navigate(link: string): void {
  history.pushState(null, '', link);
  pageLocation.set(read());
}

/** Navigates without adding a history entry. */
export function replaceLocation(link: string): void {
  history.replaceState(null, '', link);
  pageLocation.set(read());
}

export function updateQuery(changes: Record<string, string>): void {
  const { path, query } = pageLocation.value;
  replaceLocation(linkTo(path, { ...Object.fromEntries(query), ...changes }));
}

export const clusterLink = (cluster: string): string => linkTo(['clusters', cluster]);
export const setLink = (set: ObjectAddress): string => linkTo(['sets', keyOf(set)]);
export const serverLink = (server: ObjectAddress): string => linkTo(['servers', keyOf(server)]);
