import * as z from 'zod';
import { FleetWatch } from '../fleet/watch';
import * as items from '../schemas/items';
import * as requests from '../schemas/requests';
import type { ApiRoutes } from './route';

export const fleetRoutes: ApiRoutes<'clusters' | 'watch' | 'history' | 'allocations'> = {
  'GET /clusters': {
    id: 'listClusters',
    summary: 'Clusters with their totals, highest priority first.',
    role: 'viewer',
    query: requests.clusterQuery,
    result: items.pageOf(items.cluster),
    handle: ({ lists, query, caller }) => lists.clusters(query, caller.permissions),
  },
  'GET /clusters/{cluster}': {
    id: 'getCluster',
    summary: 'One cluster.',
    role: 'viewer',
    result: items.cluster,
    handle: ({ dispatcher, params, caller }) =>
      dispatcher.linkOf(caller, params.cluster).view.summary(caller.permissions),
  },
  'GET /watch': {
    id: 'watch',
    summary: 'Changes as they happen. Filters other than cluster, namespace and set apply to servers alone.',
    role: 'viewer',
    query: requests.watchQuery,
    events: {
      reset: z.object({}).describe('Forget everything: a snapshot follows.'),
      changes: items.watchChanges,
      synced: z.object({ version: z.string() }).describe('The reader has caught up.'),
    },
    handle({ fleet, streams, clock, query, caller, http }) {
      const since = http.req.header('last-event-id') || query.since;
      const watch = new FleetWatch(fleet, { ...query, since }, caller.permissions);
      return streams.respond(http, caller, (stream) => watch.run(stream, clock));
    },
  },
  'GET /history': {
    id: 'getHistory',
    summary: 'Players over the last hour, summed over the sets that match.',
    role: 'viewer',
    query: requests.historyQuery,
    result: items.history,
    handle: ({ history, query, caller }) => history.read(query, caller.permissions),
  },
  'POST /allocations': {
    id: 'allocate',
    summary: 'Takes an idle server from the first cluster that has one.',
    role: 'operator',
    body: requests.allocate,
    result: items.allocated,
    handle: ({ allocations, caller, body }) => allocations.allocate(caller, body),
  },
};
