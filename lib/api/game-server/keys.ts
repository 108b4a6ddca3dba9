// Labels, annotations and conditions that more than one part reads or writes.

const G = 'game.kruise.io/';

export const Label = {
  /** On pods and servers: the set's name. */
  ownerSet: `${G}owner-gss`,
  state: `${G}gs-state`,
  opsState: `${G}gs-opsState`,
  updatePriority: `${G}gs-update-priority`,
  deletionPriority: `${G}gs-delete-priority`,
  networkDisabled: `${G}network-disabled`,
  inPlaceBlocker: `${G}inplace-update-not-ready-blocker`,
  nodeName: `${G}node-name`,
  /** On a server that outlives its pods: "true" once its id has been scaled away. */
  serverDeleting: `${G}gs-deleting`,
  /** On a server that is deleted with its pod. The pod mutators skip such servers in their watch. */
  goesWithPod: 'shardkit.dev/goes-with-pod',
  lifecycleState: 'lifecycle.apps.kruise.io/state',
  podName: 'statefulset.kubernetes.io/pod-name',
  podIndex: 'apps.kubernetes.io/pod-index',
  revision: 'controller-revision-hash',
  revisionHash: 'controller.kubernetes.io/hash',
  specifiedDelete: 'apps.kruise.io/specified-delete',
  deleteProtection: 'policy.kruise.io/delete-protection',
  /** On the pods, claims and revisions of a StatefulSet: its name. The workload manager caches no others. */
  workload: 'shardkit.dev/workload',
} as const;

export const Annotation = {
  opsStateChanged: `${G}opsState-last-changed-time`,
  stateChanged: `${G}state-last-changed-time`,
  updatingContainers: `${G}gs-updating-containers`,
  networkType: `${G}network-type`,
  networkConf: `${G}network-conf`,
  networkStatus: `${G}network-status`,
  /** On a set: the reserve list last acted on. */
  reserveIds: `${G}reserve-ids`,
  templateMetadataHash: `${G}gsTemplate-metadata-hash`,
  workloadHash: `${G}asts-hash`,
  lifecycleTimestamp: 'lifecycle.apps.kruise.io/timestamp',
  inPlaceState: 'apps.kruise.io/inplace-update-state',
  inPlaceGrace: 'apps.kruise.io/inplace-update-grace',
  /** On a claim that its StatefulSet has grown: the set's name. */
  grownBy: 'apps.kruise.io/owned-by-asts',
  /** On a claim: the set that last listed it as an existing claim. No retention policy applies to such a claim. */
  broughtBy: 'shardkit.dev/brought-by',
  /** On a pod: `host:port` of its first public port, while its network is Ready. */
  address: 'shardkit.dev/address',
  /** On a pod: the first container of its template. A webhook may have put another before it. */
  gameContainer: 'shardkit.dev/game-container',
  /** On a pod: comma-separated containers whose image an update in place must leave alone. */
  pinnedImages: 'shardkit.dev/pinned-images',
  /** On a pod: the same for requests and limits, each as `game/requests/cpu`. */
  pinnedResources: 'shardkit.dev/pinned-resources',
  /** On a pod: the `gs-sync/` keys that came from its server, so that removing one there removes it here. */
  syncedKeys: 'shardkit.dev/synced-keys',
  /** On a pod: an update priority below zero, which a label cannot hold. */
  updatePriority: 'shardkit.dev/update-priority',
  /** On a server: digests of the template's labels and annotations as last merged in. */
  templateMetadata: 'shardkit.dev/template-metadata',
  /** On a server whose id was scaled away: the UID of its last pod. */
  lastPod: 'shardkit.dev/last-pod',
  /** On a set: the killed servers that `replicas` has already been lowered for, as `id:start-of-uid`. */
  countedKills: 'shardkit.dev/counted-kills',
  /** On a set: its held ids. They have no pod, so they would be forgotten if the workload were deleted. */
  heldIds: 'shardkit.dev/held-ids',
} as const;

/** Labels and annotations of a server that start with this are copied to its pod. */
export const SYNC_PREFIX = 'gs-sync/';

/** Readiness gates, and the pod conditions behind them. */
export const Gate = { inPlaceUpdate: 'InPlaceUpdateReady', podReady: 'KruisePodReady' } as const;

export type LifecycleState =
  'PreparingNormal' | 'Normal' | 'PreparingUpdate' | 'Updating' | 'Updated' | 'PreparingDelete';

/** The volume through which every game pod learns about itself, mounted in each of its containers. */
export const SERVER_INFO = { volume: 'shardkit-server', path: '/etc/shardkit' } as const;

/** What a client-side `kubectl apply` last sent. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The annotations that tell Argo CD, Flux and Helm not to delete an object. */
export const NO_PRUNING = {
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  'helm.sh/resource-policy': 'keep',
} as const;
