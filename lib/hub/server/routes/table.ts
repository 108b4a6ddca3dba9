import { shown } from '../../../support/wording';
import { Rejection } from '../http/rejection';
import { fleetRoutes } from './fleet';
import { API_BASE, type Route, type Routes } from './route';
import { serverRoutes } from './servers';
import { sessionRoutes } from './session';
import { setRoutes } from './sets';
import { templateRoutes } from './templates';

export interface Operation {
  readonly method: string;
  /** Such as `/api/v1/clusters/{cluster}`. */
  readonly path: string;
  readonly parameters: readonly string[];
  readonly pattern: RegExp;
  readonly route: Route;
}

const ALL: Routes<''> = { ...sessionRoutes, ...fleetRoutes, ...setRoutes, ...serverRoutes, ...templateRoutes };

/** What is served, checked and described: all from this one table. */
export const OPERATIONS: readonly Operation[] = Object.entries(ALL).map(([key, route]) => {
  const [method, below] = key.split(' ') as [string, string];
  const path = API_BASE + below;
  const parameters = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name!);
  const pattern = new RegExp(`^${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
  return { method, path, parameters, pattern, route: route as Route };
});

export function operationAt(method: string | undefined, path: string, allow: (methods: string) => void): Operation {
  const here = OPERATIONS.filter(({ pattern }) => pattern.test(path));
  const found = here.find((operation) => operation.method === method);
  if (found) return found;
  if (here.length === 0)
    throw new Rejection('NotFound', `there is nothing at ${shown(path)}; /openapi.json lists what there is`);
  const methods = here.map((operation) => operation.method).join(', ');
  allow(methods);
  throw new Rejection('WrongMethod', `${shown(path)} takes ${methods}, not ${method}`);
}
