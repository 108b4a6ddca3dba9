import { errorIf, type FieldError } from '../../support/field-error';
import type { IdList } from '../../support/id-set';
import { INT32_MAX } from '../schema/fields';

/** What the schema's pattern cannot see in a range. */
export function idListErrors(entries: IdList = []): FieldError[] {
  return entries.flatMap((entry, index) => {
    if (typeof entry === 'number') return [];
    const [first = 0, last = 0] = entry.split('-').map(Number);
    return [
      ...errorIf(first > last, [index], `"${entry}" runs backwards; write "${last}-${first}"`),
      ...errorIf(Math.max(first, last) > INT32_MAX, [index], `"${entry}" goes past the highest id, ${INT32_MAX}`),
    ];
  });
}

/** Kubernetes is tested up to this many pods in a cluster. A larger number is a typo, and is refused as one. */
export const MAX_REPLICAS = 150_000;

export function replicasErrors(replicas = 0): FieldError[] {
  return errorIf(replicas > MAX_REPLICAS, ['spec', 'replicas'], `must be ${MAX_REPLICAS} or less, got ${replicas}`);
}
