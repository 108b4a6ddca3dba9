import type { PersistentVolumeClaim } from 'kubernetes-types/core/v1';
import { sameJson } from '../../support/equality';
import { isLess } from '../../support/quantity';

export function storageOf(claim: PersistentVolumeClaim): string | undefined {
  return claim.spec?.resources?.requests?.storage;
}

export function isTooSmall(claim: PersistentVolumeClaim, template: PersistentVolumeClaim): boolean {
  return isLess(storageOf(claim), storageOf(template));
}

/** The field, if any, in which a claim differs from a template and cannot follow it. No class means any class. */
export function mismatchOf(
  claim: PersistentVolumeClaim,
  template: PersistentVolumeClaim,
): 'storageClassName' | 'accessModes' | undefined {
  const wanted = template.spec?.storageClassName;
  if (typeof wanted === 'string' && wanted !== claim.spec?.storageClassName) return 'storageClassName';
  const [has, needs] = [claim, template].map(({ spec }) => [...new Set([spec?.accessModes ?? []].flat())].sort());
  return sameJson(has, needs) ? undefined : 'accessModes';
}
