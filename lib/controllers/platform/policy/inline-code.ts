import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { StoredMeta } from '../../../api/kubernetes/object';

/**
 * The minimum age for deletion. Code is applied before the workload that mounts it, and a sync may pause in between.
 */
export const GRACE_MS = 3_600_000;

export interface InlineCodeState {
  /** The ConfigMaps that carry code. */
  readonly code: readonly StoredMeta[];
  /** The pod templates of every workload, and of every revision that a workload could roll back to. */
  readonly templates: readonly (PodTemplateSpec | undefined)[];
  readonly nowMs: number;
}

/** The ConfigMaps that no pod can need any more. */
export function unusedCode({ code, templates, nowMs }: InlineCodeState): StoredMeta[] {
  const named = new Set(
    templates
      .flatMap((template) => template?.spec?.volumes ?? [])
      .flatMap((volume) => [volume, ...(volume.projected?.sources ?? [])])
      .map(({ configMap }) => configMap?.name),
  );
  return code.filter(
    ({ name, creationTimestamp }) => !named.has(name) && nowMs - Date.parse(creationTimestamp) >= GRACE_MS,
  );
}
