import { MANAGERS } from '../../../api/platform/managers';

/** Matches the managers' series. A ServiceMonitor's job is named after the Service that it scrapes. */
export const MANAGER_JOBS = `job=~"${MANAGERS.map(({ metricsService }) => metricsService).join('|')}"`;

export function serversPerSet(status: 'current' | 'ready'): string {
  return `max by (gssNs, gssName) (okg_gameserversets_replicas_count{gsStatus="${status}"})`;
}
