import type { Pod } from 'kubernetes-types/core/v1';
import { Annotation } from '../../api/game-server/keys';
import type { Progress } from '../../api/kubernetes/conditions';
import { idOf, serverNameOf } from '../../api/kubernetes/names';
import { keyOf } from '../../api/kubernetes/object';
import { Claims, Pods } from '../../api/kubernetes/resources';
import type { LiveSet, StatefulSetContext } from './context';
import { claimName, isExistingClaim } from './policy/claims';
import { claimObstacle, existingClaimNamesOf, foreignOwnersOf, writerObstacle } from './policy/existing-claims';
import type { WorkloadSettings } from './policy/settings';

/**
 * Removes the set's owner references from its existing claims, and from the template claims that those replace, so that
 * no retention policy deletes either.
 */
export async function keepClaims(set: LiveSet, context: StatefulSetContext): Promise<void> {
  const { name, uid } = set.metadata;
  const names = existingClaimNamesOf(set);
  if (names.length === 0) return;
  for (const one of names) await reserve(set, one, context);
  const stems = (set.spec.volumeClaimTemplates ?? []).map(({ metadata }) => `${metadata?.name}-${name}`);
  for (const claim of context.bySet.claims.get(keyOf(set.metadata))) {
    const { ownerReferences: owners = [] } = claim.metadata;
    const ownerReferences = owners.filter((owner) => owner.uid !== uid);
    const isReplaced = stems.every((stem) => idOf(stem, claim.metadata.name) === undefined);
    if (isReplaced && ownerReferences.length < owners.length) {
      await context.kube.patchIfUnchanged(Claims, claim, { metadata: { ownerReferences } });
    }
  }
}

/**
 * Why an ordinal may not get a new pod: it mounts a claim that some set lists in `existingClaims`, and cannot have
 * exclusive use of that claim.
 */
export async function mountObstacle(
  ordinal: number,
  action: 'create' | 'replace',
  { set, claimTemplates }: WorkloadSettings,
  context: StatefulSetContext,
): Promise<Progress | undefined> {
  const { name, namespace } = set.metadata;
  const made = claimTemplates.map((template) => claimName(template, name, ordinal));
  const names = [
    ...existingClaimNamesOf(set),
    ...made.filter((one) => isExistingClaim(context.claims.get(keyOf({ namespace, name: one })))),
  ];
  if (names.length === 0) return undefined;

  const own = serverNameOf(name, ordinal);
  const withContext = (cause: Progress): Progress => ({
    ...cause,
    message: `cannot ${action} pod ${own}: ${cause.message}`,
  });
  for (const one of names) {
    const obstacle = await reserve(set, one, context);
    if (obstacle) return withContext(obstacle);
  }
  const obstacleAmong = (pods: readonly Pod[]): Progress | undefined => {
    const others = pods.filter(({ metadata }) => metadata?.namespace === namespace && metadata?.name !== own);
    return names.map((one) => writerObstacle(one, others)).find(Boolean);
  };
  // Check creations in flight before listing, so that a pod which is created meanwhile is seen by one of the two.
  let obstacle = obstacleAmong([...context.creating]);
  // Any pod in the namespace may mount the claim, and our caches hold only our own pods.
  for await (const { items } of context.kube.pages(Pods, { namespace })) obstacle ??= obstacleAmong(items);
  return obstacle && withContext(obstacle);
}

/**
 * Annotates an existing claim as reserved for this set, unless another set has reserved it and still lists it. The
 * write is conditional, so only one of two sets that start together gets the claim.
 */
async function reserve(set: LiveSet, name: string, { kube, sets }: StatefulSetContext): Promise<Progress | undefined> {
  const { name: own, namespace } = set.metadata;
  const claim = await kube.get(Claims, { namespace, name });
  const holder = claim?.metadata.annotations?.[Annotation.broughtBy];
  const isHeld =
    holder !== own && existingClaimNamesOf(sets.get(keyOf({ namespace, name: holder ?? '' }))).includes(name);
  if (claim && !isHeld && existingClaimNamesOf(set).includes(name)) {
    const ownerReferences = foreignOwnersOf(claim);
    if (holder !== own || ownerReferences.length < (claim.metadata.ownerReferences?.length ?? 0)) {
      const annotations = { [Annotation.broughtBy]: own };
      await kube.patchIfUnchanged(Claims, claim, { metadata: { annotations, ownerReferences } });
    }
  }
  return claimObstacle(name, claim, isHeld ? holder : undefined);
}
