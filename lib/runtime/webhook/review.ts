import type { FieldError } from '../../support/field-error';
import type { KubeObject } from '../../api/kubernetes/object';

/** A write that the API server asks about. The objects fit the CRD's schema, and have had no other check. */
export interface Review<T extends KubeObject = KubeObject> {
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE';
  /** What would be stored; for a deletion, what would be deleted. */
  readonly object: T;
  /** Set for an update. */
  readonly before?: T;
  readonly username: string;
}

/** Any fault refuses the write. Warnings are shown to the user either way. */
export interface Verdict {
  readonly errors?: readonly FieldError[];
  readonly warnings?: readonly string[];
}

/** Has no side effects. If it throws, the write is let through. */
export type Reviewer<T extends KubeObject = KubeObject> = (review: Review<T>) => Verdict | Promise<Verdict>;
