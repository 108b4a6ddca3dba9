// What differs between a platform that has the cluster to itself and one that runs beside OpenKruise.
import { ContainerRecreateRequests } from '../container-recreate';
import { ImagePullJobs } from '../image-pull/image-pull-job';
import { NodeImages } from '../image-pull/node-image';
import { KINDS } from '../kinds';
import type { Resource } from '../kubernetes/object';
import { NodePodProbes } from '../probes/node-pod-probe';
import { PodProbeMarkers } from '../probes/pod-probe-marker';
import { StatefulSets } from '../stateful-set';

export interface InstallMode {
  readonly besideOpenKruise: boolean;
  /** The API group of the kinds that OpenKruise has too. */
  readonly workloadGroup: string;
  /** Where the workload manager and the daemon run. */
  readonly workloadNamespace: string;
  /** The only namespace whose Secrets the daemon may read. */
  readonly pullSecretNamespace: string;
}

export const STANDALONE: InstallMode = {
  besideOpenKruise: false,
  workloadGroup: StatefulSets.group,
  workloadNamespace: 'kruise-system',
  pullSecretNamespace: 'kruise-daemon-config',
};

/** OpenKruise cleans up its own namespaces, and deletes them when it is uninstalled. */
export const BESIDE_OPENKRUISE: InstallMode = {
  besideOpenKruise: true,
  workloadGroup: 'apps.shardkit.dev',
  workloadNamespace: 'shardkit-system',
  pullSecretNamespace: 'shardkit-pull-secrets',
};

export const INSTALL_MODES = [STANDALONE, BESIDE_OPENKRUISE];

export function installMode(besideOpenKruise: boolean | undefined): InstallMode {
  return besideOpenKruise ? BESIDE_OPENKRUISE : STANDALONE;
}

const WORKLOAD_KINDS: readonly Resource[] = [
  StatefulSets,
  ImagePullJobs,
  NodeImages,
  ContainerRecreateRequests,
  PodProbeMarkers,
  NodePodProbes,
];

/** A copy, which is taken literally: OpenKruise's kind, in any mode. */
export const TheirStatefulSets = { ...StatefulSets };

/** One of our kinds as this mode serves it. Any other resource, even a copy of one of ours, is taken literally. */
export function servedIn<R extends Resource>(mode: InstallMode, resource: R): R {
  if (!mode.besideOpenKruise || !WORKLOAD_KINDS.includes(resource)) return resource;
  // Short names are shared by all groups, and `kubectl get asts` must go on meaning OpenKruise's.
  return { ...resource, group: mode.workloadGroup, shortNames: undefined };
}

export const GROUPS = [...new Set([...KINDS.map(({ group }) => group), BESIDE_OPENKRUISE.workloadGroup])];

/** The mode in which objects of this `apiVersion` are our workload kinds, if there is one. */
export function modeOfApiVersion(apiVersion: string | undefined): InstallMode | undefined {
  return INSTALL_MODES.find(({ workloadGroup }) => apiVersion?.startsWith(`${workloadGroup}/`));
}
