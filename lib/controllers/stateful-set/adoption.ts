import { Label } from '../../api/game-server/keys';
import { idOf } from '../../api/kubernetes/names';
import type { KubeObject, Resource, Stored } from '../../api/kubernetes/object';
import { controllerOf, controllerReference, isControlledBy } from '../../api/kubernetes/ownership';
import { Claims, Pods, Revisions } from '../../api/kubernetes/resources';
import { matchesSelector } from '../../api/kubernetes/selector';
import { StatefulSets } from '../../api/stateful-set';
import { KubeError } from '../../runtime/kube/error';
import type { LiveSet, StatefulSetContext } from './context';

type Found = Stored<KubeObject>;

/** Whether the set controls the object, or may adopt it: it has no controller and matches the selector. */
export function belongsTo(set: LiveSet, object: Found): boolean {
  if (isControlledBy(object, set)) return true;
  const { labels, deletionTimestamp } = object.metadata;
  return !controllerOf(object) && !deletionTimestamp && matchesSelector(set.spec.selector, labels);
}

/** Makes the set the controller of a pod or revision, and adds the label that the caches select on. */
export async function adopt(
  set: LiveSet,
  resource: Resource,
  object: Found,
  { kube }: StatefulSetContext,
): Promise<void> {
  let { ownerReferences = [] } = object.metadata;
  if (!isControlledBy(object, set)) {
    // With --cascade=orphan, the garbage collector orphans the pods before our cache sees that the set is deleted.
    const live = await kube.get(StatefulSets, set.metadata);
    if (live?.metadata.uid !== set.metadata.uid || live.metadata.deletionTimestamp) {
      throw new KubeError({ code: 409, message: `StatefulSet ${set.metadata.name} is being deleted` });
    }
    ownerReferences = [...ownerReferences, controllerReference(StatefulSets, set)];
  }
  const labels = { [Label.workload]: set.metadata.name };
  await kube.patchIfUnchanged(resource, object, { metadata: { labels, ownerReferences } });
}

export async function release(set: LiveSet, pod: Found, { kube }: StatefulSetContext): Promise<void> {
  const ownerReferences = pod.metadata.ownerReferences?.filter(({ uid }) => uid !== set.metadata.uid);
  await kube.patchIfUnchanged(Pods, pod, { metadata: { labels: { [Label.workload]: null }, ownerReferences } });
}

/** Labels a claim that somebody else created, so that the cache sees it. */
export async function labelClaim(set: LiveSet, claim: Found, { kube }: StatefulSetContext): Promise<void> {
  if (claim.metadata.labels?.[Label.workload] !== undefined) return;
  await kube.patchIfUnchanged(Claims, claim, { metadata: { labels: { [Label.workload]: set.metadata.name } } });
}

/** Finds and adopts the set's pods, revisions and claims that lack our label, which the caches cannot see. */
export async function adoptUnlabelled(set: LiveSet, context: StatefulSetContext): Promise<void> {
  const { name } = set.metadata;
  const { selector, volumeClaimTemplates = [] } = set.spec;
  const { unlabelled } = context;
  const [pods, revisions, claims] = await Promise.all([
    unlabelled.list(set.metadata, Pods, selector),
    unlabelled.list(set.metadata, Revisions, selector),
    volumeClaimTemplates.length > 0 ? unlabelled.list(set.metadata, Claims, { matchLabels: selector.matchLabels }) : [],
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
