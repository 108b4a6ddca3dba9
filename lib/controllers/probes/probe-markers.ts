import type { Pod } from 'kubernetes-types/core/v1';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { type NodePodProbe, NodePodProbes, type StartFailure } from '../../api/probes/node-pod-probe';
import { type PodProbeMarker, PodProbeMarkers } from '../../api/probes/pod-probe-marker';
import { storedErrorsOf } from '../../api/schema/validate';
import { changed, type Predicate } from '../../runtime/builder';
import type { Manager } from '../../runtime/manager';
import { type NodeCaches, watchProbing } from '../../runtime/node-caches';
import type { Next } from '../../runtime/queue';
import { sameJson } from '../../support/equality';
import { formatFieldError } from '../../support/field-error';
import { markerStatusOf } from './policy/marker-status';
import { isMatched, probeEntryOf } from './policy/node-pod-probe';

/** Pods that start within this time share one write of their node's NodePodProbe. */
const LIST_COALESCE_MS = 250;
const STATUS_COALESCE_MS = 1000;

interface ValidatedMarker {
  readonly marker: Stored<PodProbeMarker>;
  readonly error: string | undefined;
}

function withValidationError(marker: Stored<PodProbeMarker>): ValidatedMarker {
  return { marker, error: storedErrorsOf(PodProbeMarkers, marker).map(formatFieldError).join('; ') || undefined };
}

/**
 * Drops the verdicts, which are most of a NodePodProbe, to save memory. This controller needs only the start failures.
 */
function withoutVerdicts({ metadata, spec, status }: Stored<NodePodProbe>): Stored<NodePodProbe> {
  const podProbeStatuses = status?.podProbeStatuses?.flatMap(({ name, namespace, uid, shardkit }) =>
    shardkit ? [{ name, namespace, uid, shardkit }] : [],
  );
  return { metadata, spec, status: { podProbeStatuses } };
}

/** Derives each node's NodePodProbe from the PodProbeMarkers and the pods, and writes each marker's status. */
export function registerProbeMarkers(manager: Manager, { nodes, pods }: NodeCaches): void {
  const { kube, clock } = manager;
  const daemons = watchProbing(manager, () => nodes.values().map(({ name }) => name));
  const markers = manager.watch(PodProbeMarkers, { transform: withValidationError });
  const lists = manager.watch(NodePodProbes, { transform: withoutVerdicts });
  const valid = markers.index(({ marker: { metadata }, error }) =>
    error || metadata.deletionTimestamp ? undefined : metadata.namespace,
  );
  const markersIn = (namespace = ''): Stored<PodProbeMarker>[] => valid.get(namespace).map(({ marker }) => marker);
  const listsByNamespace = lists.index(({ spec }) => [...new Set(spec.podProbes?.map(({ namespace }) => namespace))]);

  const markerKeysIn = (namespace?: string): string[] => markersIn(namespace).map(({ metadata }) => keyOf(metadata));
  const markersOf = (pod: Stored<Pod> | undefined): string[] =>
    pod
      ? markersIn(pod.metadata.namespace).flatMap((marker) => (isMatched(marker, pod) ? keyOf(marker.metadata) : []))
      : [];
  const nodesUsedBy = (namespace = ''): (string | undefined)[] => [
    ...listsByNamespace.get(namespace).map(({ metadata }) => metadata.name),
    ...pods.inNamespace(namespace).map(({ spec }) => spec?.nodeName),
  ];
  const markerChanged: Predicate<ValidatedMarker> = changed(({ marker: { metadata } }) => [
    metadata.uid,
    metadata.generation,
  ]);

  const listDelay = { delayMs: LIST_COALESCE_MS };
  manager
    .control({ name: 'nodepodprobe', workers: 4, reconcile: writeList })
    .for(nodes, { ...listDelay, when: (now, before) => !now || !before })
    .for(lists, { ...listDelay, when: changed(({ spec }) => spec) })
    .watchesKeys(daemons, (node) => node, listDelay)
    .watches(markers, ({ marker }) => nodesUsedBy(marker.metadata.namespace), { ...listDelay, when: markerChanged })
    .watches(pods, (pod) => (markersOf(pod).length > 0 ? pod.spec?.nodeName : undefined), {
      ...listDelay,
      when: changed(),
    });

  const statusDelay = { delayMs: STATUS_COALESCE_MS };
  manager
    .control({ name: 'podprobemarker', workers: 4, reconcile: writeStatus })
    .for(markers, { when: markerChanged })
    .watches(markers, ({ marker }) => markerKeysIn(marker.metadata.namespace), { ...statusDelay, when: markerChanged })
    .watches(lists, ({ status }) => status?.podProbeStatuses?.flatMap(({ namespace }) => markerKeysIn(namespace)), {
      ...statusDelay,
      when: changed(({ status }) => status),
    })
    .watchesKeys(daemons, () => markers.values().map(({ marker }) => keyOf(marker.metadata)), statusDelay)
    .watches(pods, markersOf, { ...statusDelay, when: (now, before) => !sameJson(markersOf(now), markersOf(before)) });

  async function writeList(name: string): Promise<Next> {
    // Wait for the pod cache. A list made from a partial cache would stop probes, and restarting them would repeat
    // their verdicts.
    await pods.watchNamespaces('probe markers', valid.keys());
    const list = lists.get(name);
    if (!nodes.get(name)) {
      if (list) await kube.delete(NodePodProbes, list.metadata, { uid: list.metadata.uid });
      return { on: 'change' };
    }
    const podProbes = pods
      .byIndexKey(name)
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
    await pods.watchNamespaces('probe markers', valid.keys());
    const { marker, error } = markers.get(key) ?? {};
    if (!marker || marker.metadata.deletionTimestamp) return { on: 'change' };
    const { namespace = '' } = marker.metadata;
    const observed = {
      marker,
      error,
      markers: markersIn(namespace),
      pods: pods.inNamespace(namespace),
      nowMs: clock.now(),
    };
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
