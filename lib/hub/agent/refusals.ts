import { AllocationError, type RefusalReason } from '../../api/allocation';
import { KubeError } from '../../runtime/kube/error';
import { messageOf } from '../../runtime/log';
import { type FailureCode, Refusal } from '../protocol';

const BY_STATUS: Readonly<Record<number, FailureCode>> = {
  400: 'Invalid',
  401: 'Unavailable',
  403: 'Forbidden',
  404: 'NotFound',
  409: 'Conflict',
  413: 'Invalid',
  422: 'Invalid',
  429: 'Unavailable',
};

const BY_REASON: Partial<Record<RefusalReason, FailureCode>> = {
  Invalid: 'Invalid',
  NotFound: 'NotFound',
  Contended: 'Exhausted',
  Exhausted: 'Exhausted',
};

export function expired(): Refusal {
  return new Refusal('Expired', 'the command reached the cluster too late, and was dropped');
}

/** Any error in the protocol's terms. Without a clear answer, a write that was sent may have been carried out. */
export function refusalOf(error: unknown, wasWriteSent: boolean): Refusal {
  if (error instanceof Refusal) return error;
  // The client's word for a write that `mayWrite` held back.
  if (error instanceof KubeError && error.reason === 'NotLeader') return expired();
  const code =
    error instanceof KubeError ? BY_STATUS[error.code] : error instanceof AllocationError && BY_REASON[error.reason];
  return new Refusal(code || (wasWriteSent ? 'Unknown' : 'Unavailable'), messageOf(error));
}
