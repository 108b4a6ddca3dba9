import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import { ALLOCATOR } from '../../api/allocation';
import { AGENT } from '../../api/hub/agent';
import { HUB } from '../../api/hub/config';
import { keyOf, type Resource, type StoredMeta } from '../../api/kubernetes/object';
import {
  ConfigMaps,
  DaemonSets,
  Deployments,
  DisruptionBudgets,
  Leases,
  resource,
  Secrets,
  ServiceAccounts,
  Services,
  ValidatingWebhooks,
} from '../../api/kubernetes/resources';
import { GAME_MANAGER, KEDA_SERVICE } from '../../api/platform/game-manager';
import { INSTALL_MODES } from '../../api/platform/install-mode';
import { MANAGERS } from '../../api/platform/managers';
import { SecurityContextConstraints } from '../../api/platform/openshift';
import { managersIn } from '../../api/platform/placement';
import { clusterRightsOf, isSelecting, namespaceRightsOf, type PolicyRule } from '../../api/platform/process';
import { type FoundRival, OPENKRUISE_GAME } from '../../api/platform/rivals';
import { objectsOf, type Shared } from '../../api/platform/shared-objects';
import { isOfPlatform, PART_OF } from '../../api/schema/crd';
import type { Clock } from '../../runtime/clock';
import { findForeign } from '../../runtime/installation';
import type { Kube, Selection } from '../../runtime/kube/client';
import { listAny } from './access';
import { PLATFORM_SELECTOR } from './installation';

/** An object to delete. */
export interface RemovableObject {
  readonly resource: Resource;
  readonly metadata: StoredMeta;
}

const RBAC = 'rbac.authorization.k8s.io/v1';
const PLATFORM_NAMESPACES = [
  GAME_MANAGER.namespace,
  ...INSTALL_MODES.flatMap((mode) => [mode.workloadNamespace, mode.pullSecretNamespace]),
];

/** The workloads, and the webhooks, which would add their timeout to every write once the workloads have stopped. */
export const RUNNING: readonly Resource[] = [ValidatingWebhooks, Deployments, DaemonSets];

/** The other kinds that `GamePlatform` creates, except namespaces and CRDs. RBAC objects are deleted first. */
export const SUPPORTING: readonly Resource[] = [
  resource(RBAC, 'ClusterRoleBinding', 'clusterrolebindings', 'Cluster'),
  resource(RBAC, 'RoleBinding', 'rolebindings'),
  resource(RBAC, 'ClusterRole', 'clusterroles', 'Cluster'),
  resource(RBAC, 'Role', 'roles'),
  ServiceAccounts,
  Services,
  ConfigMaps,
  DisruptionBudgets,
  resource('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies'),
  resource('monitoring.coreos.com/v1', 'ServiceMonitor', 'servicemonitors'),
  resource('monitoring.coreos.com/v1', 'PrometheusRule', 'prometheusrules'),
  resource('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses', 'Cluster'),
  SecurityContextConstraints,
];

export async function find(kube: Kube, resource: Resource, selection: Selection): Promise<RemovableObject[]> {
  return (await listAny(kube, resource, selection)).map(({ metadata }) => ({ resource, metadata }));
}

export const NAME_LABEL = 'app.kubernetes.io/name';
const NEIGHBOURS = [HUB, AGENT].map(({ entry }) => `shardkit-${entry}`);

/**
 * The platform's objects of these kinds: those with its label that are cluster-scoped or in its namespaces. Excludes
 * the objects of a hub or an agent, and those that OpenKruise or OpenKruiseGame uses, which may have the label too.
 */
export async function findLabelled(kube: Kube, kinds: readonly Resource[]): Promise<RemovableObject[]> {
  const lists = kinds.flatMap((kind) =>
    (kind.namespaced ? PLATFORM_NAMESPACES : [undefined]).map((namespace) =>
      find(kube, kind, { namespace, labelSelector: PLATFORM_SELECTOR }),
    ),
  );
  const [foreign, deployments, ...found] = await Promise.all([
    findForeign(kube),
    kube.list(Deployments, { labelSelector: PLATFORM_SELECTOR }),
    ...lists,
  ]);
  const isNeighbour = (metadata?: ObjectMeta): boolean => NEIGHBOURS.includes(metadata?.labels?.[NAME_LABEL] ?? '');
  // An agent's ServiceAccount and roles have no label of their own, but they have the name of its Deployment.
  const neighbours = deployments
    .filter(({ spec }) => isNeighbour(spec?.template.metadata))
    .map(({ metadata }) => metadata.name);
  return found
    .flat()
    .filter(
      ({ metadata }) =>
        !isNeighbour(metadata) && !neighbours.includes(metadata.name) && !isUsedBy(foreign, metadata.name),
    );
}

/**
 * We share a ServiceAccount with OpenKruiseGame, and our first release left its label on the objects that it overwrote.
 */
function isUsedBy(foreign: readonly FoundRival[], name: string): boolean {
  if (!name.startsWith('kruise-') || name === ALLOCATOR.service) return false;
  return foreign.some(({ rival }) => (rival === OPENKRUISE_GAME) === name.startsWith('kruise-game-'));
}

/**
 * The objects that the managers create at run time, which are in no manifest: leases, certificates, published
 * ConfigMaps, copies of pull Secrets and KEDA's Service.
 */
export async function findMadeByManagers(kube: Kube): Promise<RemovableObject[]> {
  const named = (rights: readonly PolicyRule[], namespace?: string): Promise<RemovableObject[]>[] =>
    [Leases, Secrets, ConfigMaps].flatMap((kind: Resource) =>
      rights
        .filter(
          ({ resources, verbs }) =>
            resources.includes(kind.plural) && (verbs.includes('update') || verbs.includes('patch')),
        )
        .flatMap(({ resourceNames = [] }) => resourceNames)
        .map((name) => find(kube, kind, { namespace, fieldSelector: `metadata.name=${name}` })),
    );
  const lists = managersIn(kube.mode).flatMap((one) => [
    ...named(namespaceRightsOf(one), one.namespace),
    ...named(clusterRightsOf(one)),
  ]);
  // OpenKruise's objects look like ours, and an earlier release used their names, so only managedFields tells them
  // apart.
  const writers = MANAGERS.map(({ entry }) => `shardkit-${entry}`);
  const isOurs = ({ metadata: { managedFields } }: RemovableObject): boolean =>
    !!managedFields?.length && managedFields.every(({ manager = '' }) => writers.includes(manager));
  const written = [Leases, Secrets].flatMap((kind: Resource) =>
    PLATFORM_NAMESPACES.map(async (namespace) => (await find(kube, kind, { namespace })).filter(isOurs)),
  );
  const keda = await kube.get(Services, { namespace: GAME_MANAGER.namespace, name: KEDA_SERVICE });
  const services = keda && isSelecting(keda, GAME_MANAGER) ? [{ resource: Services, metadata: keda.metadata }] : [];
  return [...(await Promise.all([...lists, ...written])).flat(), ...services];
}

/** Longer than the pods' grace period. A pod that takes longer is on an unreachable node. */
const STOPPING_MS = 45_000;

/** Waits until `look` finds nothing. On a timeout, returns the keys of the remaining objects. */
export async function awaitGone(look: () => Promise<readonly RemovableObject[]>, clock: Clock): Promise<string[]> {
  for (const endMs = clock.monotonic() + STOPPING_MS; ; await clock.sleep(250)) {
    const left = await look();
    if (left.length === 0 || clock.monotonic() >= endMs) return left.map(({ metadata }) => keyOf(metadata));
  }
}

/** Removes the platform's label from objects shared with another product, so that a deletion by label skips them. */
export async function unlabelShared(kube: Kube, shared: Shared): Promise<void> {
  const labels = Object.fromEntries(Object.keys(PART_OF).map((key) => [key, null]));
  for (const { resource, ref } of objectsOf(shared)) {
    const object = await kube.get(resource, ref);
    if (object && isOfPlatform(object)) await kube.patch(resource, ref, { metadata: { labels } });
  }
}
