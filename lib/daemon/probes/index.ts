import type { Pod } from 'kubernetes-types/core/v1';
import { Pods } from '../../api/kubernetes/resources';
import { sameJson } from '../../support/equality';
import { type ListedPod, type NodePodProbe, NodePodProbes, PLAYER_QUERY_NAME } from '../../api/probes/node-pod-probe';
import { isActive } from '../../api/kubernetes/pods';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import type { Next } from '../../runtime/queue';
import type { NodeContext } from '../context';
import { PlayerCounter } from './player-counter';
import { podPatchOf } from './pod-patch';
import { Prober } from './prober';
import type { ProbeVerdict } from './verdict';

/** All that runs against one pod. */
interface PodChecks {
  readonly pod: Pick<ListedPod, 'name' | 'namespace' | 'uid'>;
  readonly probers: Map<string, Prober>;
  counter?: PlayerCounter | undefined;
}

const STATUS_INTERVAL_MS = 1000;

/** Runs the probes of this node's NodePodProbe, and writes their verdicts straight onto the pods. */
export function registerProbes(context: NodeContext): void {
  const { manager, nodeName, pods } = context;
  const lists = manager.watch(NodePodProbes, { fieldSelector: `metadata.name=${nodeName}` });
  const checksByPod = new Map<string, PodChecks>();
  let listed = new Map<string, ListedPod>();
  /** The probes that were listed when this daemon started, by `uid/name`, with their mirrored verdicts. */
  let inherited = new Map<string, ProbeVerdict | undefined>();

  const queue = manager.control({ name: 'probes', workers: 8, reconcile });
  const mirror = manager.control({ name: 'probe-mirror', reconcile: writeMirror });
  const remirror = (): void => mirror.add(nodeName, { delayMs: STATUS_INTERVAL_MS });

  lists.onChange((now) => {
    const before = listed;
    listed = new Map(now?.spec.podProbes?.map((entry) => [keyOf(entry), entry]));
    for (const key of new Set([...before.keys(), ...listed.keys()])) {
      if (!sameJson(before.get(key), listed.get(key))) queue.add(key);
    }
  });
  pods.onChange((now, before) => queue.add(keyOf((now ?? before)!.metadata)));
  manager.whileLeading(() => {
    inherited = previousVerdictsIn(lists.get(nodeName));
    return Promise.resolve(remirror());
  });
  manager.metrics.collect(
    { name: 'shardkit_daemon_probes', help: 'Probes and player queries that this node runs.' },
    () => [...checksByPod.values()].map(({ probers, counter }) => ({ value: probers.size + (counter ? 1 : 0) })),
  );

  async function reconcile(key: string): Promise<Next> {
    const pod = pods.get(key);
    const live = pod && isActive(pod) ? pod : undefined;
    const entry = live && listed.get(key)?.uid === live.metadata.uid ? listed.get(key) : undefined;
    let checks = checksByPod.get(key);
    if (checks && checks.pod.uid !== entry?.uid) {
      for (const check of [...checks.probers.values(), checks.counter]) check?.stop();
      checksByPod.delete(key);
      checks = undefined;
      remirror();
    }
    if (!live) return { on: 'change' };
    if (entry) {
      const { name, namespace, uid } = entry;
      checksByPod.set(key, (checks ??= { pod: { name, namespace, uid }, probers: new Map() }));
      assign(checks, live, entry);
      remirror();
    }
    const patch = podPatchOf(
      live,
      [...(checks?.probers.values() ?? [])],
      checks?.counter?.players,
      checks?.counter?.answer,
    );
    if (patch) {
      // With the UID, a pod that has taken the name meanwhile refuses the write.
      const pinned = { ...patch, metadata: { ...patch.metadata, uid: live.metadata.uid } };
      await manager.kube.patch(Pods, live.metadata, pinned, { type: 'strategic', subresource: 'status' });
    }
    return { on: 'change' };
  }

  function assign(checks: PodChecks, pod: Stored<Pod>, { probes = [], shardkit }: ListedPod): void {
    const key = keyOf(pod.metadata);
    const changed = (): void => queue.add(key);
    for (const [name, prober] of checks.probers) {
      if (probes.some((probe) => probe.name === name)) continue;
      prober.stop();
      checks.probers.delete(name);
    }
    for (const probe of probes) {
      const prober = checks.probers.get(probe.name) ?? new Prober(context, pod, changed, probe);
      checks.probers.set(probe.name, prober);
      const id = `${pod.metadata.uid}/${probe.name}`;
      if (inherited.has(id)) prober.resume(inherited.get(id));
      inherited.delete(id);
      prober.follow(pod, probe);
    }
    if (shardkit?.players)
      return (checks.counter ??= new PlayerCounter(context, pod, changed)).follow(pod, shardkit.players);
    checks.counter?.stop();
    checks.counter = undefined;
  }

  async function writeMirror(): Promise<Next> {
    const list = lists.get(nodeName);
    const statuses = [...listed.keys()].flatMap((key) => {
      const checks = checksByPod.get(key);
      const probeStates = [...(checks?.probers ?? [])].map(([name, { verdict }]) => ({
        name,
        ...verdict,
        reason: undefined,
      }));
      const cannotRun = [...(checks?.probers ?? []), [PLAYER_QUERY_NAME, checks?.counter] as const].flatMap(
        ([name, check]) => {
          const message = check?.startFailures.cause;
          return message === undefined ? [] : [{ name, message }];
        },
      );
      const shardkit = cannotRun.length > 0 ? { cannotRun } : undefined;
      return checks && (probeStates.length > 0 || shardkit) ? [{ ...checks.pod, probeStates, shardkit }] : [];
    });
    if (list && !sameJson(list.status?.podProbeStatuses ?? [], statuses)) {
      const status = { podProbeStatuses: statuses };
      await manager.kube.patch(NodePodProbes, list.metadata, { status }, { subresource: 'status' });
    }
    return { on: 'change' };
  }
}

function previousVerdictsIn(list: NodePodProbe | undefined): Map<string, ProbeVerdict | undefined> {
  const mirrored = new Map(list?.status?.podProbeStatuses?.map(({ uid, probeStates }) => [uid, probeStates]));
  return new Map(
    list?.spec.podProbes?.flatMap(({ uid, probes = [] }) =>
      probes.map(({ name }) => [`${uid}/${name}`, mirrored.get(uid)?.find((state) => state.name === name)] as const),
    ),
  );
}
