import { type Cause, type Condition, progressConditions, stampConditions } from '../../../api/kubernetes/conditions';

interface Phased {
  readonly phase: string;
  readonly observedGeneration?: number | undefined;
  readonly conditions?: Condition[] | undefined;
}

/** The status of a backup, a restore or a check after a change, with the conditions for its phase. */
export function nextStatus<Status extends Phased>(
  { metadata, status }: { metadata: { generation?: number }; status?: Status | undefined },
  change: Partial<Status> & Pick<Status, 'phase'>,
  cause: Cause | string,
  nowMs: number,
): Status {
  const { phase } = change;
  const state = phase === 'Succeeded' ? 'ready' : phase === 'Failed' ? 'stalled' : 'reconciling';
  const { reason, message } = typeof cause === 'string' ? { reason: phase, message: cause } : cause;
  const conditions = stampConditions(progressConditions({ state, reason, message }), status?.conditions, {
    generation: metadata.generation,
    nowMs,
  });
  const next: Phased = { ...status, ...change, observedGeneration: metadata.generation, conditions };
  return next as Status;
}

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${' KMGT'[power]}iB`;
}
