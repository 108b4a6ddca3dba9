import { ApiObject, Chart, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { PART_OF } from '../../api/schema/crd';
import type { KubeObject } from '../../api/kubernetes/object';
import { idOf } from './construct-ids';

export interface Manifest extends KubeObject {
  apiVersion: string;
  kind: string;
}

export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

/** Argo CD syncs wave by wave, and a user's games are in wave 0. */
export const Wave = { foundation: '-2', platform: '-1' } as const;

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

/** Whether other objects cannot exist without it. */
export function isFoundation({ kind }: { readonly kind: string }): boolean {
  return kind === 'Namespace' || kind === 'CustomResourceDefinition';
}
