import type { Progress } from '../../../api/kubernetes/conditions';

/** The API server's answer to a write; code 0 when there was none. */
export interface Answer {
  readonly code: number;
  readonly message: string;
}

const LEVEL_LABEL = 'pod-security.kubernetes.io/enforce';

/** What a failed write means for the set. `what` is such as "create pod arena-0". */
export function refusalOf(reason: string, what: string, namespace: string, { code, message }: Answer): Progress {
  const text = `cannot ${what}: ${message}`;
  if (message.includes('violates PodSecurity')) {
    // Even the baseline level forbids host ports, so no change to the pod helps with those.
    const remedy = message.includes('hostPort')
      ? `host ports need the label ${LEVEL_LABEL}=privileged on namespace ${namespace}`
      : `change the template, or the label ${LEVEL_LABEL} on namespace ${namespace}`;
    return { state: 'stalled', reason: 'PodSecurity', message: `${text}; ${remedy}` };
  }
  // A new namespace gets its default service account a moment after it is made.
  const passing = code === 0 || code === 429 || code >= 500 || message.includes('serviceaccount "default" not found');
  return { state: passing ? 'reconciling' : 'stalled', reason, message: text };
}
