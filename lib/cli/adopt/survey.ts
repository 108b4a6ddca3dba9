// Inspects an OpenKruiseGame install, and reports what blocks its adoption and what would differ afterwards.
import type { Node, Pod } from 'kubernetes-types/core/v1';
import { GameServers } from '../../api/game-server';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set';
import { Annotation, Label } from '../../api/game-server/keys';
import { idOf, serverNameOf } from '../../api/kubernetes/names';
import { keyOf, type KubeObject, type Resource, type Stored } from '../../api/kubernetes/object';
import { controllerOf, isControlledBy } from '../../api/kubernetes/ownership';
import { Nodes, resource, Services } from '../../api/kubernetes/resources';
import { TheirStatefulSets } from '../../api/platform/install-mode';
import { type StatefulSet, StatefulSets } from '../../api/stateful-set';
import { statefulSetDeleteErrors } from '../../api/stateful-set/validation';
import type { ProviderConfig } from '../../network/config';
import { NetworkKey } from '../../network/keys';
import { kindsOf } from '../../network/rbac';
import { type NetworkFacts, type NetworkTakeover, planNetworkTakeover } from '../../network/takeover';
import type { PlannedSet } from '../../plan/planned-set';
import type { SetPlan } from '../../plan/prediction';
import type { SetSnapshot } from '../../plan/snapshot';
import type { Kube } from '../../runtime/kube/client';
import { hasCode } from '../../runtime/kube/error';
import { type FieldError, formatFieldError } from '../../support/field-error';
import { isJsonObject, parsedJson, valueAt } from '../../support/json';
import { firstFew } from '../../support/wording';
import { objectProblemsOf } from '../manifests/checks/object';
import { listAny } from '../operations/access';
import { AddressPredictor } from '../plan/addresses';
import { readNamespace, snapshotsIn } from '../plan/cluster';
import { linesOf } from '../plan/lines';
import { planOfSet } from '../plan/set-plan';
import { adoptionAnnotationsOf } from './server-annotations';

/** OpenKruise kinds that target a workload by reference. They would stop applying after the handover. */
const ATTACHED = [
  resource('policy.kruise.io/v1alpha1', 'PodUnavailableBudget', 'podunavailablebudgets'),
  resource('apps.kruise.io/v1alpha1', 'WorkloadSpread', 'workloadspreads'),
  resource('apps.kruise.io/v1alpha1', 'PersistentPodState', 'persistentpodstates'),
];

export interface SetSurvey extends NetworkTakeover {
  readonly set: Stored<GameServerSet>;
  /** OpenKruise's workload, until the handover is complete. */
  readonly workload: Stored<StatefulSet> | undefined;
  readonly pods: readonly Stored<Pod>[];
}

interface NamespaceObjects extends Omit<NetworkFacts, 'set' | 'pods'> {
  readonly services: readonly Stored<KubeObject>[];
  readonly attached: readonly Stored<KubeObject>[];
}

export async function survey(kube: Kube, config: ProviderConfig): Promise<SetSurvey[]> {
  const [sets, nodeList] = await Promise.all([listAny(kube, GameServerSets), kube.list(Nodes)]);
  const nodes = new Map(nodeList.map((node) => [node.metadata.name, node]));
  const surveys: SetSurvey[] = [];
  for (const namespace of new Set(sets.map(({ metadata }) => metadata.namespace!))) {
    const contents = await readNamespace(kube, namespace, TheirStatefulSets);
    const objects = await readNamespaceObjects(kube, namespace, nodes, config);
    for (const [, snapshot] of snapshotsIn(contents)) {
      if (snapshot.set?.kind === 'GameServerSet') surveys.push(surveyOf(snapshot, objects));
    }
  }
  return surveys;
}

async function readNamespaceObjects(
  kube: Kube,
  namespace: string,
  nodes: ReadonlyMap<string, Node>,
  config: ProviderConfig,
): Promise<NamespaceObjects> {
  const served = new Map<Resource, Map<string, Stored<KubeObject>>>();
  const read = async (kind: Resource): Promise<void> => {
    try {
      served.set(kind, new Map((await kube.list(kind, { namespace })).map((one) => [one.metadata.name, one])));
    } catch (error) {
      if (!hasCode(error, 404)) throw error;
    }
  };
  await Promise.all([...kindsOf(config).owned, ...ATTACHED].map(read));
  const all = (kind: Resource): Stored<KubeObject>[] => [...(served.get(kind)?.values() ?? [])];
  return {
    nodes,
    config,
    services: all(Services),
    attached: ATTACHED.flatMap(all),
    serves: (kind) => served.has(kind),
    find: <T extends KubeObject>(kind: Resource<T>, name: string) => served.get(kind)?.get(name) as Stored<T>,
  };
}

function surveyOf(snapshot: SetSnapshot, objects: NamespaceObjects): SetSurvey {
  const set = snapshot.set as Stored<GameServerSet>;
  const pods = [...snapshot.pods.values()];
  const theirs = snapshot.workload && isControlledBy(snapshot.workload, set) ? snapshot.workload : undefined;
  const found = { set, pods, workload: theirs, records: [], obstacles: [], differences: [] };
  // The handover of this set has begun, so an earlier run has already checked it.
  if (theirs?.metadata.deletionTimestamp) return found;

  const { name, labels = {}, annotations = {} } = set.metadata;
  const { errors, warnings } = objectProblemsOf(GameServerSets, {
    metadata: { name, labels, annotations },
    spec: set.spec,
  } as KubeObject);
  const ofServers = [...snapshot.servers.values()].flatMap(({ metadata: { name }, spec }) =>
    objectProblemsOf(GameServers, { metadata: { name }, spec } as KubeObject).errors.map(
      (error) => `${name}: ${formatFieldError(error)}`,
    ),
  );
  const obstacles = [...errors.map(formatFieldError), ...ofServers];
  if (obstacles.length > 0 || !theirs) return { ...found, obstacles };

  const manifest = { file: '', object: set as PlannedSet & { apiVersion: string }, lineOf: () => 0 };
  const plan = planOfSet(
    { set: set as PlannedSet, manifest, counted: true },
    snapshot,
    new AddressPredictor(),
    Date.now(),
  );
  const network = planNetworkTakeover({ ...objects, set, pods: [...pods, ...absentPods(snapshot, objects)] });
  const lasting = { ...plan, steps: plan.steps.filter(({ action }) => action !== 'keep') };
  const hasEffects = [lasting.steps, plan.volumes, plan.warnings].some((list) => list.length > 0);
  const aboutWorkload = (error: FieldError): string => `its Advanced StatefulSet: ${formatFieldError(error)}`;
  return {
    ...found,
    records: [
      ...network.records,
      ...Array.from(snapshot.servers, ([id, object]) => ({
        resource: GameServers,
        object,
        metadata: { annotations: adoptionAnnotationsOf(set, object, snapshot.pods.get(id)) },
      })),
    ],
    obstacles: [
      ...plan.refusals.map(({ field, message }) => `${field}: ${message}`),
      ...needlessRestarts(plan, snapshot),
      ...pods
        .filter(isBetweenBatches)
        .map(({ metadata }) => `${metadata.name} is partway through an update in start order; let it finish`),
      ...statefulSetDeleteErrors(theirs).map(aboutWorkload),
      ...objects.attached.flatMap((one) => attachmentOf(one, theirs)),
      ...network.obstacles,
    ],
    differences: [
      ...warnings.map(formatFieldError),
      ...(hasEffects ? linesOf(lasting).map(({ text }) => (text.startsWith(' ') ? text : `next: ${text}`)) : []),
      ...network.differences,
    ],
  };
}

/** The restarts that adoption would cause for pods that OpenKruise considers up to date. */
function needlessRestarts({ steps }: SetPlan, { set, workload, pods }: SetSnapshot): string[] {
  const { metadata } = set!;
  const isCurrent = (id: number): boolean =>
    pods.get(id)?.metadata.labels?.[Label.revision] === workload?.status?.updateRevision;
  return steps.flatMap(({ action, ids, causes }) => {
    const names = ids.filter(isCurrent).map((id) => serverNameOf(metadata.name, id));
    if ((action !== 'update' && action !== 'recreate') || causes.length === 0 || names.length === 0) return [];
    const fields = firstFew(causes.map(({ field }) => field));
    return `${firstFew(names)} would be updated, since the running pods differ from the set in ${fields}; let OpenKruiseGame roll that out, or edit the set to match them`;
  });
}

/** Whether an in-place update has containers left to update. Only OpenKruise can resume from its own record. */
function isBetweenBatches({ metadata }: Pod): boolean {
  const state = parsedJson(metadata?.annotations?.[Annotation.inPlaceState]);
  return (
    isJsonObject(state) &&
    Object.entries(state).some(
      ([key, left]) => key.startsWith('nextContainer') && isJsonObject(left) && Object.keys(left).length > 0,
    )
  );
}

function attachmentOf(object: Stored<KubeObject>, { metadata }: Stored<StatefulSet>): string[] {
  const { apiVersion, kind, name } = (valueAt(object, ['spec', 'targetRef']) ?? {}) as Record<
    string,
    string | undefined
  >;
  const targetsWorkload =
    apiVersion?.startsWith(`${StatefulSets.group}/`) && kind === StatefulSets.kind && name === metadata.name;
  return targetsWorkload
    ? [`${object.kind} ${keyOf(object.metadata)} acts on its Advanced StatefulSet, and would no longer; delete it`]
    : [];
}

/** Placeholder pods for the ids that have a `Fixed` Service but no pod, so that their ports are kept. */
function absentPods({ set, workload, pods }: SetSnapshot, { services }: NamespaceObjects): Stored<Pod>[] {
  const { name: setName, namespace, uid } = set!.metadata;
  const ids = services.flatMap((service) => {
    const selector = (valueAt(service, ['spec', 'selector']) ?? {}) as Record<string, string>;
    const id = idOf(setName, selector[Label.podName] ?? selector[NetworkKey.disabledSelector] ?? '');
    return id === undefined || pods.has(id) || controllerOf(service)?.uid !== uid ? [] : id;
  });
  return Array.from(new Set(ids), (id) => {
    const own = { name: serverNameOf(setName, id), namespace, uid: '', resourceVersion: '', creationTimestamp: '' };
    return { metadata: { ...workload!.spec.template.metadata, ...own } };
  });
}
