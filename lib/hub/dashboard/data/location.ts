import type { Address } from '../../server/contract';
import { keyOf } from '../model/fleet';
import { Observable } from './observable';

/** Where the page is. It lives in the fragment, so the hub serves one page and never sees a search. */
export interface Place {
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

function read(): Place {
  const [, path = '', query = ''] = /^#?([^?]*)\??(.*)$/s.exec(location.hash)!;
  return { path: path.split('/').filter(Boolean), query: new URLSearchParams(query) };
}

export const place = new Observable(read());
addEventListener('hashchange', () => place.set(read()));

/** Names of clusters and objects are DNS labels, which need no escaping. */
export function linkTo(path: readonly string[], query: Record<string, string> = {}): string {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${path.join('/')}${search && `?${search}`}`;
}

export function goTo(link: string): void {
  history.pushState(null, '', link);
  place.set(read());
}

/** Goes somewhere without a step for the Back button. */
export function moveTo(link: string): void {
  history.replaceState(null, '', link);
  place.set(read());
}

export function refine(changes: Record<string, string>): void {
  const { path, query } = place.value;
  moveTo(linkTo(path, { ...Object.fromEntries(query), ...changes }));
}

export const clusterLink = (cluster: string): string => linkTo(['clusters', cluster]);
export const setLink = (set: Address): string => linkTo(['sets', keyOf(set)]);
export const serverLink = (server: Address): string => linkTo(['servers', keyOf(server)]);
