import type { Container, ContainerStatus, Pod } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import { findCondition } from '../../api/kubernetes/conditions';
import { Pods } from '../../api/kubernetes/resources';
import {
  type ContainerMeta,
  containersMetaKeyOf,
  containersWithStaleEnv,
  envDigest,
  envFromMetadata,
} from '../../api/stateful-set/env-from-metadata';
import { parsedAs } from '../../support/json';
import { Annotation, Gate } from '../../api/game-server/keys';
import { containerStatusOf, isActive } from '../../api/kubernetes/pods';
import { keyOf, type Stored } from '../../api/kubernetes/object';
import { at } from '../../runtime/next';
import type { Next } from '../../runtime/queue';
import type { NodeContext } from '../context';
import type { RuntimeContainer } from '../cri/container-runtime';
import { graceSecondsOf, stopContainer } from './stop';

/** A kubelet that is still busy with the pod's previous version would start the replacement with the old values. */
const KUBELET_LAG_MS = 3000;

const envUpdate = z.object({
  updateEnvFromMetadata: z.literal(true),
  updateTimestamp: z.string(),
  lastContainerStatuses: z.record(z.string(), z.object({ imageID: z.string().optional() })).nullish(),
});
type EnvUpdate = z.infer<typeof envUpdate>;

/** The update in place that waits for this daemon, if any. A label that is edited by hand restarts nothing. */
function envUpdateOf(pod: Pod): EnvUpdate | undefined {
  const { [Annotation.inPlaceState]: state, [Annotation.inPlaceGrace]: grace } = pod.metadata?.annotations ?? {};
  const unready = findCondition(pod.status?.conditions, Gate.inPlaceUpdate)?.status === 'False';
  if (!state || grace || !unready || !isActive(pod) || containersWithStaleEnv(pod).length === 0) return undefined;
  return parsedAs(envUpdate, state);
}

/** The values that these variables have in `NAME=value` entries. Of two entries with one name, the later counts. */
export function valuesIn(entries: readonly string[], names: readonly string[]): Record<string, string> {
  const valueOf = (name: string): string =>
    entries.findLast((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) ?? '';
  return Object.fromEntries(names.map((name) => [name, valueOf(name)]));
}

/** Restarts containers whose variables come from labels or annotations that an update in place has changed. */
export function registerEnvRestarts(context: NodeContext): void {
  const { manager, pods, runtime } = context;
  const { kube, clock } = manager;
  const queue = manager.control({ name: 'env-restarts', workers: 1000, reconcile });
  /** When each pod's update was first seen with its changes written. */
  const seen = new Map<string, { update: string; atMs: number }>();
  pods.onChange((now, before) => {
    const key = keyOf((now ?? before)!.metadata);
    if (now && envUpdateOf(now)) queue.add(key);
    else seen.delete(key);
  });

  async function reconcile(key: string): Promise<Next> {
    const pod = pods.get(key);
    const update = pod && envUpdateOf(pod);
    if (!pod || !update) return { on: 'change' };
    if (seen.get(key)?.update !== update.updateTimestamp)
      seen.set(key, { update: update.updateTimestamp, atMs: clock.now() });
    const sinceMs = seen.get(key)!.atMs;

    const readers = containersWithStaleEnv(pod);
    const outcomes = await Promise.all(
      pod.spec!.containers.map((container) => settle(pod, container, update, sinceMs)),
    );
    const containers = outcomes.flatMap(({ meta }) => meta ?? []);
    const metaKey = containersMetaKeyOf(pod);
    const annotations = { [metaKey]: JSON.stringify({ containers }) };
    const settled = outcomes.every(({ meta }, index) => meta || !readers.includes(pod.spec!.containers[index]!.name));
    if (settled && annotations[metaKey] !== pod.metadata.annotations?.[metaKey]) {
      await kube.patch(
        Pods,
        pod.metadata,
        { metadata: { uid: pod.metadata.uid, annotations } },
        { subresource: 'status' },
      );
    }
    return at(Math.min(...outcomes.map(({ nextMs = Infinity }) => nextMs)), clock);
  }

  /** Gives the container's entry once it runs with the right values, and otherwise sees to its restart. */
  async function settle(
    pod: Stored<Pod>,
    container: Container,
    update: EnvUpdate,
    sinceMs: number,
  ): Promise<{ meta?: ContainerMeta; nextMs?: number }> {
    const { name } = container;
    const status = containerStatusOf(pod, name);
    if (!status?.containerID || !status.state?.running) return {};
    const { containerID, restartCount } = status;
    const found = await runtime.containerOf(pod, name, containerID, true);
    if (!found.running) return {};

    const wanted = envFromMetadata(pod, container);
    if (await runsWith(found, status, wanted, sinceMs)) {
      const plainHash = parseInt(found.annotations['io.kubernetes.container.hash'] ?? '', 16) || 0;
      return {
        meta: {
          name,
          containerID,
          restartCount,
          hashes: { plainHash, extractedEnvFromMetadataHash: envDigest(wanted) },
        },
      };
    }
    // The kubelet is replacing a container whose image changed, and a second stop would run its hook twice.
    const waitMs = update.lastContainerStatuses?.[name] ? (graceSecondsOf(pod) + 10) * 1000 : KUBELET_LAG_MS;
    if (clock.now() < sinceMs + waitMs) return { nextMs: sinceMs + waitMs };
    await stopContainer(context, pod, { name, containerID, why: 'it reads a label or annotation that has changed' });
    return {};
  }

  async function runsWith(
    { id, env }: RuntimeContainer,
    { state }: ContainerStatus,
    wanted: Record<string, string>,
    sinceMs: number,
  ): Promise<boolean> {
    const names = Object.keys(wanted);
    if (names.length === 0) return true;
    const printed = env ? undefined : await runtime.exec(id, ['env', '-0'], 5).catch(() => undefined);
    const entries = env ?? (printed?.exitCode === 0 ? printed.stdout.split('\0') : undefined);
    // With no way to look inside, only a container that is younger than the change can be trusted.
    if (!entries) return Date.parse(state?.running?.startedAt ?? '') + 1000 > sinceMs;
    return envDigest(valuesIn(entries, names)) === envDigest(wanted);
  }
}
