import { Claims, Pods, Revisions } from '../../api/kubernetes/resources';
import { Label } from '../../api/game-server/keys';
import { StatefulSets } from '../../api/stateful-set/schema';
import { idOf } from '../../api/kubernetes/names';
import { controllerOf, controllerReference, isControlledBy } from '../../api/kubernetes/ownership';
import type { KubeObject, Resource, Stored } from '../../api/kubernetes/object';
import { matchesSelector } from '../../api/kubernetes/selector';
import { KubeError } from '../../runtime/kube/error';
import type { Context, LiveSet } from './context';

type Found = Stored<KubeObject>;

/** Whether the object is the set's, or is nobody's and fits it. */
export function belongsTo(set: LiveSet, object: Found): boolean {
  if (isControlledBy(object, set)) return true;
  const { labels, deletionTimestamp } = object.metadata;
  return !controllerOf(object) && !deletionTimestamp && matchesSelector(set.spec.selector, labels);
}

/** Makes the set the controller of a pod or revision that belongs to it, and brings it into the caches. */
export async function adopt(set: LiveSet, resource: Resource, object: Found, { kube }: Context): Promise<void> {
  let { ownerReferences = [] } = object.metadata;
  if (!isControlledBy(object, set)) {
    // A set that is deleted with --cascade=orphan lets go of its pods before our cache hears of the deletion.
    const live = await kube.get(StatefulSets, set.metadata);
    if (live?.metadata.uid !== set.metadata.uid || live.metadata.deletionTimestamp) {
      throw new KubeError({ code: 409, message: `StatefulSet ${set.metadata.name} is being deleted` });
    }
    ownerReferences = [...ownerReferences, controllerReference(StatefulSets, set)];
  }
  const labels = { [Label.workload]: set.metadata.name };
  await kube.patchIfUnchanged(resource, object, { metadata: { labels, ownerReferences } });
}

export async function release(set: LiveSet, pod: Found, { kube }: Context): Promise<void> {
  const ownerReferences = pod.metadata.ownerReferences?.filter(({ uid }) => uid !== set.metadata.uid);
  await kube.patchIfUnchanged(Pods, pod, { metadata: { labels: { [Label.workload]: null }, ownerReferences } });
}

/** Brings a claim that was made by somebody else into the cache. */
export async function labelClaim(set: LiveSet, claim: Found, { kube }: Context): Promise<void> {
  if (claim.metadata.labels?.[Label.workload] !== undefined) return;
  await kube.patchIfUnchanged(Claims, claim, { metadata: { labels: { [Label.workload]: set.metadata.name } } });
}

/** Takes in what belongs to the set and lacks its label. */
export async function search(set: LiveSet, context: Context): Promise<void> {
  const { name } = set.metadata;
  const { selector, volumeClaimTemplates = [] } = set.spec;
  const { unlabelled } = context;
  const [pods, revisions, claims] = await Promise.all([
    unlabelled.of(set.metadata, Pods, selector),
    unlabelled.of(set.metadata, Revisions, selector),
    volumeClaimTemplates.length > 0 ? unlabelled.of(set.metadata, Claims, { matchLabels: selector.matchLabels }) : [],
  ]);
  const named = (stem: string, { metadata }: Found): boolean => idOf(stem, metadata.name) !== undefined;
  await Promise.all([
    ...revisions.filter((one) => belongsTo(set, one)).map((one) => adopt(set, Revisions, one, context)),
    ...pods.filter((pod) => named(name, pod) && belongsTo(set, pod)).map((pod) => adopt(set, Pods, pod, context)),
    ...claims
      .filter((claim) => volumeClaimTemplates.some(({ metadata }) => named(`${metadata?.name}-${name}`, claim)))
      .map((claim) => labelClaim(set, claim, context)),
  ]);
}
