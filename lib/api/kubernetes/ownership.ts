import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { Label } from '../game-server/keys';
import { apiVersionOf, keyOf, type KubeObject, type Resource } from './object';

interface Owner {
  /** As it was read. The group of a workload kind depends on how the platform is installed. */
  readonly apiVersion?: string;
  readonly metadata: { readonly name: string; readonly uid: string };
}

export function ownerReference(resource: Resource, { apiVersion, metadata: { name, uid } }: Owner): OwnerReference {
  return { apiVersion: apiVersion ?? apiVersionOf(resource), kind: resource.kind, name, uid };
}

export function controllerReference(resource: Resource, owner: Owner): OwnerReference {
  return { ...ownerReference(resource, owner), controller: true, blockOwnerDeletion: true };
}

/**
 * Whether a write was refused because admission has yet to learn of its owner's CRD. Where rights over owners are checked,
 * as on OpenShift, that takes up to 30 s after an install.
 */
export function isOwnerKindUnknown(message: string): boolean {
  return message.includes('cannot find RESTMapping');
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata?.ownerReferences?.find((owner) => owner.controller);
}

/** By UID: an owner that was deleted and made again under its name is another owner. */
export function isControlledBy(object: KubeObject, owner: Owner): boolean {
  return controllerOf(object)?.uid === owner.metadata.uid;
}

/** The key of the set that a pod or server belongs to. */
export function setKeyOf({ metadata }: KubeObject): string | undefined {
  const name = metadata?.labels?.[Label.ownerSet];
  return name ? keyOf({ namespace: metadata.namespace, name }) : undefined;
}
