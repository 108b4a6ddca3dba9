import type {
  MutatingWebhookConfiguration,
  ValidatingWebhookConfiguration,
} from 'kubernetes-types/admissionregistration/v1';
import type { ControllerRevision, DaemonSet, Deployment, ReplicaSet } from 'kubernetes-types/apps/v1';
import type { TokenReview } from 'kubernetes-types/authentication/v1';
import type { SubjectAccessReview } from 'kubernetes-types/authorization/v1';
import type { HorizontalPodAutoscaler } from 'kubernetes-types/autoscaling/v2';
import type { Job } from 'kubernetes-types/batch/v1';
import type { Lease } from 'kubernetes-types/coordination/v1';
import type * as core from 'kubernetes-types/core/v1';
import type { EndpointSlice } from 'kubernetes-types/discovery/v1';
import type { PodDisruptionBudget } from 'kubernetes-types/policy/v1';
import type { StorageClass } from 'kubernetes-types/storage/v1';
import type { KubeObject, Resource } from './object';

/** Describes a kind from its `apiVersion`, for kinds that Kubernetes or a vendor defines. */
export function resource<T extends KubeObject>(
  apiVersion: string,
  kind: string,
  plural: string,
  scope: 'Namespaced' | 'Cluster' = 'Namespaced',
): Resource<T> {
  const slash = apiVersion.indexOf('/');
  const group = slash < 0 ? '' : apiVersion.slice(0, slash);
  return { group, version: apiVersion.slice(slash + 1), kind, plural, namespaced: scope === 'Namespaced' };
}

export const Pods = resource<core.Pod>('v1', 'Pod', 'pods');
export const Nodes = resource<core.Node>('v1', 'Node', 'nodes', 'Cluster');
export const Namespaces = resource<core.Namespace>('v1', 'Namespace', 'namespaces', 'Cluster');
export const Services = resource<core.Service>('v1', 'Service', 'services');
export const EndpointSlices = resource<EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices');
export const Secrets = resource<core.Secret>('v1', 'Secret', 'secrets');
export const ServiceAccounts = resource('v1', 'ServiceAccount', 'serviceaccounts');
export const ConfigMaps = resource<core.ConfigMap>('v1', 'ConfigMap', 'configmaps');
export const Events = resource<core.Event>('v1', 'Event', 'events');
export const Claims = resource<core.PersistentVolumeClaim>('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims');
export const Volumes = resource<core.PersistentVolume>('v1', 'PersistentVolume', 'persistentvolumes', 'Cluster');
export const StorageClasses = resource<StorageClass>('storage.k8s.io/v1', 'StorageClass', 'storageclasses', 'Cluster');
export const Deployments = resource<Deployment>('apps/v1', 'Deployment', 'deployments');
export const DaemonSets = resource<DaemonSet>('apps/v1', 'DaemonSet', 'daemonsets');
export const ReplicaSets = resource<ReplicaSet>('apps/v1', 'ReplicaSet', 'replicasets');
export const Revisions = resource<ControllerRevision>('apps/v1', 'ControllerRevision', 'controllerrevisions');
export const DisruptionBudgets = resource<PodDisruptionBudget>(
  'policy/v1',
  'PodDisruptionBudget',
  'poddisruptionbudgets',
);
export const Autoscalers = resource<HorizontalPodAutoscaler>(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);
export const Jobs = resource<Job>('batch/v1', 'Job', 'jobs');
export const Leases = resource<Lease>('coordination.k8s.io/v1', 'Lease', 'leases');
export const MutatingWebhooks = resource<MutatingWebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
  'mutatingwebhookconfigurations',
  'Cluster',
);
export const ValidatingWebhooks = resource<ValidatingWebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'validatingwebhookconfigurations',
  'Cluster',
);
export const TokenReviews = resource<TokenReview>('authentication.k8s.io/v1', 'TokenReview', 'tokenreviews', 'Cluster');
export const AccessReviews = resource<SubjectAccessReview>(
  'authorization.k8s.io/v1',
  'SubjectAccessReview',
  'subjectaccessreviews',
  'Cluster',
);
