import type { Container, ContainerStatus, Pod } from 'kubernetes-types/core/v1';
import * as z from 'zod';
import { Annotation, Gate } from '../../api/game-server/keys';
import { findCondition } from '../../api/kubernetes/conditions';
import type { Stored } from '../../api/kubernetes/object';
import { containerStatusOf, isActive } from '../../api/kubernetes/pods';
import { Pods } from '../../api/kubernetes/resources';
import {
  type ContainerMeta,
  containersMetaKeyOf,
  containersWithStaleEnv,
  envDigest,
  envFromMetadata,
} from '../../api/stateful-set/env-from-metadata';
import type { Next } from '../../runtime/queue';
import { requeueAt } from '../../runtime/requeue';
import { parsedAs } from '../../support/json';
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

/** Returns the in-place update that waits for this daemon, if any. Editing a label by hand restarts nothing. */
function envUpdateOf(pod: Pod): EnvUpdate | undefined {
  const { [Annotation.inPlaceState]: state, [Annotation.inPlaceGrace]: grace } = pod.metadata?.annotations ?? {};
  const unready = findCondition(pod.status?.conditions, Gate.inPlaceUpdate)?.status === 'False';
  if (!state || grace || !unready || !isActive(pod) || containersWithStaleEnv(pod).length === 0) return undefined;
  return parsedAs(envUpdate, state);
}

/** Reads these variables from `NAME=value` entries. If a name appears twice, the later entry wins. */
export function valuesIn(entries: readonly string[], names: readonly string[]): Record<string, string> {
  const valueOf = (name: string): string =>
    entries.findLast((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) ?? '';
  return Object.fromEntries(names.map((name) => [name, valueOf(name)]));
}

/** Restarts containers whose variables come from labels or annotations that an in-place update has changed. */
export function registerEnvRestarts(context: NodeContext): void {
  const { manager, pods, runtime } = context;
  const { kube, clock } = manager;
  /** When each pod's update was first seen with its changes written. */
  const firstSeen = new Map<string, { update: string; atMs: number }>();
  const hasEnvUpdate = (pod: Pod | undefined): boolean => pod !== undefined && envUpdateOf(pod) !== undefined;
  pods.onChange((now, _before, key) => {
    if (!hasEnvUpdate(now)) firstSeen.delete(key);
  });
  manager.control({ name: 'env-restarts', workers: 1000, reconcile }).for(pods, { when: hasEnvUpdate });

  async function reconcile(key: string): Promise<Next> {
    const pod = pods.get(key);
    const update = pod && envUpdateOf(pod);
    if (!pod || !update) return { on: 'change' };
    const previous = firstSeen.get(key);
    const sinceMs = previous?.update === update.updateTimestamp ? previous.atMs : clock.now();
    firstSeen.set(key, { update: update.updateTimestamp, atMs: sinceMs });

    const staleNames = containersWithStaleEnv(pod);
    const results = await Promise.all(
      (pod.spec?.containers ?? []).map(async (container) => ({
        name: container.name,
        ...(await syncContainer(pod, container, update, sinceMs)),
      })),
    );
    const containers = results.flatMap(({ meta }) => meta ?? []);
    const metaKey = containersMetaKeyOf(pod);
    const annotations = { [metaKey]: JSON.stringify({ containers }) };
    const allCurrent = results.every(({ name, meta }) => meta || !staleNames.includes(name));
    if (allCurrent && annotations[metaKey] !== pod.metadata.annotations?.[metaKey]) {
      await kube.patch(
        Pods,
        pod.metadata,
        { metadata: { uid: pod.metadata.uid, annotations } },
        { subresource: 'status' },
      );
    }
    return requeueAt(Math.min(...results.map(({ nextMs = Infinity }) => nextMs)), clock);
  }

  /** Returns the container's metadata entry if it runs with the right values. Otherwise restarts it, now or later. */
  async function syncContainer(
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
    // If the environment cannot be read, trust only a container that started after the change.
    if (!entries) return Date.parse(state?.running?.startedAt ?? '') + 1000 > sinceMs;
    return envDigest(valuesIn(entries, names)) === envDigest(wanted);
  }
}
