import { COMMAND_RESULTS, COMMAND_ROLES, type CommandOf, QUERY_RESULTS } from '../../protocol';
import * as items from '../schemas/items';
import * as requests from '../schemas/requests';
import type { Call, Routes } from './route';

type OnSet = { uid?: string | undefined; confirm?: boolean | undefined };

function onSet({ desk, caller, at }: Call, { uid, confirm }: OnSet): Omit<CommandOf<'pause'>, 'type'> {
  return { namespace: at.namespace, set: desk.target(caller, 'sets', at, uid), confirm };
}

function plain(
  type: 'pause' | 'resume' | 'stop' | 'start',
  summary: string,
): Routes<'sets'>['POST /sets/{cluster}/{namespace}/{name}/pause'] {
  return {
    id: `${type}Set`,
    summary,
    role: COMMAND_ROLES[type],
    body: requests.onSet,
    result: COMMAND_RESULTS[type],
    handle: (call) => call.desk.command(call.caller, call.at.cluster, { type, ...onSet(call, call.body) }),
  };
}

export const setRoutes: Routes<'sets'> = {
  'GET /sets': {
    id: 'listSets',
    summary: 'A page of sets.',
    role: 'viewer',
    query: requests.setQuery,
    result: items.pageOf(items.set),
    handle: ({ lists, query, caller }) => lists.page('sets', query, caller.permissions),
  },
  'GET /sets/{cluster}/{namespace}/{name}': {
    id: 'getSet',
    summary: 'One set.',
    role: 'viewer',
    result: items.set,
    handle: ({ desk, caller, at }) => desk.find(caller, 'sets', at),
  },
  'DELETE /sets/{cluster}/{namespace}/{name}': {
    id: 'deleteDedicated',
    summary: 'Deletes a dedicated server that was made from a template.',
    role: COMMAND_ROLES.deleteDedicated,
    query: requests.onSet,
    result: COMMAND_RESULTS.deleteDedicated,
    handle: (call) =>
      call.desk.command(call.caller, call.at.cluster, { type: 'deleteDedicated', ...onSet(call, call.query) }),
  },
  'GET /sets/{cluster}/{namespace}/{name}/events': {
    id: 'listSetEvents',
    summary: "The set's events, newest first.",
    role: 'viewer',
    result: QUERY_RESULTS.events,
    handle: ({ desk, caller, at: { cluster, namespace, name }, http }) =>
      desk.query(caller, cluster, { type: 'events', namespace, of: 'set', name }, { signal: http.req.raw.signal }),
  },
  'GET /sets/{cluster}/{namespace}/{name}/revisions': {
    id: 'listRevisions',
    summary: 'What it can be rolled back to, newest first.',
    role: 'viewer',
    result: QUERY_RESULTS.revisions,
    handle: ({ desk, caller, at: { cluster, namespace, name }, http }) =>
      desk.query(caller, cluster, { type: 'revisions', namespace, set: name }, { signal: http.req.raw.signal }),
  },
  'POST /sets/{cluster}/{namespace}/{name}/scale': {
    id: 'scaleSet',
    summary: 'Sets the number of servers.',
    role: COMMAND_ROLES.scale,
    body: requests.scale,
    result: COMMAND_RESULTS.scale,
    handle: (call) =>
      call.desk.command(call.caller, call.at.cluster, {
        type: 'scale',
        ...onSet(call, call.body),
        replicas: call.body.replicas,
      }),
  },
  'POST /sets/{cluster}/{namespace}/{name}/rollback': {
    id: 'rollBackSet',
    summary: 'Returns to an earlier revision.',
    role: COMMAND_ROLES.rollBack,
    body: requests.rollBack,
    result: COMMAND_RESULTS.rollBack,
    handle: (call) =>
      call.desk.command(call.caller, call.at.cluster, {
        type: 'rollBack',
        ...onSet(call, call.body),
        revision: call.body.revision,
      }),
  },
  'POST /sets/{cluster}/{namespace}/{name}/pause': plain('pause', 'Pauses the rollout.'),
  'POST /sets/{cluster}/{namespace}/{name}/resume': plain('resume', 'Resumes the rollout.'),
  'POST /sets/{cluster}/{namespace}/{name}/stop': plain('stop', 'Stops a dedicated server, and keeps its volume.'),
  'POST /sets/{cluster}/{namespace}/{name}/start': plain('start', 'Starts a dedicated server that was stopped.'),
};
