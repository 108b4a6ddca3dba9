import { hasMatchEnded, MATCH_EXIT_ANNOTATION, matchOn } from '../api/allocation/match';
import { isActive } from '../api/kubernetes/pods';
import { Pods } from '../api/kubernetes/resources';
import { DAEMON } from '../api/platform/daemon';
import type { PodDefaults } from '../api/platform/pod-defaults';
import { NodePodProbes } from '../api/probes/node-pod-probe';
import { messageOf } from '../runtime/log';
import type { Manager } from '../runtime/manager';
import type { Next } from '../runtime/queue';
import { registerEnvRestarts } from './container-recreate/environment';
import { registerContainerRecreate } from './container-recreate/requests';
import { type NodeContext, trimPod } from './context';
import { ContainerRuntime } from './cri/container-runtime';
import { registerPulls } from './image-pull';
import type { CredentialPluginOptions } from './image-pull/credential-plugins';
import { registerProbes } from './probes';
import { commandsThroughRuntime } from './probes/commands-through-runtime';

export interface DaemonOptions {
  readonly nodeName: string;
  readonly socket: string;
  /** How long to wait for the container runtime at start-up. */
  readonly socketWaitMs: number;
  /** The maximum number of concurrent image pulls, or 0 for no limit. */
  readonly maxPulls: number;
  /** The kubelet's credential provider plug-ins. */
  readonly plugins?: CredentialPluginOptions | undefined;
  /** Images are pulled by the name that a pod would be given. */
  readonly podDefaults?: PodDefaults;
}

/**
 * Rejects if no container runtime answers at start-up. If the runtime stops later, the daemon waits for it to return.
 */
export async function registerDaemon(manager: Manager, options: DaemonOptions): Promise<void> {
  const { nodeName, maxPulls } = options;
  const context: NodeContext = {
    manager,
    nodeName,
    runtime: await connectRuntime(manager, options),
    pods: manager.watch(Pods, { fieldSelector: `spec.nodeName=${nodeName}`, transform: trimPod }),
    events: manager.events(DAEMON.daemonSet),
  };
  registerProbes({
    ...context,
    lists: manager.watch(NodePodProbes, { fieldSelector: `metadata.name=${nodeName}` }),
    commandsIn: commandsThroughRuntime(context.runtime),
  });
  registerMatchExits(context);
  registerPulls(context, maxPulls || Infinity, options);
  registerContainerRecreate(context);
  registerEnvRestarts(context);
}

async function connectRuntime({ clock, log }: Manager, options: DaemonOptions): Promise<ContainerRuntime> {
  const { socket, socketWaitMs, nodeName } = options;
  const runtime = new ContainerRuntime(socket);
  const deadline = clock.monotonic() + socketWaitMs;
  for (;;) {
    try {
      log.info('Found the container runtime', { socket, runtime: await runtime.name() });
      return runtime;
    } catch (cause) {
      if (clock.monotonic() < deadline) await clock.sleep(500);
      else {
        throw new Error(
          `no container runtime answers at ${socket.replace(DAEMON.hostRoot, '')} on node ${nodeName} (${messageOf(cause)}); ` +
            "set GamePlatform's cluster, or its daemon.socket to 'containerd', 'cri-o', 'k3s' or the socket's path",
          { cause },
        );
      }
    }
  }
}

const POLL: Next = { on: 'timer', afterMs: 200 };

/**
 * Reports on the pod that its game exited cleanly after a match, up to a second before the kubelet would notice. A
 * crash is left to the kubelet, because only the kubelet can read the termination message.
 */
function registerMatchExits({ manager, nodeName, pods, runtime }: NodeContext): void {
  const podsInMatch = pods.index((pod) =>
    matchOn(pod)?.includes('://') && isActive(pod) && !hasMatchEnded(pod) ? nodeName : undefined,
  );
  manager.control({ name: 'match-exits', reconcile }).watches(pods, () => nodeName, {
    when: (now, before) => now !== undefined && matchOn(now) !== (before && matchOn(before)),
  });

  async function reconcile(): Promise<Next> {
    if (podsInMatch.count(nodeName) === 0) return { on: 'change' };
    // Read the pods before listing containers, so that a container missing from the list has exited and is not just
    // starting.
    const [candidates, running] = [podsInMatch.get(nodeName), await runtime.runningIds()];
    for (const pod of candidates) {
      const containerID = matchOn(pod);
      const name = pod.status?.containerStatuses?.find((status) => status.containerID === containerID)?.name;
      if (!containerID || !name || running.has(containerID.replace(/^.*:\/\//, ''))) continue;
      if ((await runtime.containerOf(pod, name, containerID)).exitCode !== 0) continue;
      const metadata = { uid: pod.metadata.uid, annotations: { [MATCH_EXIT_ANNOTATION]: containerID } };
      await manager.kube.patch(Pods, pod.metadata, { metadata }, { subresource: 'status' });
    }
    return POLL;
  }
}
