// An occupied set outlasts its deletion. A finalizer keeps the set, and the set stops its servers as each empties.
// A deletion in the foreground pays no heed to finalizers and collects all that the set alone owns, so its workload also
// has the namespace as an owner, and what its servers need also has the workload.
import type { Pod } from 'kubernetes-types/core/v1';
import type { OwnerReference } from 'kubernetes-types/meta/v1';
import { DisruptionBudgets, Namespaces, Pods } from '../../api/kubernetes/resources';
import { Label } from '../../api/game-server/keys';
import { type GameServerSet, GameServerSets } from '../../api/game-server-set/schema';
import { type StatefulSet, StatefulSets } from '../../api/stateful-set/schema';
import { isControlledBy, ownerReference } from '../../api/kubernetes/ownership';
import { isAnchored, PROTECTION_FINALIZER, protectionOf, withoutAnchor } from '../../api/protection';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { witnessNameOf } from '../protection/policy/disruption-budget';
import { runningIdsOf } from './policy/scaling';
import { presenceOf } from '../game-server/policy/state';
import type { Context } from './context';

type StoredSet = Stored<GameServerSet>;
type Workload = Stored<StatefulSet>;

/** A plain OpenKruiseGame set gets no finalizer, budget or second owner until our allocator first takes from it. */
export function isGuarded(set: StoredSet, { caches }: Context): boolean {
  const scope = protectionOf(set.spec)?.scope;
  if (scope !== 'Allocations') return scope !== undefined;
  return (
    !!set.metadata.finalizers?.includes(PROTECTION_FINALIZER) || caches.membersOf(set.metadata).protected().length > 0
  );
}

export async function isLive({ metadata }: StoredSet, { kube }: Pick<Context, 'kube'>): Promise<boolean> {
  const live = (await kube.get(GameServerSets, metadata))?.metadata;
  return live?.uid === metadata.uid && !live.deletionTimestamp;
}

export async function withFinalizer(set: StoredSet, wanted: boolean, { kube }: Context): Promise<StoredSet> {
  const { finalizers: present = [] } = set.metadata;
  if (present.includes(PROTECTION_FINALIZER) === wanted) return set;
  const finalizers = wanted
    ? [...present, PROTECTION_FINALIZER]
    : present.filter((one) => one !== PROTECTION_FINALIZER);
  return kube.patchIfUnchanged(GameServerSets, set, { metadata: { finalizers } });
}

/** The workload's owners other than its set. It is anchored only beside a witness, which `releaseIfOrphaned` needs. */
export async function otherOwnersOf(
  set: StoredSet,
  workload: Workload | undefined,
  context: Context,
): Promise<OwnerReference[]> {
  const { namespace = '', name, uid, finalizers } = set.metadata;
  const others = workload?.metadata.ownerReferences?.filter((owner) => owner.uid !== uid) ?? [];
  const witness = context.caches.budgets.get(keyOf({ namespace, name: witnessNameOf(name) }));
  if (!finalizers?.includes(PROTECTION_FINALIZER) || !witness || !isControlledBy(witness, set))
    return withoutAnchor(others);
  const anchor = workload && isAnchored(workload) ? undefined : await context.kube.get(Namespaces, { name: namespace });
  return anchor ? [...others, ownerReference(Namespaces, anchor)] : others;
}

/** One step of a set's deletion. Answers with whether its workload is done with. */
export async function drain(set: StoredSet, context: Context): Promise<boolean> {
  const { caches, kube } = context;
  if (set.metadata.finalizers?.includes('orphan')) return false;
  // The cache may not show yet what the garbage collector did before it took that finalizer off.
  const workload = await kube.get(StatefulSets, set.metadata);
  if (!workload) return true;
  const isBackground = isControlledBy(workload, set);
  if (workload.metadata.deletionTimestamp) return !isAnchored(workload);
  if (!isBackground && (!isAnchored(workload) || (await releaseIfOrphaned(workload, context)))) return true;

  // Held, and not scaled away, so that the retention policy for a deleted set applies to the claims.
  const { metadata, spec } = workload;
  const heldOrdinals = runningIdsOf(spec).toList();
  if (heldOrdinals.join() !== (spec.shardkit?.heldOrdinals ?? []).join()) {
    await kube.replace(StatefulSets, { metadata, spec: { ...spec, shardkit: { ...spec.shardkit, heldOrdinals } } });
    return false;
  }
  // A deletion waits for no preDelete hook.
  const isAwaited = (pod: Pod): boolean => presenceOf(pod) === 'running' && isControlledBy(pod, workload);
  if (caches.podsOf(set.metadata).some(isAwaited)) return false;
  // Deleting the workload ends every match, so the cache is not trusted with it.
  const labelSelector = `${Label.ownerSet}=${metadata.name}`;
  if ((await kube.list(Pods, { namespace: metadata.namespace, labelSelector })).some(isAwaited)) return false;
  const propagationPolicy = isBackground ? 'Background' : 'Foreground';
  await kube.delete(StatefulSets, metadata, { uid: metadata.uid, propagationPolicy });
  return isBackground;
}

/**
 * A workload loses its set as an owner both in the foreground and under `--cascade=orphan`. The witness, which has no other
 * owner, tells the two apart: the first deletes it, and the second leaves it with none.
 */
async function releaseIfOrphaned({ metadata, spec }: Workload, { kube }: Context): Promise<boolean> {
  const witness = await kube.get(DisruptionBudgets, {
    namespace: metadata.namespace,
    name: witnessNameOf(metadata.name),
  });
  if (!witness || witness.metadata.ownerReferences?.length) return false;
  const ownerReferences = withoutAnchor(metadata.ownerReferences);
  await kube.replace(StatefulSets, { metadata: { ...metadata, ownerReferences }, spec });
  await kube.delete(DisruptionBudgets, witness.metadata, witness.metadata);
  return true;
}

/** For a set whose finalizer somebody took off, and whose workload the garbage collector would therefore keep. */
export async function collect(workload: Workload | undefined, context: Context): Promise<void> {
  const { kube } = context;
  if (!workload || !isAnchored(workload) || workload.metadata.deletionTimestamp) return;
  if ((await kube.get(GameServerSets, workload.metadata)) || (await releaseIfOrphaned(workload, context))) return;
  await kube.delete(StatefulSets, workload.metadata, workload.metadata);
}
