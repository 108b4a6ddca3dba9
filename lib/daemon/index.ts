import type { Container, Pod } from 'kubernetes-types/core/v1';
import type { Stored } from '../api/kubernetes/object';
import { Pods } from '../api/kubernetes/resources';
import { DAEMON } from '../api/platform/daemon';
import { messageOf } from '../runtime/log';
import type { Manager } from '../runtime/manager';
import { registerEnvRestarts } from './container-recreate/environment';
import { registerContainerRecreate } from './container-recreate/requests';
import type { NodeContext } from './context';
import { ContainerRuntime } from './cri/container-runtime';
import { registerPulls } from './image-pull';
import type { CredentialPluginOptions } from './image-pull/credential-plugins';
import { registerMatchExits } from './match-exits';
import { registerProbes } from './probes';

export interface DaemonOptions {
  readonly nodeName: string;
  readonly socket: string;
  /** How long to wait for the container runtime at start-up. */
  readonly socketWaitMs: number;
  /** The maximum number of concurrent image pulls, or 0 for no limit. */
  readonly maxPulls: number;
  /** The kubelet's credential provider plug-ins. */
  readonly plugins?: CredentialPluginOptions | undefined;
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
  registerProbes(context);
  registerMatchExits(context);
  registerPulls(context, maxPulls || Infinity, options.plugins);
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
          `no container runtime answers at ${socket} on node ${nodeName} (${messageOf(cause)}); ` +
            "set GamePlatform's daemon.socket to 'containerd', 'cri-o', 'k3s' or the socket's path",
          { cause },
        );
      }
    }
  }
}

function trimPod({ metadata, spec, status }: Stored<Pod>): Stored<Pod> {
  const { nodeName, terminationGracePeriodSeconds, containers = [] } = spec ?? {};
  const trim = ({ name, ports, lifecycle, env }: Container): Container => ({ name, ports, lifecycle, env });
  return { metadata, spec: { nodeName, terminationGracePeriodSeconds, containers: containers.map(trim) }, status };
}
