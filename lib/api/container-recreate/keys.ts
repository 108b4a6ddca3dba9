import { digestOf } from '../../support/equality';
import { timestamp } from '../kubernetes/conditions';
import type { RecreateStatus } from './schema';

// What the workload manager and the daemon agree on about a ContainerRecreateRequest.

const CRR = 'crr.apps.kruise.io/';

export const RecreateLabel = { podUid: `${CRR}pod-uid`, nodeName: `${CRR}node-name`, active: `${CRR}active` } as const;

/** A finalizer, and an annotation with the time, while a request keeps its pod unready. */
export const UNREADY_ACQUIRED = `${CRR}unready-acquired`;
export const SNAPSHOT_ANNOTATION = `${CRR}sync-container-statuses`;
export const GRACE_CONDITION = 'PreRecreateGrace';

export function completed(
  status: Partial<RecreateStatus> | undefined,
  nowMs: number,
  message?: string,
): RecreateStatus {
  return { ...status, phase: 'Completed', completionTime: timestamp(nowMs), message };
}

/** A node's name may be too long for a label. */
export function nodeLabelOf(nodeName: string): string {
  return nodeName.length <= 63 ? nodeName : `${nodeName.slice(0, 52)}-${digestOf(nodeName)}`;
}
