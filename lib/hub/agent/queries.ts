import type { Event } from 'kubernetes-types/core/v1';
import { Claims, Events } from '../../api/kubernetes/resources';
import { Label } from '../../api/game-server/keys';
import { containerStatusOf, gameContainerIn } from '../../api/kubernetes/pods';
import { keyOf } from '../../api/kubernetes/object';
import type { Facts } from '../../explain/facts';
import { explain } from '../../explain/why';
import { templateIn } from '../../controllers/stateful-set/policy/revisions';
import type { Kube } from '../../runtime/kube/client';
import { MOST_ROWS, type Query, type QueryOf, type QueryResult, type QueryType, Refusal } from '../protocol';
import { backups } from './backups';
import { asMessage, asWord, newest } from './clip';
import { streamLogs } from './logs';
import { LAST_APPLIED } from './owners';
import { revisionsOf } from './revisions';
import type { Listening } from './session';
import type { Territory } from './territory';

export type FactReader = (kube: Kube, namespace: string, name: string, nowMs: number) => Promise<Facts>;

export async function answer(
  query: Query,
  territory: Territory,
  listening: Listening,
  { readFacts, readOnly = false }: { readFacts?: FactReader; readOnly?: boolean },
): Promise<QueryResult<QueryType>> {
  switch (query.type) {
    case 'why':
      return why(query, territory, readFacts);
    case 'details':
      return details(query, territory);
    case 'events':
      return events(query, territory);
    case 'backups':
      return backups(query, territory, readOnly);
    case 'revisions':
      return revisions(query, territory);
    case 'logs':
      return streamLogs(query, territory, listening).then(() => ({}));
  }
}

async function why(query: QueryOf<'why'>, territory: Territory, read?: FactReader): Promise<QueryResult<'why'>> {
  const { namespace, server } = query;
  const { kube, clock } = territory.manager;
  territory.setOfServer(namespace, server);
  const facts = await (read ? read(kube, namespace, server, clock.now()) : factsWithin(territory, query));
  const { state, verdict, reasons } = explain(facts);
  return {
    state: state === 'NoPod' && reasons.some(({ reason }) => reason === 'Held') ? 'Stopped' : state,
    verdict,
    reasons: reasons.slice(0, MOST_ROWS).map(({ reason, message, remedy, ...rest }) => ({
      ...rest,
      reason: asWord(reason),
      message: asMessage(message),
      remedy: asMessage(remedy),
    })),
  };
}

/** What can be learnt without leaving the namespace, and without listing a large set's pods again. */
async function factsWithin(territory: Territory, { namespace, server: name }: QueryOf<'why'>): Promise<Facts> {
  const { kube, clock } = territory.manager;
  const set = territory.setOfServer(namespace, name);
  const [key, setKey] = [keyOf({ namespace, name }), keyOf(set.metadata)];
  const mounted = territory.pods.get(key)?.spec?.volumes?.flatMap((one) => one.persistentVolumeClaim?.claimName ?? []);
  const warningsAbout = (subject: string): Promise<Event[]> =>
    kube.list(Events, { namespace, fieldSelector: `type=Warning,involvedObject.name=${subject}` });
  const [claims, revisions, warnings] = await Promise.all([
    kube.list(Claims, { namespace }),
    revisionsOf(set, territory),
    Promise.all([name, ...(mounted ?? [])].map(warningsAbout)),
  ]);
  const [workload, server] = [territory.workloads.get(setKey), territory.servers.get(key)];
  const [pods, nowMs] = [territory.podsOfSet.get(setKey), clock.now()];
  return { name, namespace, set, workload, server, pods, claims, revisions, events: warnings.flat(), nowMs };
}

function details({ namespace, server: name }: QueryOf<'details'>, territory: Territory): QueryResult<'details'> {
  const key = keyOf({ namespace, name });
  const [server, pod] = [territory.servers.get(key), territory.pods.get(key)];
  if (!server) throw new Refusal('NotFound', `namespace ${namespace} has no server ${name}`);
  const { labels = {}, annotations = {} } = server.metadata;
  const shown = Object.entries(annotations).filter(([annotation]) => annotation !== LAST_APPLIED);
  // The dashboard takes the first for the one whose log it gets by default.
  const game = gameContainerIn(pod);
  const containers = game ? [game, ...pod!.spec!.containers.filter((one) => one !== game)] : [];
  return {
    labels,
    annotations: Object.fromEntries(shown.map(([annotation, value]) => [annotation, asMessage(value)])),
    containers: containers.slice(0, MOST_ROWS).map(({ name, image = '' }) => {
      const { ready = false, restartCount = 0 } = containerStatusOf(pod!, name) ?? {};
      return { name, image: asWord(image), ready, restarts: restartCount };
    }),
  };
}

const KINDS_BEHIND = { server: ['GameServer', 'Pod'], set: ['GameServerSet', 'StatefulSet'] };

async function events(
  { namespace, of, name }: QueryOf<'events'>,
  territory: Territory,
): Promise<QueryResult<'events'>> {
  // The events of anything else in the namespace are not the hub's to read.
  if (of === 'server') territory.setOfServer(namespace, name);
  else setNamed(namespace, name, territory);
  const all = await territory.manager.kube.list(Events, { namespace, fieldSelector: `involvedObject.name=${name}` });
  const views = all
    .filter(({ involvedObject }) => KINDS_BEHIND[of].includes(involvedObject.kind ?? ''))
    .map(({ type, reason = '', message = '', involvedObject, ...event }) => ({
      type: type === 'Warning' ? ('Warning' as const) : ('Normal' as const),
      reason: asWord(reason),
      message: asMessage(message),
      object: `${involvedObject.kind}/${name}`,
      count: event.series?.count ?? event.count ?? 1,
      time: event.series?.lastObservedTime ?? event.lastTimestamp ?? event.metadata.creationTimestamp,
    }));
  return { events: newest(views) };
}

async function revisions(query: QueryOf<'revisions'>, territory: Territory): Promise<QueryResult<'revisions'>> {
  const set = setNamed(query.namespace, query.set, territory);
  const running = territory.podsOfSet.get(keyOf(set.metadata)).map(({ metadata }) => metadata.labels?.[Label.revision]);
  return {
    revisions: (await revisionsOf(set, territory)).slice(0, MOST_ROWS).map((revision) => ({
      name: revision.metadata.name,
      number: revision.revision,
      image: asWord(templateIn(revision).spec?.containers[0]?.image),
      servers: running.filter((name) => name === revision.metadata.name).length,
      createdAt: revision.metadata.creationTimestamp,
    })),
  };
}

function setNamed(namespace: string, name: string, territory: Territory): ReturnType<Territory['setOfServer']> {
  const set = territory.sets.get(keyOf({ namespace, name }));
  if (!set) throw new Refusal('NotFound', `namespace ${namespace} has no set ${name}`);
  return set;
}
