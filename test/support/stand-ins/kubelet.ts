import type { Node, Pod, PodStatus } from 'kubernetes-types/core/v1';
import { isDeepStrictEqual } from 'node:util';
import { keyOf, type KubeObject, type Stored } from '../../../lib/api/kubernetes/object';
import { Nodes, Pods } from '../../../lib/api/kubernetes/resources';
import { api, pathOf } from '../api';
import { mirror } from '../mirror';
import { nextPodStatus } from './pod-status';
import { workQueue } from './queue';
import { addressPool, simulate, SIMULATED } from './simulation';

const HEARTBEAT_MS = 10_000;
const timestamp = () => new Date().toISOString().replace(/\.\d+/, '');
const asks = (object: KubeObject, annotation: string) => object.metadata?.annotations?.[annotation] === 'true';

/** Acts as the kubelet of every node that carries the simulated label. */
export async function startKubelet() {
  const [nextInternalIP, nextExternalIP, nextPodIP] = [
    addressPool(10, 202),
    addressPool(198, 18),
    addressPool(10, 201),
  ];

  async function reportNode(node: Stored<Node>) {
    const lost = asks(node, simulate.lost);
    // The control plane would take most of a minute to call a node lost, so its verdict is written here.
    const ready = lost
      ? { status: 'Unknown', reason: 'NodeStatusUnknown' }
      : { status: 'True', reason: 'KubeletReady' };
    if (node.status?.conditions?.find(({ type }) => type === 'Ready')?.status !== ready.status) {
      const addresses = node.status?.addresses ?? [
        { type: 'InternalIP', address: nextInternalIP() },
        { type: 'ExternalIP', address: nextExternalIP() },
      ];
      const conditions = [{ type: 'Ready', ...ready, lastHeartbeatTime: timestamp(), lastTransitionTime: timestamp() }];
      nodes.remember(
        await api.patch(Nodes, node.metadata, { status: { addresses, conditions } }, { subresource: 'status' }),
      );
    }
    if (lost) return;

    const metadata = { name: node.metadata.name, namespace: 'kube-node-lease' };
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: metadata.name, leaseDurationSeconds: 40, renewTime };
    await api.apply({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata, spec });
  }

  // Like a kubelet's, the patch merges conditions by type, so that it leaves readiness gates alone.
  async function writeStatus(pod: Stored<Pod>, { conditions = [], ...fields }: PodStatus) {
    const changed = conditions.filter(({ type, status, reason }) => {
      const before = pod.status?.conditions?.find((condition) => condition.type === type);
      return before?.status !== status || before.reason !== reason;
    });
    const differs = ([field, value]: [string, unknown]) =>
      !isDeepStrictEqual(pod.status?.[field as keyof PodStatus], value);
    if (changed.length === 0 && !Object.entries(fields).some(differs)) return;
    const status = { ...fields, conditions: changed.map((condition) => ({ reason: null, ...condition })) };
    const patch = { metadata: { uid: pod.metadata.uid }, status };
    pods.remember(await api.patch(Pods, pod.metadata, patch, { type: 'strategic', subresource: 'status' }));
  }

  async function runPod(pod: Stored<Pod>) {
    const node = nodes.objects.get(pod.spec?.nodeName ?? '');
    const hostIP = node?.status?.addresses?.find(({ type }: { type: string }) => type.endsWith('IP'))?.address;
    if (!node?.status?.conditions) return;
    if (asks(node, simulate.lost)) {
      await writeStatus(pod, { conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: timestamp() }] });
    } else if (!pod.metadata.deletionTimestamp) {
      await writeStatus(pod, nextPodStatus(pod, { now: timestamp(), hostIP: hostIP ?? '10.202.0.0', nextPodIP }));
    } else if (!asks(pod, simulate.terminating) && pod.metadata.deletionGracePeriodSeconds !== 0) {
      const body = { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } };
      await api.request('DELETE', pathOf(Pods, pod.metadata), { body });
    }
  }

  const queueNode = workQueue(4, async (key) => nodes.objects.has(key) && reportNode(nodes.objects.get(key)));
  const queuePod = workQueue(16, async (key) => pods.objects.has(key) && runPod(pods.objects.get(key)));
  const pods = await mirror(Pods, { fieldSelector: 'spec.nodeName!=' }, (pod) => queuePod(keyOf(pod.metadata)));
  const nodes = await mirror(Nodes, { labelSelector: SIMULATED }, ({ metadata: { name } }) => {
    queueNode(name);
    for (const [key, pod] of pods.objects) if (pod.spec.nodeName === name) queuePod(key);
  });
  setInterval(() => [...nodes.objects.keys()].forEach(queueNode), HEARTBEAT_MS);
}
