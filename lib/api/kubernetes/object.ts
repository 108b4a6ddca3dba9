import type { ObjectMeta } from 'kubernetes-types/meta/v1';

/** Any Kubernetes object, as written or as read. */
export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata?: ObjectMeta;
}

/** The metadata that the API server fills in on every object it stores. */
export interface StoredMeta extends ObjectMeta {
  name: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: string;
}

/** An object as read from the API server. */
export type Stored<T extends KubeObject> = Omit<T, 'metadata'> & { metadata: StoredMeta };

/** Where objects of type `T` live in the API. */
export interface Resource<T extends KubeObject = KubeObject> {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** Carries the type; never set. */
  readonly type?: T;
}

/** Names one object. An object's `metadata` is one. */
export interface Ref {
  readonly name: string;
  readonly namespace?: string | undefined;
}

export function apiVersionOf({ group, version }: Resource): string {
  return group ? `${group}/${version}` : version;
}

/** `namespace/name`, or the bare name of a cluster-scoped object: the key in caches and queues. */
export function keyOf({ namespace, name }: Ref): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function refOf(key: string): Ref {
  const slash = key.indexOf('/');
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}
