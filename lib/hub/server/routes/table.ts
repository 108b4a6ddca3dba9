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
  readonly route: Route;
}

const ALL: Routes<''> = { ...sessionRoutes, ...fleetRoutes, ...setRoutes, ...serverRoutes, ...templateRoutes };

/** What is served, checked and described: all from this one table. */
export const OPERATIONS: readonly Operation[] = Object.entries(ALL).map(([key, route]) => {
  const [method, below] = key.split(' ') as [string, string];
  return { method, path: API_BASE + below, route: route as Route };
});
