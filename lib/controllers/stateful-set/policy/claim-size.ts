// Compares a server's claims with the sizes in their templates.
import type { PersistentVolumeClaim } from 'kubernetes-types/core/v1';
import type { StorageClass } from 'kubernetes-types/storage/v1';
import { type Cause, type Condition, isTrue } from '../../../api/kubernetes/conditions';
import { isTooSmall, storageOf } from '../../../api/pod-template/claims';
import { isLess, nanosOf } from '../../../support/quantity';
import { type Claim, hasCapacity } from './claims';
import type { OrdinalSlot } from './replica';
import type { WorkloadSettings } from './settings';

export const STORAGE_SIZED = 'StorageSized';

/** Most severe first. Only `TooSmall` leads to a write. */
const REASONS = [
  'ExpansionFailed',
  'ExpansionRefused',
  'ExpansionNotAllowed',
  'FileSystemResizePending',
  'Unbound',
  'TooSmall',
  'Expanding',
  'NeverShrinks',
] as const;

export interface SizeMismatch extends Cause {
  readonly reason: (typeof REASONS)[number];
  readonly claim: Claim;
  /** The size in the claim template. */
  readonly size: string;
}

/** Whether somebody has to act before the claim grows. */
export function isResizeStuck(reason: string | undefined): boolean {
  return reason === 'ExpansionFailed' || reason === 'ExpansionRefused' || reason === 'ExpansionNotAllowed';
}

/** Empty for an ordinal that has been scaled away: its claims are not resized until it returns. */
export function sizeMismatchesOf({ ordinal, claims }: OrdinalSlot, settings: WorkloadSettings): SizeMismatch[] {
  if (!settings.resizesClaims || !(settings.running.has(ordinal) || settings.held.has(ordinal))) return [];
  return settings.claimTemplates.flatMap((template, index) => {
    const claim = claims[index];
    return (claim && sizeMismatchOf(claim, template)) ?? [];
  });
}

function sizeMismatchOf(claim: Claim, template: PersistentVolumeClaim): SizeMismatch | undefined {
  const [size, requested] = [String(storageOf(template)), storageOf(claim)];
  if (claim.metadata.deletionTimestamp || nanosOf(size) === undefined) return undefined;
  const { phase = 'Bound', capacity, conditions, allocatedResourceStatuses } = claim.status ?? {};
  const found = (reason: SizeMismatch['reason'], text: string): SizeMismatch => ({
    reason,
    message: `claim ${claim.metadata.name} ${text}`,
    claim,
    size,
  });

  // A volume may be larger than was requested.
  if (isTooSmall(claim, template) && isLess(capacity?.storage, size)) {
    return phase === 'Bound'
      ? found('TooSmall', `is about to grow to ${size}`)
      : found('Unbound', `can grow to ${size} only once it is bound to a volume`);
  }
  if (capacity && !hasCapacity(claim)) {
    const error = conditions?.find(({ type, status }) => type.endsWith('ResizeError') && status === 'True');
    // Kubernetes 1.31 renamed these states from Failed to Infeasible.
    const state = /\w+(Failed|Infeasible)$/.exec(allocatedResourceStatuses?.storage ?? '')?.[0];
    if (error || state) return found('ExpansionFailed', `failed to grow to ${requested}: ${error?.message ?? state}`);
    if (!isTrue(conditions, 'FileSystemResizePending')) {
      return found('Expanding', `is growing from ${capacity.storage} to ${requested}; its events show the progress`);
    }
    const remedy = 'if this lasts, restart its server when that suits you';
    return found('FileSystemResizePending', `waits for a node to grow its file system to ${requested}; ${remedy}`);
  }
  if (!isTooSmall(template, claim)) return undefined;
  return found('NeverShrinks', `stays at ${requested}, since a claim never shrinks; only new claims get ${size}`);
}

export function storageClassOf({ metadata, spec }: Claim): string | undefined {
  return metadata.annotations?.['volume.beta.kubernetes.io/storage-class'] || spec?.storageClassName || undefined;
}

/** Applies the API server's rule for expansion in advance, to avoid a write that would be refused on every retry. */
export function expansionObstacle(small: SizeMismatch, found: StorageClass | undefined): SizeMismatch | undefined {
  if (found?.allowVolumeExpansion) return undefined;
  const name = storageClassOf(small.claim);
  const lack = found ? 'does not set allowVolumeExpansion' : 'does not exist';
  return cannotGrow(small, 'ExpansionNotAllowed', name ? `StorageClass ${name} ${lack}` : 'it has no StorageClass');
}

export function cannotGrow(small: SizeMismatch, reason: SizeMismatch['reason'], why: string): SizeMismatch {
  const { claim, size } = small;
  const message = `claim ${claim.metadata.name} cannot grow from ${storageOf(claim)} to ${size}: ${why}`;
  return { ...small, reason, message };
}

/**
 * The StorageSized condition, which names the first claim with the most severe reason. A claim that is larger than its
 * template counts as sized.
 */
export function storageSized(mismatches: readonly SizeMismatch[]): Condition {
  const type = STORAGE_SIZED;
  for (const reason of REASONS) {
    const alike = mismatches.filter((one) => one.reason === reason);
    if (alike.length === 0) continue;
    const first = alike.reduce((a, b) => (b.claim.metadata.name < a.claim.metadata.name ? b : a));
    const message = first.message + (alike.length > 1 ? ` (and ${alike.length - 1} more)` : '');
    return { type, status: reason === 'NeverShrinks' ? 'True' : 'False', reason, message };
  }
  return { type, status: 'True', reason: 'Sized', message: 'no claim is smaller than its template' };
}
