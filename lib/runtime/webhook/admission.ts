import type { Status } from 'kubernetes-types/meta/v1';
import type { KubeObject } from '../../api/kubernetes/object';
import { type FieldError, formatFieldError, formatPath } from '../../support/field-error';

/** A write under admission. The objects have passed the CRD's schema, and no other check. */
export interface AdmissionAttributes<T extends KubeObject = KubeObject> {
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE';
  /** The object that would be stored or, for a deletion, deleted. */
  readonly object: T;
  /** The stored object. Only an update has it. */
  readonly before?: T;
  /** From the request's path, since an Eviction need not have one. */
  readonly namespace: string;
  readonly username: string;
}

/** Any error denies the write. Warnings are shown to the user whether or not it is denied. */
export interface AdmissionResult {
  readonly errors?: readonly FieldError[];
  readonly warnings?: readonly string[];
  /** Denies the write for now, with the status that makes a drain wait and try again. */
  readonly retryLater?: string;
}

/** Validates a write. It must have no side effects. If it throws, the write is allowed. */
export type AdmissionHandler<T extends KubeObject = KubeObject> = (
  review: AdmissionAttributes<T>,
) => AdmissionResult | Promise<AdmissionResult>;

/** The parts of an AdmissionReview's `request` that we read. */
export interface AdmissionRequest {
  readonly uid: string;
  readonly operation: AdmissionAttributes['operation'];
  readonly kind?: { readonly group?: string; readonly kind?: string };
  readonly namespace?: string;
  readonly name?: string;
  readonly object?: KubeObject | null;
  readonly oldObject?: KubeObject | null;
  readonly userInfo?: { readonly username?: string };
}

/** Limits the length of a denial's message, since a manifest can have thousands of errors. */
const MAX_ERRORS_SHOWN = 20;

/** Undefined when the body is not an AdmissionReview. */
export function parseAdmissionRequest(body: string): AdmissionRequest | undefined {
  try {
    const { request } = JSON.parse(body) as { request?: AdmissionRequest };
    return typeof request?.uid === 'string' && (request.object ?? request.oldObject) ? request : undefined;
  } catch {
    return undefined;
  }
}

export function attributesOf({
  operation,
  object,
  oldObject,
  userInfo,
  namespace = '',
}: AdmissionRequest): AdmissionAttributes {
  const before = object && oldObject ? oldObject : undefined;
  return { operation, object: object ?? oldObject ?? {}, before, namespace, username: userInfo?.username ?? '' };
}

export function admissionResponse(request: AdmissionRequest, verdict: AdmissionResult): object {
  const allowed = !verdict.errors?.length && !verdict.retryLater;
  // The API server drops a warning that holds a control character.
  const warnings = verdict.warnings?.map((warning) => warning.replace(/\p{Cc}+/gu, ' '));
  const response = {
    uid: request.uid,
    allowed,
    warnings,
    status: allowed ? undefined : denialStatus(request, verdict),
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}

function denialStatus(
  { operation, kind, name }: AdmissionRequest,
  { errors = [], retryLater }: AdmissionResult,
): Status {
  if (retryLater) return { code: 429, reason: 'TooManyRequests', message: retryLater };
  const shown = errors.slice(0, MAX_ERRORS_SHOWN);
  const lines = shown.map((error) => (error.path.length > 0 ? formatFieldError(error) : error.message));
  if (errors.length > shown.length) lines.push(`and ${errors.length - shown.length} more`);
  const message = lines.join('; ');
  if (operation === 'DELETE') return { code: 403, reason: 'Forbidden', message };
  // kubectl prints one line for each cause, as it does for the API server's own validation.
  const causes = shown.map(({ path, message }) => ({ reason: 'FieldValueInvalid', field: formatPath(path), message }));
  return { code: 422, reason: 'Invalid', message, details: { group: kind?.group, kind: kind?.kind, name, causes } };
}
