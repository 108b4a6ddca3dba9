import type { DaemonSet, Deployment, StatefulSet } from 'kubernetes-types/apps/v1';
import type { HorizontalPodAutoscaler } from 'kubernetes-types/autoscaling/v2';
import type { CronJob, Job } from 'kubernetes-types/batch/v1';
import type * as core from 'kubernetes-types/core/v1';
import type { ObjectMeta } from 'kubernetes-types/meta/v1';
import type { Ingress, NetworkPolicy } from 'kubernetes-types/networking/v1';
import type { PodDisruptionBudget } from 'kubernetes-types/policy/v1';
import type * as rbac from 'kubernetes-types/rbac/v1';
import type { GameServerSet } from '../api/game-server-set';
import type { StatefulSet as AdvancedStatefulSet } from '../api/stateful-set';

/** A synthesised object of any kind. */
export interface Manifest {
  /** Its group and version. */
  apiVersion: string;
  /** Its kind. */
  kind: string;
  /** Its name, namespace, labels and annotations. */
  metadata: ObjectMeta;
  [field: string]: unknown;
}

interface KnownKinds {
  GameServerSet: GameServerSet;
  StatefulSet: AdvancedStatefulSet | StatefulSet;
  ClusterRole: rbac.ClusterRole;
  ClusterRoleBinding: rbac.ClusterRoleBinding;
  ConfigMap: core.ConfigMap;
  CronJob: CronJob;
  DaemonSet: DaemonSet;
  Deployment: Deployment;
  HorizontalPodAutoscaler: HorizontalPodAutoscaler;
  Ingress: Ingress;
  Job: Job;
  Namespace: core.Namespace;
  NetworkPolicy: NetworkPolicy;
  PersistentVolumeClaim: core.PersistentVolumeClaim;
  PodDisruptionBudget: PodDisruptionBudget;
  Role: rbac.Role;
  RoleBinding: rbac.RoleBinding;
  Secret: core.Secret;
  Service: core.Service;
  ServiceAccount: core.ServiceAccount;
}

/** Any kind; the well-known ones are offered by autocompletion. */
export type KindName = keyof KnownKinds | (string & {});

export type ResourceOf<K> = K extends keyof KnownKinds ? KnownKinds[K] : Manifest;

/** Such as `expect.any(String)`. */
export interface AsymmetricMatcher {
  asymmetricMatch(actual: unknown): boolean;
  toAsymmetricMatcher?(): string;
}

/** Some of the fields of `T`, at any depth. */
export type Like<T> =
  | AsymmetricMatcher
  | (unknown extends T
      ? unknown
      : T extends readonly (infer Item)[]
        ? readonly Like<Item>[]
        : T extends object
          ? { readonly [Key in keyof T]?: Like<T[Key]> }
          : T);
