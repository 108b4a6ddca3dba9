import { Annotation, Label } from '../../lib/api/game-server/keys';
import { PLAYERS_ANNOTATION } from '../../lib/api/probes/annotations';
import { planOfCluster, planOfFiles } from '../../lib/cli/plan/predict';
import { setKey, setsIn } from '../../lib/cli/plan/sets';
import { assumedSnapshot } from '../../lib/plan/snapshot';

export const NOW = '2030-01-01T18:00:00Z';
export const inPlace = (more = {}) => ({ rollingUpdate: { podUpdatePolicy: 'InPlaceIfPossible', ...more } });
export const world = (name = 'world', storage = '1Gi') => ({
  metadata: { name },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
});

function podOf({ game = {}, sidecar = {}, labels = {} }: any) {
  const containers = [
    { name: 'game', image: 'arena:1', ...game },
    { name: 'sidecar', image: 'agent:1', ...sidecar },
  ];
  return { metadata: { labels }, spec: { containers } };
}

/** Three servers of two containers, updated in place. Other options are merged into the spec. */
export function arena({ name = 'arena', namespace, game, sidecar, labels, claims, template, ...spec }: any = {}): any {
  const gameServerTemplate = { ...podOf({ game, sidecar, labels }), volumeClaimTemplates: claims, ...template };
  return {
    apiVersion: 'game.kruise.io/v1alpha1',
    kind: 'GameServerSet',
    metadata: { name, namespace },
    spec: { replicas: 3, updateStrategy: inPlace(), gameServerTemplate, ...spec },
  };
}

export function workload({ game, ...spec }: any = {}): any {
  const matchLabels = { app: 'arena' };
  return {
    apiVersion: 'apps.kruise.io/v1beta1',
    kind: 'StatefulSet',
    metadata: { name: 'arena' },
    spec: { replicas: 3, selector: { matchLabels }, template: podOf({ game, labels: matchLabels }), ...spec },
  };
}

const declared = (objects: any) =>
  setsIn(
    [objects]
      .flat()
      .map((object) => ({ file: 'games.yaml', lineOf: () => 1, object: JSON.parse(JSON.stringify(object)) })),
    'default',
  );

export const planOf = (before: any, after: any) => planOfFiles(declared(before), declared(after));

export interface LiveOptions {
  /** By id: the spec of its GameServer, with `players`, `unready` and pod `annotations`. */
  readonly servers?: Record<number, any>;
  /** The ids that the workload skips. */
  readonly holes?: number[];
  /** Merged into the set's metadata. By default a server-side apply owns all of the spec. */
  readonly metadata?: object;
  readonly prune?: boolean;
}

export const fieldsIn = (value: any): object =>
  typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(
        Object.entries(value).flatMap(([key, item]) => (item === undefined ? [] : [[`f:${key}`, fieldsIn(item)]])),
      )
    : {};

export const owner = (manager: string, operation: string, spec: object) => ({
  manager,
  operation,
  fieldsV1: fieldsIn({ spec }),
});

/** A plan against a cluster in which `current` has settled. */
export function livePlanOf(
  current: any,
  after: any,
  { servers = {}, holes, metadata, prune = false }: LiveOptions = {},
) {
  const [{ set: bare }] = declared(current).values();
  const managedFields = [owner('shardkit', 'Apply', current.spec)];
  const set: any = { ...bare, metadata: { ...bare.metadata, managedFields, ...metadata } };
  const assumed = assumedSnapshot(holes ? { ...set, spec: { ...set.spec, reserveGameServerIds: holes } } : set);
  const [pods, specs] = [new Map(), new Map()];
  for (const [id, pod] of assumed.pods) {
    const { players, unready, annotations, ...spec } = servers[id] ?? {};
    const podAnnotations = {
      ...pod.metadata.annotations,
      ...annotations,
      ...(players && { [PLAYERS_ANNOTATION]: JSON.stringify({ count: players, lastAnswerTime: NOW }) }),
      ...(spec.containers && { [Annotation.pinnedImages]: 'game' }),
    };
    const labels = { ...pod.metadata.labels, [Label.updatePriority]: String(spec.updatePriority ?? 0) };
    const status = unready ? { phase: 'Running' } : pod.status;
    const ownerReferences = [{ controller: true }];
    pods.set(id, {
      ...pod,
      status,
      metadata: { ...pod.metadata, labels, annotations: podAnnotations, ownerReferences },
    });
    specs.set(id, { metadata: { uid: `server-${id}` }, spec: { opsState: 'None', ...spec } });
  }
  const cluster = new Map([[setKey(set), { ...assumed, set, live: true, pods, servers: specs }]]);
  return planOfCluster(cluster, declared(after), { prune, nowMs: Date.parse(NOW) });
}

/** `stop 1,2` for each step. */
export const briefOf = ({ sets }: { sets: readonly any[] }): string[] =>
  sets.flatMap(({ steps }) => steps.map(({ action, ids }) => `${action} ${ids.join()}`));
