import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { StoredMeta } from '../../../api/kubernetes/object';

/** Code is applied before the workload that mounts it, and a sync may pause in between. */
export const GRACE_MS = 3_600_000;

export interface Observed {
  /** The ConfigMaps that carry code. */
  readonly code: readonly StoredMeta[];
  /** Of every workload, and every revision that one could roll back to. */
  readonly templates: readonly (PodTemplateSpec | undefined)[];
  readonly nowMs: number;
}

/** The ConfigMaps that no pod can need any more. */
export function unusedCode({ code, templates, nowMs }: Observed): StoredMeta[] {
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
