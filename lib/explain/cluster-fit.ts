// Recognises a kind of cluster, and says whether a platform suits it.
import type { DaemonSet, Deployment } from 'kubernetes-types/apps/v1';
import type { Node } from 'kubernetes-types/core/v1';
import type { KubeObject } from '../api/kubernetes/object';
import { CLUSTER_KINDS, CLUSTERS, type ClusterKind, type SocketPreset, SOCKETS } from '../api/platform/clusters';
import { DAEMON } from '../api/platform/daemon';
import { GAME_MANAGER } from '../api/platform/game-manager';
import { SecurityContextConstraints } from '../api/platform/openshift';
import { firstFew } from '../support/wording';

export interface ClusterFacts {
  /** Such as `v1.33.5-gke.1080000`. */
  readonly version: string;
  readonly apiGroups: readonly string[];
  /** Undefined if the user may not list them. */
  readonly nodes: readonly Node[] | undefined;
}

/** The settings of a platform that depend on its cluster. */
export interface PlatformShape {
  readonly cluster: ClusterKind;
  /** The path on the nodes. Undefined for a platform without the daemon. */
  readonly socket: string | undefined;
}

/** The result of one check. Only a `problem` keeps the platform or its games from working. */
export interface CheckResult {
  readonly level: 'ok' | 'warning' | 'problem' | 'skipped';
  readonly message: string;
}

export function recognise({ version, apiGroups, nodes }: ClusterFacts): ClusterKind {
  const some = (test: (node: Node) => unknown): boolean => nodes?.some(test) ?? false;
  const hasBuild = (mark: string): boolean =>
    version.includes(mark) || some(({ status }) => status?.nodeInfo?.kubeletVersion?.includes(mark));
  const isNamed = (prefix: string): boolean => some(({ metadata }) => metadata?.name?.startsWith(prefix));
  if (apiGroups.includes(SecurityContextConstraints.group)) return 'openshift';
  // Standard clusters serve Autopilot's API groups too. Its nodes have names of their own, and it may have none.
  if (hasBuild('-gke.')) return nodes?.length === 0 || (isNamed('gk3-') && !isNamed('gke-')) ? 'gke-autopilot' : 'gke';
  if (hasBuild('-eks-')) return 'eks';
  if (some(({ metadata }) => metadata?.labels?.['kubernetes.azure.com/cluster'])) return 'aks';
  if (hasBuild('+k3s')) return 'k3s';
  if (hasBuild('+rke2')) return 'rke2';
  return some(({ spec }) => spec?.providerID?.startsWith('kind://')) ? 'kind' : 'generic';
}

/** Reads the shape from manifests or live objects. Undefined if the game manager is not among them. */
export function shapeOf(objects: readonly KubeObject[]): PlatformShape | undefined {
  const argsOf = (kind: string, name: string): string[] | undefined => {
    const workload = objects.find((object) => object.kind === kind && object.metadata?.name === name);
    const containers = (workload as Deployment | DaemonSet | undefined)?.spec?.template?.spec?.containers;
    return containers?.flatMap(({ args = [] }) => args);
  };
  const manager = argsOf('Deployment', GAME_MANAGER.deployment);
  const socket = argsOf('DaemonSet', DAEMON.daemonSet)?.find((arg) => String(arg).startsWith('--socket='));
  return (
    manager && {
      cluster: CLUSTER_KINDS.find((kind) => manager.includes(`--cluster=${kind}`)) ?? 'generic',
      socket: socket?.replace('--socket=', '').replace(new RegExp(`^${DAEMON.hostRoot}/`), '/'),
    }
  );
}

function choose(kind: ClusterKind): string {
  return `set cluster: '${kind}' on the GamePlatform, or pass --cluster ${kind} to shardkit platform`;
}

/** Without a platform, it says which to install. */
export function checkKind(facts: ClusterFacts, platform: PlatformShape | undefined): CheckResult {
  const kind = recognise(facts);
  const found = CLUSTERS[kind];
  const at = (level: CheckResult['level'], effect: string): CheckResult => ({
    level,
    message: `this is ${found.title}, ${effect}; ${choose(kind)}`,
  });
  if (!platform) return { level: 'ok', message: kind === 'generic' ? found.title : `${found.title}; ${choose(kind)}` };
  const made = CLUSTERS[platform.cluster];
  if (found.assignsUsers && !made.assignsUsers) return at('problem', "which refuses the users of this platform's pods");
  if (made.assignsUsers && !found.assignsUsers) return at('problem', `and the platform is made for ${made.title}`);
  if (platform.socket && !found.socket && facts.nodes?.length === 0)
    return { level: 'warning', message: `this GKE cluster has no nodes yet; if it is Autopilot, ${choose(kind)}` };
  if (platform.socket && !found.socket) return at('problem', "which refuses the node daemon's access to the host");
  if (found.hostPortAnnotation && !made.hostPortAnnotation) return at('warning', "which refuses games' host ports");
  if (found.refusesStrictBudgets && !made.refusesStrictBudgets) {
    return at('warning', "which does not upgrade while a protected set's disruption budget exists");
  }
  return { level: 'ok', message: `${found.title}, and the platform fits` };
}

/** The preset for a node's runtime, or `other` where only its owner knows the path. Undefined for a virtual node. */
function socketOf({ metadata, status }: Node): SocketPreset | 'other' | undefined {
  const { containerRuntimeVersion: runtime = '', kubeletVersion = '' } = status?.nodeInfo ?? {};
  if (runtime.startsWith('cri-o://')) return 'cri-o';
  if (runtime.startsWith('docker://')) return 'other';
  if (!runtime.startsWith('containerd://')) return undefined;
  if (kubeletVersion.includes('+k0s') || metadata?.labels?.['microk8s.io/cluster']) return 'other';
  // RKE2 ships k3s's build of containerd too.
  return runtime.includes('-k3s') ? 'k3s' : 'containerd';
}

/** A path that is not a preset's is trusted, since no API says where a socket is. */
export function checkSocket(facts: ClusterFacts, platform: PlatformShape | undefined): CheckResult {
  const { socket: preset } = CLUSTERS[recognise(facts)];
  const socket = platform ? platform.socket : preset && SOCKETS[preset];
  if (!socket) return { level: 'skipped', message: 'no node daemon runs' };
  if (!facts.nodes) return { level: 'skipped', message: 'you may not list nodes' };
  const known = facts.nodes.flatMap((node) => {
    const own = socketOf(node);
    return own ? { name: node.metadata?.name ?? '', own, runtime: node.status?.nodeInfo?.containerRuntimeVersion } : [];
  });
  const wrong = known.filter(({ own }) => own === 'other' || SOCKETS[own] !== socket);
  const [first] = wrong;
  if (!first || !Object.values(SOCKETS).includes(socket)) return { level: 'ok', message: socket };
  const value = first.own === 'other' ? "the path in the kubelet's --container-runtime-endpoint" : `'${first.own}'`;
  const isMixed = wrong.length < known.length;
  const remedy = isMixed ? 'leave them out with daemon.nodeSelector' : `set daemon.socket to ${value}`;
  return {
    level: isMixed ? 'warning' : 'problem',
    message: `the daemon looks at ${socket}, but ${firstFew(wrong.map(({ name }) => name))} ${wrong.length === 1 ? 'runs' : 'run'} ${first.runtime}; ${remedy}`,
  };
}
