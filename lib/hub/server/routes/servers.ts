import { COMMAND_RESULTS, COMMAND_ROLES, QUERY_RESULTS, type ServerChange, serverChange } from '../../protocol';
import { actOnServer, actOnServers } from '../agents/bulk';
import { Rejection } from '../http/rejection';
import * as items from '../schemas/items';
import * as requests from '../schemas/requests';
import { logRoute } from './logs';
import type { Routes } from './route';

const changed = COMMAND_RESULTS.scale;

function nonEmpty(change: ServerChange, path: string[]): ServerChange {
  if (Object.keys(change).length > 0) return change;
  const message = `changes nothing; give one of ${Object.keys(serverChange.shape).join(', ')}`;
  throw Rejection.invalid('body', [{ path, message }]);
}

export const serverRoutes: Routes<'servers'> = {
  'GET /servers': {
    id: 'listServers',
    summary: 'A page of servers.',
    role: 'viewer',
    query: requests.serverQuery,
    result: items.pageOf(items.server),
    handle: ({ lists, query, caller }) => lists.page('servers', query, caller.permissions),
  },
  'PATCH /servers': {
    id: 'updateServers',
    summary: 'Sets opsState, priorities or network on many servers. Each has a result of its own.',
    role: COMMAND_ROLES.updateServers,
    body: requests.updateServers,
    result: items.bulkResult,
    handle: ({ desk, caller, body: { servers, change, confirm } }) =>
      actOnServers(desk, caller, servers, { type: 'updateServers', change: nonEmpty(change, ['change']), confirm }),
  },
  'POST /servers/restart': {
    id: 'restartServers',
    summary: 'Restarts many servers at once, whoever is playing. Each has a result of its own.',
    role: COMMAND_ROLES.restartServers,
    body: requests.restartServers,
    result: items.bulkResult,
    handle: ({ desk, caller, body }) => actOnServers(desk, caller, body.servers, { type: 'restartServers' }),
  },
  'GET /servers/{cluster}/{namespace}/{name}': {
    id: 'getServer',
    summary: 'One server.',
    role: 'viewer',
    result: items.server,
    handle: ({ desk, caller, at }) => desk.find(caller, 'servers', at),
  },
  'PATCH /servers/{cluster}/{namespace}/{name}': {
    id: 'updateServer',
    summary: 'Sets opsState, priorities or network.',
    role: COMMAND_ROLES.updateServers,
    body: requests.updateServer,
    result: changed,
    handle: ({ desk, caller, at, body: { uid, confirm, ...change } }) =>
      actOnServer(desk, caller, { ...at, uid }, { type: 'updateServers', change: nonEmpty(change, []), confirm }),
  },
  'POST /servers/{cluster}/{namespace}/{name}/restart': {
    id: 'restartServer',
    summary: 'Restarts it at once, whoever is playing.',
    role: COMMAND_ROLES.restartServers,
    body: requests.onServer,
    result: changed,
    handle: ({ desk, caller, at, body }) => actOnServer(desk, caller, { ...at, ...body }, { type: 'restartServers' }),
  },
  'POST /servers/{cluster}/{namespace}/{name}/backup': {
    id: 'backUpServer',
    summary: 'Starts a backup. Its progress is in /backups.',
    role: COMMAND_ROLES.backUp,
    body: requests.onServer,
    result: COMMAND_RESULTS.backUp,
    status: 202,
    handle({ desk, caller, at, body }) {
      const server = desk.target(caller, 'servers', at, body.uid).name;
      return desk.command(caller, at.cluster, { type: 'backUp', namespace: at.namespace, server });
    },
  },
  'POST /servers/{cluster}/{namespace}/{name}/restore': {
    id: 'restoreServer',
    summary: 'Starts to replace its world with a backup. Its progress is in /backups.',
    role: COMMAND_ROLES.restore,
    body: requests.restore,
    result: COMMAND_RESULTS.restore,
    status: 202,
    handle({ desk, caller, at, body: { uid, backup } }) {
      const server = desk.target(caller, 'servers', at, uid).name;
      return desk.command(caller, at.cluster, { type: 'restore', namespace: at.namespace, server, backup });
    },
  },
  'GET /servers/{cluster}/{namespace}/{name}/why': {
    id: 'explainServer',
    summary: 'Why it is not ready, or not updated.',
    role: 'viewer',
    result: QUERY_RESULTS.why,
    handle: ({ desk, caller, at, http }) =>
      desk.query(
        caller,
        at.cluster,
        { type: 'why', namespace: at.namespace, server: at.name },
        { signal: http.req.raw.signal },
      ),
  },
  'GET /servers/{cluster}/{namespace}/{name}/details': {
    id: 'getServerDetails',
    summary: 'Its labels, annotations and containers.',
    role: 'viewer',
    result: QUERY_RESULTS.details,
    handle: ({ desk, caller, at, http }) =>
      desk.query(
        caller,
        at.cluster,
        { type: 'details', namespace: at.namespace, server: at.name },
        { signal: http.req.raw.signal },
      ),
  },
  'GET /servers/{cluster}/{namespace}/{name}/events': {
    id: 'listServerEvents',
    summary: 'Its events, newest first.',
    role: 'viewer',
    result: QUERY_RESULTS.events,
    handle: ({ desk, caller, at: { cluster, namespace, name }, http }) =>
      desk.query(caller, cluster, { type: 'events', namespace, of: 'server', name }, { signal: http.req.raw.signal }),
  },
  'GET /servers/{cluster}/{namespace}/{name}/backups': {
    id: 'listBackups',
    summary: 'Its backups and restores, newest first.',
    role: 'viewer',
    result: QUERY_RESULTS.backups,
    handle: ({ desk, caller, at, http }) =>
      desk.query(
        caller,
        at.cluster,
        { type: 'backups', namespace: at.namespace, server: at.name },
        { signal: http.req.raw.signal },
      ),
  },
  'GET /servers/{cluster}/{namespace}/{name}/logs': logRoute,
};
