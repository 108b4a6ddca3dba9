/** What the platform must do differently on one kind of cluster. */
export interface ClusterProfile {
  readonly title: string;
  /** The default of `daemon.socket`. Absent where no pod may use the host's network or paths, so that no daemon runs. */
  readonly socket?: SocketPreset;
  /** A pod may run only as a user from its namespace's range, and needs an SCC for any access to the host. */
  readonly assignsUsers?: true;
  /** The cluster chooses a pod's host ports, from the range in this annotation. */
  readonly hostPortAnnotation?: string;
  /** It refuses to upgrade while a disruption budget can never allow an eviction, so a webhook refuses them instead. */
  readonly refusesStrictBudgets?: true;
  /** The default of `network.providers`. @default - those that OpenKruiseGame enables */
  readonly providers?: readonly ('kubernetes' | 'aws')[];
  /** A file on the node that its credential provider plug-in reads. */
  readonly pluginFile?: string;
}

export const SOCKETS = {
  containerd: '/run/containerd/containerd.sock',
  'cri-o': '/run/crio/crio.sock',
  k3s: '/run/k3s/containerd/containerd.sock',
  rke2: '/run/k3s/containerd/containerd.sock',
};

export type SocketPreset = keyof typeof SOCKETS;

export function isSocketPreset(name: string): name is SocketPreset {
  return Object.hasOwn(SOCKETS, name);
}

/** A kind of cluster that the platform can be fitted to. */
export type ClusterKind = 'generic' | 'eks' | 'gke' | 'gke-autopilot' | 'aks' | 'openshift' | 'k3s' | 'rke2' | 'kind';

export const CLUSTERS: Readonly<Record<ClusterKind, ClusterProfile>> = {
  generic: { title: 'Kubernetes', socket: 'containerd' },
  eks: { title: 'EKS', socket: 'containerd', providers: ['kubernetes', 'aws'] },
  gke: { title: 'GKE', socket: 'containerd', providers: ['kubernetes'] },
  'gke-autopilot': {
    title: 'GKE Autopilot',
    hostPortAnnotation: 'autopilot.gke.io/host-port-assignment',
    providers: ['kubernetes'],
  },
  aks: {
    title: 'AKS',
    socket: 'containerd',
    refusesStrictBudgets: true,
    providers: ['kubernetes'],
    pluginFile: '/etc/kubernetes/azure.json',
  },
  openshift: { title: 'OpenShift', socket: 'cri-o', assignsUsers: true, providers: ['kubernetes'] },
  k3s: { title: 'k3s', socket: 'k3s', providers: ['kubernetes'] },
  rke2: { title: 'RKE2', socket: 'rke2', providers: ['kubernetes'] },
  kind: { title: 'kind', socket: 'containerd', providers: ['kubernetes'] },
};

/** The first is the default. */
export const CLUSTER_KINDS = Object.keys(CLUSTERS) as [ClusterKind, ...ClusterKind[]];
