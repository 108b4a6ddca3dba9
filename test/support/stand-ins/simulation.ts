import type { Node } from 'kubernetes-types/core/v1';

/** Label and taint of a simulated node. The label's value names its pool. */
export const SIMULATED = 'test.shardkit.dev/simulated';
export const SHARED_POOL = 'shared';

/** Annotations that steer the simulation while their value is "true". */
export const simulate = {
  /** On a pod: its containers run, but are not ready. */
  unready: 'test.shardkit.dev/unready',
  /** On a pod: once deleted, it stays. */
  terminating: 'test.shardkit.dev/terminating',
  /** On a pod: its phase is Failed, as after an eviction by the kubelet. */
  failed: 'test.shardkit.dev/failed',
  /** On a pod, with a container's id as its value: that container exits. */
  exited: 'test.shardkit.dev/exited',
  /** On a node: it and its pods turn not ready, and nothing on it starts or finishes. */
  lost: 'test.shardkit.dev/lost',
} as const;

/** The part of a pod spec that sends the pod to a pool of simulated nodes. */
export function onSimulatedNodes(pool = SHARED_POOL) {
  return { nodeSelector: { [SIMULATED]: pool }, tolerations: [{ key: SIMULATED, operator: 'Exists' }] };
}

export interface SimulatedNodeOptions {
  readonly pool?: string;
  readonly labels?: Record<string, string>;
  /** @default - an InternalIP in 10.202.0.0/16 and an ExternalIP in 198.18.0.0/16; neither answers */
  readonly addresses?: { type: string; address: string }[];
}

export function simulatedNode(
  name: string,
  { pool = SHARED_POOL, labels, addresses }: SimulatedNodeOptions = {},
): Node {
  const capacity = { cpu: '1000', memory: '4000Gi', 'ephemeral-storage': '4000Gi', pods: '1000' };
  return {
    metadata: {
      name,
      labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', [SIMULATED]: pool, ...labels },
    },
    spec: { taints: [{ key: SIMULATED, effect: 'NoSchedule' }] },
    status: { capacity, allocatable: capacity, addresses },
  };
}

/** Hands out the addresses of a network in order, given its leading bytes. */
export function addressPool(...prefix: number[]): () => string {
  let last = 0;
  return () => {
    last++;
    return [...prefix, (last >> 8) & 255, last & 255].join('.');
  };
}
