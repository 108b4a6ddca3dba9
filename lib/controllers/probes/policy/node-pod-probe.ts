import type { Container, Pod } from 'kubernetes-types/core/v1';
import { isTrue } from '../../../api/kubernetes/conditions';
import type { Stored } from '../../../api/kubernetes/object';
import { containerOf, gameContainerIn, isActive, portNumberOf } from '../../../api/kubernetes/pods';
import { matchesSelector } from '../../../api/kubernetes/selector';
import type { ListedPod, ListedProbe } from '../../../api/probes/node-pod-probe';
import type { PlayerQuery } from '../../../api/probes/players';
import type { PodProbeMarker } from '../../../api/probes/pod-probe-marker';
import type { Probe } from '../../../api/probes/probe';

export function isMatched({ spec }: PodProbeMarker, pod: Pod): boolean {
  return (
    matchesSelector(spec.selector, pod.metadata?.labels) &&
    isActive(pod) &&
    Boolean(pod.spec?.nodeName) &&
    isTrue(pod.status?.conditions, 'Initialized')
  );
}

export interface PodProbeEntry {
  /** Absent when there is nothing to run in the pod. */
  readonly entry: ListedPod | undefined;
  /** Why a marker's probe is left out, by the marker's name. */
  readonly problems: ReadonlyMap<string, string>;
}

/**
 * Builds a pod's entry in its node's NodePodProbe from the valid markers. If two markers conflict, the older one wins.
 */
export function probeEntryOf(pod: Stored<Pod>, markers: readonly Stored<PodProbeMarker>[]): PodProbeEntry {
  const { name, namespace = '', uid } = pod.metadata;
  const probes: ListedProbe[] = [];
  const problems = new Map<string, string>();
  let players: PlayerQuery | undefined;
  for (const { metadata, spec } of markers.filter((marker) => isMatched(marker, pod)).sort(byAge)) {
    const resolvePorts = <T extends HandlerWithPort>(
      what: string,
      handler: T,
      containerName: string,
    ): T | undefined => {
      const container = containerOf(pod, containerName);
      const result = container && withPortNumbers(handler, container);
      const missing = container ? `no such port in container "${containerName}"` : `no container "${containerName}"`;
      if (!result) problems.set(metadata.name, `${what}: pod ${name} has ${missing}`);
      return result;
    };
    for (const { name: probeName, containerName, probe: handler, ...shardkit } of spec.probes) {
      const type = shardkit.podConditionType;
      const conflicting = type && probes.find((listed) => listed.shardkit?.podConditionType === type);
      if (conflicting)
        problems.set(metadata.name, `probe ${probeName}: ${conflicting.name} already writes the condition ${type}`);
      const probe = conflicting ? undefined : resolvePorts(`probe ${probeName}`, handler, containerName);
      if (probe) probes.push({ name: `${metadata.name}#${probeName}`, containerName, probe, shardkit });
    }
    const query = spec.shardkit?.players;
    const containerName = query?.containerName ?? gameContainerIn(pod)?.name ?? '';
    if (query) players ??= resolvePorts('players', { ...query, containerName }, containerName);
  }
  const entry = { name, namespace, uid, IP: pod.status?.podIP ?? '', probes, shardkit: players && { players } };
  return { entry: probes.length > 0 || players ? entry : undefined, problems };
}

function byAge({ metadata: a }: Stored<PodProbeMarker>, { metadata: b }: Stored<PodProbeMarker>): number {
  return `${a.creationTimestamp}${a.name}` < `${b.creationTimestamp}${b.name}` ? -1 : 1;
}

type HandlerWithPort = Pick<Probe, 'httpGet' | 'tcpSocket'> & Pick<PlayerQuery, 'port'>;

function withPortNumbers<T extends HandlerWithPort>(handler: T, container: Container): T | undefined {
  const { httpGet, tcpSocket } = handler;
  const given = httpGet?.port ?? tcpSocket?.port ?? handler.port;
  if (given === undefined) return handler;
  const port = portNumberOf(container, given);
  if (port === undefined) return undefined;
  if (httpGet) return { ...handler, httpGet: { ...httpGet, port } };
  return tcpSocket ? { ...handler, tcpSocket: { port } } : { ...handler, port };
}
