import type { ObjectMeta } from 'kubernetes-types/meta/v1';

const applied = new WeakSet<ObjectMeta>();

/** Drops an object's managedFields, which can be half of it, and remembers only whether anyone depends on them. */
export function dropManagedFields(metadata: ObjectMeta): void {
  if (!metadata.managedFields) return;
  if (metadata.managedFields.some(({ operation }) => operation === 'Apply')) applied.add(metadata);
  // Deleting the key would turn the metadata into a slower, larger kind of object.
  metadata.managedFields = undefined;
}

/** Whether a cached object has ever been the subject of a server-side apply. */
export function wasApplied(metadata: ObjectMeta): boolean {
  return applied.has(metadata);
}

/**
 * Metadata for a patch that has the API server stop tracking who wrote which field, which is much of what every write
 * costs it. Only server-side apply reads that record, so it is kept where one was made; a later one starts it again.
 */
export function untracked(metadata: ObjectMeta): Pick<ObjectMeta, 'managedFields'> {
  dropManagedFields(metadata);
  return applied.has(metadata) ? {} : { managedFields: [{}] };
}
