import { ApiObject, Chart, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Namespace } from 'kubernetes-types/core/v1';
import type { KubeObject } from '../../api/kubernetes/object';
import { PART_OF } from '../../api/schema/crd';

export interface Manifest extends KubeObject {
  apiVersion: string;
  kind: string;
}

export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

/** Argo CD syncs wave by wave, and a user's games are in wave 0. */
export const SyncWave = { foundation: '-2', platform: '-1' } as const;

/** Adds a plain manifest. Its id is its kind and the name that it was first released with. */
export function addObject<T extends KubeObject>(scope: Construct, manifest: T & Manifest): ApiObject {
  const { name, namespace, labels, annotations } = manifest.metadata ?? {};
  const metadata = { name, namespace, labels: { ...PART_OF, ...labels }, annotations };
  const object = new ApiObject(scope, idOf(manifest.kind, name), { ...manifest, metadata });
  // cdk8s stamps a chart's namespace on cluster-scoped objects too.
  if (namespace === undefined && Chart.of(scope).namespace !== undefined) {
    object.addJsonPatch(JsonPatch.remove('/metadata/namespace'));
  }
  return object;
}

export function objectsIn(scope: Construct): ApiObject[] {
  return scope.node.findAll().filter((child): child is ApiObject => ApiObject.isApiObject(child));
}

/** Whether this is a Namespace or a CRD, which must exist before the objects that use it. */
export function isNamespaceOrCrd({ kind }: { readonly kind: string }): boolean {
  return kind === 'Namespace' || kind === 'CustomResourceDefinition';
}

const NAMED_AS_DEPLOYMENT = ['Deployment', 'PodDisruptionBudget', 'NetworkPolicy', 'ServiceMonitor'];

/**
 * Objects that were renamed but keep their construct id, as [kinds, current name, name in the id]. Ids must not change:
 * programs patch objects by id, and Pulumi tracks them by it.
 */
const RENAMED: readonly (readonly [readonly string[], string, string])[] = [
  [NAMED_AS_DEPLOYMENT, 'shardkit-workload-manager', 'kruise-controller-manager'],
  [['ServiceAccount'], 'shardkit-workload-manager', 'kruise-manager'],
  [['ValidatingWebhookConfiguration'], 'shardkit-workload-manager', 'kruise-validating-webhook-configuration'],
  [['ConfigMap'], 'shardkit-workload-manager-config', 'kruise-manager-config'],
  [['Service'], 'shardkit-workload-manager-metrics', 'kruise-controller-manager-metrics-service'],
  [['Service'], 'shardkit-workload-manager-webhook', 'kruise-webhook-service'],
  [NAMED_AS_DEPLOYMENT, 'shardkit-game-manager', 'kruise-game-controller-manager'],
  [['ValidatingWebhookConfiguration'], 'shardkit-game-manager', 'kruise-game-validating-webhook'],
  [['ConfigMap'], 'shardkit-game-manager-config', 'kruise-game-manager-config'],
  [['Service'], 'shardkit-game-manager-metrics', 'kruise-game-controller-manager-metrics-service'],
  [['Service'], 'shardkit-game-manager-webhook', 'kruise-game-webhook-service'],
  [['Service'], 'shardkit-game-manager-scaler', 'kruise-game-external-scaler'],
  [['DaemonSet', 'ServiceAccount'], 'shardkit-daemon', 'kruise-daemon'],
];

function idOf(kind: string, name: string | undefined): string {
  const renamed = RENAMED.find(([kinds, current]) => current === name && kinds.includes(kind));
  return `${kind}-${renamed?.[2] ?? name}`;
}

/** Where a process runs: the namespace that was given, or the chart's, or else a restricted one that this adds. */
export function ownNamespace(scope: Construct, given: string | undefined, fallback: string): string {
  const existing = given ?? Chart.of(scope).namespace;
  if (existing !== undefined) return existing;
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  addObject<Namespace>(scope, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: fallback, labels } });
  return fallback;
}
