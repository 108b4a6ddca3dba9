import type { ObjectMeta } from 'kubernetes-types/meta/v1';

const applied = new WeakSet<ObjectMeta>();

/** Drops an object's managedFields, which can be half of its size, and remembers only whether it was ever applied. */
export function dropManagedFields(metadata: ObjectMeta): void {
  if (!metadata.managedFields) return;
  if (metadata.managedFields.some(({ operation }) => operation === 'Apply')) applied.add(metadata);
  // Deleting the key would make V8 store the metadata as a slower, larger dictionary.
  metadata.managedFields = undefined;
}

/** Whether a cached object has ever been the subject of a server-side apply. */
export function wasApplied(metadata: ObjectMeta): boolean {
  return applied.has(metadata);
}

/**
 * Metadata for a write that clears managedFields on the API server, which halves its CPU time for each later patch of
 * a pod. An object that was applied server-side keeps them, and a later apply starts the tracking again.
 *
 * Do not use this on an object whose managedFields we read, such as a GameServer in a set with service qualities.
 */
export function clearManagedFields(metadata: ObjectMeta): Pick<ObjectMeta, 'managedFields'> {
  dropManagedFields(metadata);
  return applied.has(metadata) ? {} : { managedFields: [{}] };
}
