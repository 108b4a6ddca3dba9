import type { Pod } from 'kubernetes-types/core/v1';
import { sameJson } from '../../support/equality';
import { formatFieldError } from '../../support/field-error';
import { type NodePodProbe, NodePodProbes, type StartFailure } from '../../api/probes/node-pod-probe';
import { type PodProbeMarker, PodProbeMarkers } from '../../api/probes/pod-probe-marker';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { storedErrorsOf } from '../../api/schema/validate';
import { markerStatusOf } from './policy/marker-status';
import { isMatched, probeEntryOf } from './policy/node-pod-probe';
import type { Manager } from '../../runtime/manager';
import type { NodeView } from '../../runtime/node-view';
import type { Next } from '../../runtime/queue';

/** Pods that start within this time share one write of their node's list. */
const LIST_COALESCE_MS = 250;
const STATUS_COALESCE_MS = 1000;

function withValidationError(marker: Stored<PodProbeMarker>): { marker: Stored<PodProbeMarker>; error: string | undefined } {
  return { marker, error: storedErrorsOf(PodProbeMarkers, marker).map(formatFieldError).join('; ') || undefined };
}

/** The daemon's mirror of the verdicts is the larger half of each list. Only what it cannot run is of use here. */
function withoutVerdicts({ metadata, spec, status }: Stored<NodePodProbe>): Stored<NodePodProbe> {
  const podProbeStatuses = status?.podProbeStatuses?.flatMap(({ name, namespace, uid, shardkit }) =>
    shardkit ? [{ name, namespace, uid, shardkit }] : [],
  );
  return { metadata, spec, status: { podProbeStatuses } };
}

/** Derives each node's NodePodProbe from the markers and the pods, and reports on each marker. */
export function registerProbeMarkers(manager: Manager, { nodes, daemons, pods }: NodeView): void {
  const { kube, clock } = manager;
  const markers = manager.watch(PodProbeMarkers, { transform: withValidationError });
  const lists = manager.watch(NodePodProbes, { transform: withoutVerdicts });
  const valid = markers.index(({ marker: { metadata }, error }) =>
    error || metadata.deletionTimestamp ? undefined : metadata.namespace,
  );
  const markersIn = (namespace = ''): Stored<PodProbeMarker>[] => valid.get(namespace).map(({ marker }) => marker);
  const listing = lists.index(({ spec }) => [...new Set(spec.podProbes?.map(({ namespace }) => namespace))]);

  const nodeQueue = manager.control({ name: 'nodepodprobe', workers: 4, reconcile: writeList });
  const markerQueue = manager.control({ name: 'podprobemarker', workers: 4, reconcile: writeStatus });
  const relist = (node: string | undefined): void => void (node && nodeQueue.add(node, { delayMs: LIST_COALESCE_MS }));
  const recount = ({ metadata }: Stored<PodProbeMarker>): void =>
    markerQueue.add(keyOf(metadata), { delayMs: STATUS_COALESCE_MS });

  nodes.onChange((now, before) => !(now && before) && relist((now ?? before)?.name));
  lists.onChange((now, before) => !sameJson(now?.spec, before?.spec) && relist((now ?? before)?.metadata.name));
  lists.onChange((now, before) => {
    if (sameJson(now?.status, before?.status)) return;
    const failing = [now, before].flatMap((list) => list?.status?.podProbeStatuses ?? []);
    for (const namespace of new Set(failing.map((pod) => pod.namespace))) markersIn(namespace).forEach(recount);
  });
  daemons.onChange((node) => {
    relist(node);
    for (const { marker } of markers.values()) recount(marker);
  });
  markers.onChange((now, before) => {
    const { metadata } = (now ?? before)!.marker;
    const [is, was] = [now, before].map((each) => [each?.marker.metadata.uid, each?.marker.metadata.generation]);
    if (sameJson(is, was)) return;
    markerQueue.add(keyOf(metadata));
    markersIn(metadata.namespace).forEach(recount);
    for (const list of listing.get(metadata.namespace ?? '')) relist(list.metadata.name);
    for (const pod of pods.in(metadata.namespace ?? '')) relist(pod.spec?.nodeName);
  });
  pods.onChange((now, before) => {
    if (sameJson(now, before)) return;
    for (const marker of markersIn((now ?? before)?.metadata.namespace)) {
      const matched = [now, before].filter((pod) => pod && isMatched(marker, pod));
      for (const pod of matched) relist(pod?.spec?.nodeName);
      if (matched.length === 1) recount(marker);
    }
  });

  async function writeList(name: string): Promise<Next> {
    // A list made from pods that are still loading would stop probes, and their verdicts would be reached again.
    await pods.need('probe markers', valid.keys());
    const list = lists.get(name);
    if (!nodes.get(name)) {
      if (list) await kube.delete(NodePodProbes, list.metadata, { uid: list.metadata.uid });
      return { on: 'change' };
    }
    const podProbes = pods
      .under(name)
      .sort((a, b) => (keyOf(a.metadata) < keyOf(b.metadata) ? -1 : 1))
      .flatMap((pod) => probeEntryOf(pod, markersIn(pod.metadata.namespace)).entry ?? []);
    if (!list) {
      if (daemons.runsOn(name)) await kube.createIfAbsent(NodePodProbes, { metadata: { name }, spec: { podProbes } });
    } else if (!sameJson(list.spec.podProbes ?? [], podProbes)) {
      await kube.patch(NodePodProbes, { name }, { spec: { podProbes } });
    }
    return { on: 'change' };
  }

  async function writeStatus(key: string): Promise<Next> {
    await pods.need('probe markers', valid.keys());
    const { marker, error } = markers.get(key) ?? {};
    if (!marker || marker.metadata.deletionTimestamp) return { on: 'change' };
    const { namespace = '' } = marker.metadata;
    const observed = { marker, error, markers: markersIn(namespace), pods: pods.in(namespace), nowMs: clock.now() };
    await kube.writeStatus(
      PodProbeMarkers,
      marker,
      markerStatusOf({ ...observed, hasDaemon: daemons.runsOn, startFailuresOf }),
    );
    return { on: 'change' };
  }

  function startFailuresOf({ metadata, spec }: Stored<Pod>): StartFailure[] {
    const failing = lists.get(spec?.nodeName ?? '')?.status?.podProbeStatuses;
    return failing?.find(({ uid }) => uid === metadata.uid)?.shardkit?.cannotRun ?? [];
  }
}
