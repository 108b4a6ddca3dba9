import type { Pod } from 'kubernetes-types/core/v1';
import { type Progress, progressConditions, stampConditions } from '../../../api/kubernetes/conditions';
import type { Stored } from '../../../api/kubernetes/object';
import { DAEMON } from '../../../api/platform/daemon';
import { PROBER } from '../../../api/platform/prober';
import { PLAYER_QUERY_NAME, type StartFailure } from '../../../api/probes/node-pod-probe';
import type { MarkerStatus, PodProbeMarker } from '../../../api/probes/pod-probe-marker';
import { isMatched, probeEntryOf } from './node-pod-probe';

export interface MarkerObservation {
  readonly marker: Stored<PodProbeMarker>;
  /** The marker's validation errors, if any. */
  readonly error: string | undefined;
  /** The valid markers of its namespace. */
  readonly markers: readonly Stored<PodProbeMarker>[];
  /** The pods of its namespace. */
  readonly pods: readonly Stored<Pod>[];
  hasDaemon(node: string): boolean;
  /** The probes, of any marker, that the daemon cannot start in this pod. */
  startFailuresOf?(pod: Stored<Pod>): readonly StartFailure[];
  readonly nowMs: number;
}

export function markerStatusOf(observed: MarkerObservation): MarkerStatus {
  const { marker, error, nowMs } = observed;
  const { generation = 0 } = marker.metadata;
  const matched = error ? [] : observed.pods.filter((pod) => isMatched(marker, pod));
  matched.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const conditions = progressConditions(progressOf(observed, matched));
  return {
    observedGeneration: generation,
    matchedPods: matched.length,
    conditions: stampConditions(conditions, marker.status?.conditions, { generation, nowMs }),
  };
}

function progressOf(
  { marker, error, markers, hasDaemon, startFailuresOf }: MarkerObservation,
  matched: readonly Stored<Pod>[],
): Progress {
  if (error) return { state: 'stalled', reason: 'InvalidSpec', message: error };
  for (const pod of matched) {
    const message = probeEntryOf(pod, markers).problems.get(marker.metadata.name);
    if (message) return { state: 'stalled', reason: 'ProbeDoesNotFit', message };
  }
  const isOwn = ({ name }: StartFailure): boolean =>
    name === PLAYER_QUERY_NAME ? !!marker.spec.shardkit?.players : name.startsWith(`${marker.metadata.name}#`);
  for (const pod of matched) {
    const failure = hasDaemon(pod.spec?.nodeName ?? '') && startFailuresOf?.(pod).find(isOwn);
    if (!failure) continue;
    const what = failure.name.replace(/^.*?#/, 'probe ');
    const message = `${what} cannot be started in pod ${pod.metadata.name}: ${failure.message}`;
    return { state: 'stalled', reason: 'ProbeCannotRun', message };
  }
  const nodeWithoutDaemon = matched.map(({ spec }) => spec?.nodeName ?? '').find((node) => !hasDaemon(node));
  // This is not Stalled: on a new node or during an upgrade, the daemon is about to start.
  return nodeWithoutDaemon
    ? {
        state: 'reconciling',
        reason: 'NoDaemon',
        message: `no daemon is ready on node ${nodeWithoutDaemon}; see the DaemonSet ${DAEMON.daemonSet}, or in a platform without it the Deployment ${PROBER.deployment}`,
      }
    : { state: 'ready', reason: 'Probing', message: 'every matched pod is probed' };
}
