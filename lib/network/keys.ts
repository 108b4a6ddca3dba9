// Labels and annotations that only networks read and write.

export const NetworkKey = {
  /** On a node: its public addresses, comma-separated. They override the node's status. */
  publicAddress: 'shardkit.dev/public-address',
  /** On a pod: the host ports chosen for it, comma-separated, in the order of `ContainerPorts`. */
  hostPorts: 'shardkit.dev/host-ports',
  /** A label on a server's objects: the server's name. */
  server: 'shardkit.dev/server',
  /** On an object: the labels, annotations and spec fields that we wrote, so that we can remove unwanted ones. */
  fields: 'shardkit.dev/fields',
  /** On an object: the claimed ports that it listens on. */
  holds: 'shardkit.dev/holds',
  /** A label on a pod: the load balancer whose shared port forwards to it. */
  sharedBalancer: 'service.k8s.alibaba/loadbalancer-id',
  serviceHash: 'game.kruise.io/svc-hash',
  ingressHash: 'game.kruise.io/ingress-hash',
  configHash: 'game.kruise.io/network-config-hash',
  /** Replaces a Service's selector key while the server's network is disabled. */
  disabledSelector: 'game.kruise.io/svc-selector-disabled',
} as const;

/** On a set whose load balancers are deleted with it. */
export const TEARDOWN_FINALIZER = 'game.kruise.io/delete-nlb-on-gss-deleted';
