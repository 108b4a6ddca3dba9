import type { Status } from 'kubernetes-types/meta/v1';
import { formatFieldError, formatPath } from '../../support/field-error';
import type { KubeObject } from '../../api/kubernetes/object';
import type { Review, Verdict } from './review';

/** The parts of an AdmissionReview's `request` that we read. */
export interface AdmissionRequest {
  readonly uid: string;
  readonly operation: Review['operation'];
  readonly kind?: { readonly group?: string; readonly kind?: string };
  readonly namespace?: string;
  readonly name?: string;
  readonly object?: KubeObject | null;
  readonly oldObject?: KubeObject | null;
  readonly userInfo?: { readonly username?: string };
}

/** A manifest can be wrong in a thousand places; nobody reads that many. */
const MOST_FAULTS = 20;

/** Undefined when the body is not an AdmissionReview. */
export function requestOf(body: string): AdmissionRequest | undefined {
  try {
    const { request } = JSON.parse(body) as { request?: AdmissionRequest };
    return typeof request?.uid === 'string' && (request.object ?? request.oldObject) ? request : undefined;
  } catch {
    return undefined;
  }
}

export function reviewOf({ operation, object, oldObject, userInfo }: AdmissionRequest): Review {
  const before = object && oldObject ? oldObject : undefined;
  return { operation, object: object ?? oldObject ?? {}, before, username: userInfo?.username ?? '' };
}

export function responseTo(request: AdmissionRequest, verdict: Verdict): object {
  const allowed = !verdict.errors?.length;
  // The API server drops a warning that holds a control character.
  const warnings = verdict.warnings?.map((warning) => warning.replace(/\p{Cc}+/gu, ' '));
  const response = { uid: request.uid, allowed, warnings, status: allowed ? undefined : refusal(request, verdict) };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}

function refusal({ operation, kind, name }: AdmissionRequest, { errors = [] }: Verdict): Status {
  const shown = errors.slice(0, MOST_FAULTS);
  const lines = shown.map((error) => (error.path.length > 0 ? formatFieldError(error) : error.message));
  if (errors.length > shown.length) lines.push(`and ${errors.length - shown.length} more`);
  const message = lines.join('; ');
  if (operation === 'DELETE') return { code: 403, reason: 'Forbidden', message };
  // From the causes kubectl prints a line a field, as it does for the API server's own checks.
  const causes = shown.map(({ path, message }) => ({ reason: 'FieldValueInvalid', field: formatPath(path), message }));
  return { code: 422, reason: 'Invalid', message, details: { group: kind?.group, kind: kind?.kind, name, causes } };
}
