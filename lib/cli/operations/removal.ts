import { ConfigMaps, DaemonSets, Deployments, DisruptionBudgets, Leases, Pods } from '../../api/core';
import { resource, Secrets, Services, ValidatingWebhooks } from '../../api/core';
import { MANAGERS } from '../../api/processes/managers';
import { clusterRightsOf, namespaceRightsOf, type Right } from '../../api/processes/process';
import { CopyAnnotation, PULL_SECRET_NAMESPACE } from '../../api/pulls';
import type { Resource, StoredMeta } from '../../api/resource';
import type { Clock } from '../../runtime/clock';
import type { Kube, Selection } from '../../runtime/kube/client';
import { listAny } from './access';
import { PLATFORM_SELECTOR } from './installation';

/** An object to delete. */
export interface Removable {
  readonly resource: Resource;
  readonly metadata: StoredMeta;
}

const RBAC = 'rbac.authorization.k8s.io/v1';
const HOMES = [...MANAGERS.map(({ namespace }) => namespace), PULL_SECRET_NAMESPACE];

/** What runs, and the webhooks, which would add their timeout to every write once it has stopped. */
export const RUNNING: readonly Resource[] = [ValidatingWebhooks, Deployments, DaemonSets];

/** All else that `GamePlatform` makes, but for namespaces and CRDs. Rights go first. */
export const SUPPORTING: readonly Resource[] = [
  resource(RBAC, 'ClusterRoleBinding', 'clusterrolebindings', 'Cluster'),
  resource(RBAC, 'RoleBinding', 'rolebindings'),
  resource(RBAC, 'ClusterRole', 'clusterroles', 'Cluster'),
  resource(RBAC, 'Role', 'roles'),
  resource('v1', 'ServiceAccount', 'serviceaccounts'),
  Services,
  ConfigMaps,
  DisruptionBudgets,
  resource('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies'),
  resource('monitoring.coreos.com/v1', 'ServiceMonitor', 'servicemonitors'),
  resource('monitoring.coreos.com/v1', 'PrometheusRule', 'prometheusrules'),
  resource('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses', 'Cluster'),
];

export async function find(kube: Kube, resource: Resource, selection: Selection): Promise<Removable[]> {
  return (await listAny(kube, resource, selection)).map(({ metadata }) => ({ resource, metadata }));
}

/** The platform's objects of these kinds: those with its label, in its own namespaces or in none. */
export async function findLabelled(kube: Kube, kinds: readonly Resource[]): Promise<Removable[]> {
  const lists = kinds.flatMap((kind) =>
    (kind.namespaced ? HOMES : [undefined]).map((namespace) =>
      find(kube, kind, { namespace, labelSelector: PLATFORM_SELECTOR }),
    ),
  );
  return (await Promise.all(lists)).flat();
}

/**
 * What the managers make while they run, which is in no manifest: leases, certificates, published ConfigMaps and copies
 * of pull Secrets. All but the last are what their roles let them write by name.
 */
export async function findMadeByManagers(kube: Kube): Promise<Removable[]> {
  const named = (rights: readonly Right[], namespace?: string): Promise<Removable[]>[] =>
    [Leases, Secrets, ConfigMaps].flatMap((kind: Resource) =>
      rights
        .filter(
          ({ resources, verbs }) =>
            resources.includes(kind.plural) && (verbs.includes('update') || verbs.includes('patch')),
        )
        .flatMap(({ resourceNames = [] }) => resourceNames)
        .map((name) => find(kube, kind, { namespace, fieldSelector: `metadata.name=${name}` })),
    );
  const lists = MANAGERS.flatMap((one) => [
    ...named(namespaceRightsOf(one), one.namespace),
    ...named(clusterRightsOf(one)),
  ]);
  const copies = find(kube, Secrets, { namespace: PULL_SECRET_NAMESPACE }).then((all) =>
    all.filter(({ metadata }) => metadata.annotations?.[CopyAnnotation.source]),
  );
  return (await Promise.all([...lists, copies])).flat();
}

/** Longer than the pods' grace period. One that outlasts it is on a node that does not answer. */
const STOPPING_MS = 45_000;

/** Waits for the platform's pods to go, and gives those that have not. */
export async function awaitStopped(kube: Kube, clock: Clock): Promise<Removable[]> {
  for (const endMs = clock.monotonic() + STOPPING_MS; ; await clock.sleep(250)) {
    const pods = await findLabelled(kube, [Pods]);
    if (pods.length === 0 || clock.monotonic() >= endMs) return pods;
  }
}
