import { Annotation } from '../../api/game-server/keys';
import { Claims } from '../../api/kubernetes/resources';
import { isTooSmall } from '../../api/pod-template/claims';
import { labelClaim } from './adoption';
import type { StatefulSetContext } from './context';
import { type Claim, correctedOwners, newClaim } from './policy/claims';
import { missingClaimsOf } from './policy/pod-index';
import type { OrdinalSlot } from './policy/replica';
import type { WorkloadSettings } from './policy/settings';

/** Creates an ordinal's claim, or labels and returns the existing claim of that name. */
export async function ensureClaim(
  ordinal: number,
  index: number,
  settings: WorkloadSettings,
  context: StatefulSetContext,
): Promise<Claim | undefined> {
  const wanted = newClaim(settings.claimTemplates[index]!, ordinal, settings);
  const made = await context.kube.createIfAbsent(Claims, wanted);
  if (made) return made;
  const found = await context.kube.get(Claims, wanted.metadata);
  if (found) await labelClaim(settings.set, found, context);
  return found;
}

/** Sets the owner references that the retention policy calls for, and creates the claims that a pending pod lacks. */
export async function repairClaims(
  slot: OrdinalSlot,
  settings: WorkloadSettings,
  context: StatefulSetContext,
): Promise<void> {
  for (const claim of slot.claims) {
    const ownerReferences = claim && correctedOwners(claim, slot, settings);
    if (ownerReferences) await context.kube.patchIfUnchanged(Claims, claim, { metadata: { ownerReferences } });
  }
  for (const index of missingClaimsOf(slot, settings)) await ensureClaim(slot.ordinal, index, settings, context);
}

/**
 * Raises each claim's request to its template's. The API server refuses if the StorageClass does not allow expansion.
 */
export async function growClaims(
  { claims }: OrdinalSlot,
  { set, claimTemplates }: WorkloadSettings,
  { kube }: StatefulSetContext,
): Promise<void> {
  for (const [index, template] of claimTemplates.entries()) {
    const claim = claims[index];
    if (!claim || !isTooSmall(claim, template)) continue;
    await kube.patchIfUnchanged(Claims, claim, {
      metadata: { annotations: { [Annotation.grownBy]: set.metadata.name } },
      spec: { resources: template.spec?.resources },
    });
  }
}
